#include "engine/reader.h"

#include <algorithm>

#include "core/base/silence.h"
#include "core/base/stopwatch.h"
#include "core/bits/words.h"

namespace bitassay::engine {
namespace {

constexpr std::uint64_t kStepBits = 1 << 20;

// Ends the wait for a source that has stopped sending.
struct SourceIsSilent {};

}  // namespace

std::optional<std::uint64_t> Reader::length_within(std::uint64_t bits) {
  read_up_to(bits);
  return ended_ ? bits_read_ : source_.info.size;
}

FileHash* Reader::take_over_hash() {
  auto* file = dynamic_cast<FileHash*>(&source_);
  return file != nullptr && file->suspend_hash(bits_read_ / 8) ? file : nullptr;
}

bool Reader::starts_with(std::span<const std::uint8_t> bytes) {
  read_up_to(8 * bytes.size());
  return std::ranges::equal(pending_, bytes);
}

bool Reader::skip_to(std::uint64_t bit, std::span<const std::uint8_t> last_bytes,
                     const std::function<void(std::uint64_t)>& on_progress) {
  const std::uint64_t first_checked = bit - 8 * last_bytes.size();
  while (!ended_ && bits_read_ < first_checked) {
    pending_.clear();
    read_up_to(std::min(first_checked, bits_read_ + kStepBits));
    on_progress(bits_read_);
  }
  pending_.clear();
  origin_ = bits_read_;
  read_up_to(bit);
  return std::ranges::equal(pending_, last_bytes);
}

void Reader::renumber(std::uint64_t bit) {
  origin_ += bit;
  bits_read_ += bit;
}

void Reader::add(const Feed& feed) { cursors_.push_back({feed, feed.first_bit}); }

bool Reader::next(Chunk& chunk) {
  if (told_of_end_ || std::ranges::all_of(cursors_, &Cursor::is_done)) return false;
  if (std::ranges::any_of(cursors_, &Cursor::is_paused)) return false;
  is_time_ ? read_patiently_up_to(next_stop()) : read_up_to(next_stop());
  chunk.bytes.swap(pending_);
  chunk.origin = origin_;
  chunk.bits_read = bits_read_;
  chunk.ended = told_of_end_ = ended_;
  chunk.cuts.clear();
  for (std::size_t i = 0; i < cursors_.size(); ++i) cut(i, chunk);
  std::ranges::stable_sort(chunk.cuts, {},
                           [](const Cut& one) { return one.block.offset + one.block.size; });
  keep_what_is_needed(chunk);
  return true;
}

// A chunk completes a block for every feed that has begun, so that each chunk is as much work.
std::uint64_t Reader::next_stop() const {
  std::uint64_t stop = 0;
  std::uint64_t first_start = kWholeInput;
  std::uint64_t pause = kWholeInput;
  for (const Cursor& cursor : cursors_) {
    if (cursor.is_done()) continue;
    if (cursor.next <= bits_read_) stop = std::max(stop, cursor.block_end());
    first_start = std::min(first_start, cursor.next);
    pause = std::min(pause, cursor.pause);
  }
  return std::min(pause, stop > 0 ? stop : std::min(first_start, bits_read_ + kStepBits));
}

void Reader::cut(std::size_t index, Chunk& chunk) {
  Cursor& cursor = cursors_[index];
  const Feed& feed = cursor.feed;
  while (!cursor.is_done() && cursor.next < bits_read_) {
    std::uint64_t size = std::min(cursor.block_end(), bits_read_) - cursor.next;
    const bool is_final = ended_ || bits_read_ >= feed.extent.most;
    if (feed.unit_bits > 0) size -= size % feed.unit_bits;
    if (size == 0 || (feed.unit_bits == 0 && size < feed.block_bits && !is_final)) {
      if (is_final) cursor.next = feed.extent.most;
      return;
    }
    const std::uint64_t first_byte =
        cursor.next / 8 - std::min<std::uint64_t>(cursor.next / 8, feed.lookbehind_bytes);
    const auto bytes =
        std::span(chunk.bytes)
            .subspan(first_byte - chunk.origin / 8, divide_up(cursor.next + size, 8) - first_byte);
    chunk.cuts.push_back({index, {cursor.next, size, bytes, cursor.next - 8 * first_byte}});
    cursor.next += size;
    chunk.cuts.back().is_last =
        feed.extent.most - cursor.next < std::max<std::uint64_t>(feed.unit_bits, 1);
  }
}

void Reader::keep_what_is_needed(const Chunk& chunk) {
  std::uint64_t first_byte = bits_read_ / 8;
  for (const Cursor& cursor : cursors_) {
    if (cursor.is_done()) continue;
    const std::uint64_t byte = cursor.next / 8;
    first_byte =
        std::min(first_byte, byte - std::min<std::uint64_t>(byte, cursor.feed.lookbehind_bytes));
  }
  pending_.assign(chunk.bytes.begin() + std::ptrdiff_t(first_byte - origin_ / 8),
                  chunk.bytes.end());
  origin_ = 8 * first_byte;
}

std::uint64_t Reader::drain(const std::function<void(std::uint64_t)>& on_progress) {
  while (!ended_) {
    pending_.clear();
    read_up_to(bits_read_ + kStepBits);
    on_progress(bits_read_);
  }
  return bits_read_;
}

void Reader::read_up_to(std::uint64_t end) {
  if (ended_ || end <= bits_read_) return;
  const std::size_t held = pending_.size();
  const std::size_t wanted = divide_up(end - bits_read_, 8);
  pending_.resize(held + wanted);
  const std::uint64_t got = source_.read(std::span(pending_).subspan(held));
  pending_.resize(held + divide_up(got, 8));
  bits_read_ += got;
  ended_ = got < 8 * wanted;
}

// A slow device can take minutes over one block, so the block is read in steps that suit its pace.
void Reader::read_patiently_up_to(std::uint64_t end) {
  constexpr double kLongestStep = 0.1;
  constexpr double kSlowBlock = 1;
  const std::uint64_t start = bits_read_;
  const Stopwatch block;
  const auto has_waited_enough = [&] { return block.seconds() > kSlowBlock && is_time_(); };
  const DuringSilence watch([&] {
    if (has_waited_enough()) throw SourceIsSilent();
  });
  while (!ended_ && bits_read_ < end) {
    const Stopwatch step;
    try {
      read_up_to(std::min(end, bits_read_ + step_bits_));
    } catch (const SourceIsSilent&) {
      pending_.resize((bits_read_ - origin_) / 8);
      ended_ = true;
      break;
    }
    step_bits_ = step.seconds() < kLongestStep ? std::min(2 * step_bits_, 8 * kStepBits)
                                               : std::max<std::uint64_t>(step_bits_ / 2, 8);
    if (has_waited_enough()) return void(ended_ = true);
  }
  // Ctrl-C ends a generator that feeds the pipe too. Only whole blocks can be resumed from.
  if (bits_read_ < end && start >= end - start && is_time_()) {
    pending_.resize((start - origin_) / 8);
    bits_read_ = start;
  }
}

}  // namespace bitassay::engine
