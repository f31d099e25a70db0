#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "bitassay/battery.h"
#include "core/base/byte_buffer.h"
#include "core/bits/file_hash.h"

namespace bitassay::engine {

// A block for one of the feeds.
struct Cut {
  std::size_t feed = 0;
  Block block;
  bool is_last = false;  // Of all that its feed asks for.
  std::unique_ptr<Counts> counts = nullptr;
};

// A stretch of the input, with the blocks that end in it.
struct Chunk {
  ByteBuffer bytes;
  std::uint64_t origin = 0;  // Which bit of the input is the first of `bytes`.
  std::vector<Cut> cuts;     // In the order of their ends.
  std::uint64_t bits_read = 0;
  bool ended = false;  // The input has no more.
};

// Reads a source once, and cuts it for every battery, in ways that do not depend on the threads. It
// reads no further than they ask, since a pipe may be slow to give more.
class Reader {
 public:
  explicit Reader(Source& source) : source_(source) {}

  // The input's length, if that is known or is less than `bits`.
  std::optional<std::uint64_t> length_within(std::uint64_t bits);

  // Has the source leave its file's hash to the caller, who must give it back. Null if it cannot.
  FileHash* take_over_hash();

  // These three are for a resumed run, before any feed is added.
  bool starts_with(std::span<const std::uint8_t> bytes);
  // Drops the input before `bit`. Returns whether that ended with `last_bytes`.
  bool skip_to(std::uint64_t bit, std::span<const std::uint8_t> last_bytes,
               const std::function<void(std::uint64_t bits_read)>& on_progress);
  // Takes the input's first bit to be this one.
  void renumber(std::uint64_t bit);

  // Feeds are numbered in the order in which they are added.
  void add(const Feed& feed);
  // Nothing past `bit`, the end of one of the feed's blocks, is read until this is called again.
  void pause_at(std::size_t feed, std::uint64_t bit) { cursors_[feed].pause = bit; }
  // The feed gets no more blocks.
  void end(std::size_t feed) { cursors_[feed].next = cursors_[feed].feed.extent.most; }
  // Asked often while a block is slow to come. True ends the input there.
  void cut_short_when(std::function<bool()> is_time) { is_time_ = std::move(is_time); }
  [[nodiscard]] bool is_done(std::size_t feed) const { return cursors_[feed].is_done(); }

  // Returns false at a pause, once every feed has had all that it asks for, and at the input's end.
  bool next(Chunk& chunk);

  // Reads and drops the rest. Returns the input's length.
  std::uint64_t drain(const std::function<void(std::uint64_t bits_read)>& on_progress);

 private:
  struct Cursor {
    Feed feed;
    std::uint64_t next = 0;  // The first bit that it has not had.
    std::uint64_t pause = kWholeInput;

    [[nodiscard]] bool is_done() const { return next >= feed.extent.most; }
    [[nodiscard]] bool is_paused() const { return !is_done() && next >= pause; }
    [[nodiscard]] std::uint64_t block_end() const {
      return next + std::min(feed.block_bits, feed.extent.most - next);
    }
  };

  [[nodiscard]] std::uint64_t next_stop() const;
  void cut(std::size_t index, Chunk& chunk);
  void keep_what_is_needed(const Chunk& chunk);
  void read_up_to(std::uint64_t end);
  void read_patiently_up_to(std::uint64_t end);

  Source& source_;
  std::function<bool()> is_time_;
  std::vector<Cursor> cursors_;
  ByteBuffer pending_;
  std::uint64_t origin_ = 0;  // Of pending_.
  std::uint64_t bits_read_ = 0;
  bool ended_ = false;
  bool told_of_end_ = false;
  std::uint64_t step_bits_ = 8;  // About what the source gives in a tenth of a second.
};

}  // namespace bitassay::engine
