#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bitassay/battery.h"

namespace bitassay::health {

inline constexpr std::uint64_t kBlockBytes = 256 << 10;
inline constexpr std::uint64_t kBlockBits = 8 * kBlockBytes;

// A block, in the forms that the checks share.
struct Piece {
  const Block& block;
  std::uint64_t index = 0;
  Sequence& scratch;  // For a thread's workspaces.

  BitView bits;              // The block, after a few words of what precedes it.
  std::uint64_t first = 0;   // Which word of `bits` is the block's first.
  std::uint64_t origin = 0;  // Which bit of the input is the first of `bits`.

  std::span<const std::uint8_t> bytes;  // Its whole bytes, padded for kernels/frames.h.
  std::span<const std::uint8_t> ones;   // In each whole cell of kernels/ones.h.
  std::span<const std::uint8_t> changes;
};

// The whole input, as the checks need it to judge.
//
// A plain bias is one fault, which has its own test. So each check takes a bit's chance to be its
// share of the input, where that is above a half. That can only raise a p-value.
struct Capture {
  const Result& run;
  std::uint64_t bits = 0;
  std::uint64_t ones = 0;

  [[nodiscard]] double chance_of(bool value) const;
  // At least the chance that a bit is any given value.
  [[nodiscard]] double likelier_chance() const;
  [[nodiscard]] Stretch whole() const { return {0, bits}; }
  // A plot of a short input, such as a key, would give much of it away.
  [[nodiscard]] bool may_be_plotted() const { return bits >= 1 << 17; }

  [[nodiscard]] std::string place(std::uint64_t bit_offset) const;
  // "bit 7 of byte 2 in every 4 bytes", for the bits at `offset` modulo `period`.
  [[nodiscard]] std::string position(std::uint64_t offset, std::uint64_t period) const;
};

// It counts, adds and judges as a StreamTest does. One check may give the rows of several tests.
class Check {
 public:
  virtual ~Check() = default;
  [[nodiscard]] virtual std::unique_ptr<Counts> count(const Piece& piece) const = 0;
  virtual void add(const Block& block, Counts& counts) = 0;
  virtual void judge(const Capture& capture, BatteryResult& result) = 0;
};

// `word_bits` is the width of the source's words, or 0 if it has none.
std::unique_ptr<Check> stuck_words(int word_bits);
std::unique_ptr<Check> stuck_lines(int word_bits);
std::unique_ptr<Check> repeats(int word_bits);
std::unique_ptr<Check> markers(int word_bits);
std::unique_ptr<Check> positions(int word_bits);
std::unique_ptr<Check> frame_search(int word_bits);
std::unique_ptr<Check> hum(int word_bits);
std::unique_ptr<Check> swings(int word_bits);

// "400 bytes", or "403 bits" where that is no whole number of bytes.
std::string describe_length(std::uint64_t bits);

}  // namespace bitassay::health
