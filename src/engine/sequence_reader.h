#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "bitassay/settings.h"
#include "bitassay/source.h"

namespace bitassay::engine {

// Whole sequences, back to back. A byte that two chunks share is in both.
struct Chunk {
  std::vector<std::uint8_t> bytes;
  std::uint64_t first = 0;  // The number of its first sequence, from 0.
  std::uint64_t count = 0;
  std::uint64_t begin = 0;  // Bit offsets in the whole input.
  std::uint64_t end = 0;
  // A shard that ends inside one of the whole run's chunks reads on a little, to see the same
  // windows for the replay check.
  std::uint64_t lookahead_bytes = 0;

  [[nodiscard]] std::span<const std::uint8_t> whole_bytes() const {
    return std::span(bytes).first(end / 8 - begin / 8);
  }
};

// Chooses the sizes of a run, and cuts its source into chunks that do not depend on the threads.
class SequenceReader {
 public:
  // Throws if the source is known to hold too little.
  SequenceReader(Source& source, const Settings& settings);

  [[nodiscard]] std::uint64_t bits() const { return bits_; }
  // How many sequences there will be at most, if that is known.
  [[nodiscard]] std::optional<std::uint64_t> planned() const;
  [[nodiscard]] std::optional<std::uint64_t> bits_to_read() const;

  // Of the whole run, of which this may be a shard, if that is known for certain.
  [[nodiscard]] std::optional<std::uint64_t> sequences_in_all() const;

  // Returns false at the end. Throws if that comes too early.
  bool next(Chunk& chunk);
  // After the last chunk, reads a file to its end. Returns the bits left over, if that is known.
  std::optional<std::uint64_t> finish();

 private:
  void start_shard(const Shard& shard);
  void read_up_to(std::uint64_t end);
  void check_enough(std::uint64_t available) const;

  Source& source_;
  const Settings& settings_;
  std::uint64_t bits_ = kDefaultBits;
  std::uint64_t fewest_ = 1;
  std::uint64_t most_ = kAllSequences;
  std::uint64_t first_ = 0;
  std::uint64_t stop_ = kAllSequences;
  std::uint64_t done_ = 0;
  std::uint64_t bits_read_ = 0;
  bool ended_ = false;
  std::vector<std::uint8_t> pending_;  // From the byte that holds the next sequence's first bit.
};

}  // namespace bitassay::engine
