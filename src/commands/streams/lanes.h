#pragma once

#include <span>

#include "bitassay/streams.h"
#include "commands/streams/words.h"

namespace bitassay::streams {

// How much of the streams to read.
struct Amount {
  std::uint64_t span = 0;                                 // Of all together, or kWholeSpan.
  std::optional<std::uint64_t> bits_each = std::nullopt;  // To hold, in the place of its share.
  bool may_read_on = false;  // Past what is held, if the streams can stay open.
};

// The same length of each of a family's streams, held in memory. A lane is one stream's part. Each
// stream is opened once, and is usually closed before the next is opened.
class Lanes {
 public:
  Lanes(const StreamFamily& family, const Amount& amount, const Settings& settings);

  [[nodiscard]] std::size_t count() const { return seeds_.size(); }
  [[nodiscard]] std::uint64_t seed(std::size_t lane) const { return seeds_[lane]; }
  [[nodiscard]] std::uint64_t bits_each() const { return bits_each_; }
  // WordForm::at() may look past its end.
  [[nodiscard]] std::span<const std::uint8_t> bytes(std::size_t lane) const {
    return std::span(bytes_).subspan(lane * stride_, divide_up(bits_each_, 8));
  }
  // The first stream's, with what else a reader should know of the lengths.
  [[nodiscard]] const SourceInfo& info() const { return info_; }
  [[nodiscard]] const std::vector<FileDigest>& files() const { return files_; }
  [[nodiscard]] std::string sha256() const;
  // "seed" or "row".
  [[nodiscard]] const std::string& noun() const { return noun_; }

  // A word of each in turn, from what is held and then from any that are still open. That replaces
  // what is held.
  std::unique_ptr<Source> interleaved();
  // What is held of the first.
  std::unique_ptr<Source> first_alone();

 private:
  class Interleaved;

  void make_room(const StreamFamily& family, const Amount& amount);
  std::uint64_t fill(std::size_t lane, Source& source);
  void settle_length(std::span<const std::uint64_t> lengths);
  bool refill();

  std::vector<std::uint64_t> seeds_;
  std::string noun_;
  SourceInfo info_;
  std::vector<FileDigest> files_;
  int piece_bits_ = 0;  // What each gives in its turn.
  std::uint64_t bits_each_ = 0;
  std::size_t stride_ = 0;
  std::vector<std::uint8_t> bytes_;
  std::vector<std::unique_ptr<Source>> open_;
};

}  // namespace bitassay::streams
