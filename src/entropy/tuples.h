#pragma once

#include <cstdint>
#include <vector>

#include "bitassay/bits.h"
#include "entropy/samples.h"

namespace bitassay::entropy {

// The t-tuple estimate takes the lengths at which some tuple occurs this often, and LRS the rest.
inline constexpr std::uint32_t kFrequent = 35;

// How the overlapping tuples of a sequence repeat, at every length.
struct Tuples {
  std::uint64_t size = 0;
  std::uint32_t frequent_length = 0;  // The standard's t, or 0.
  std::uint32_t longest_repeat = 0;   // Its v.
  std::uint32_t first_copy = 0;       // Where that repeat starts.
  std::uint32_t second_copy = 0;
  // Up to frequent_length: the most suffixes found to share a prefix of just this length.
  // Beyond it: how many pairs of suffixes share just this much. One array of 32 bits holds both,
  // because a repeat can be nearly as long as the sequence.
  std::vector<std::uint32_t> by_length;
  std::vector<std::uint32_t> carries;  // A length for each 2^32 pairs left out there, sorted.
};

Tuples count_tuples(BitView bits);
Tuples count_tuples(Symbols symbols);

// Finds the length W at which share^(1/W) is greatest. Lengths are offered longest first.
class LikeliestLength {
 public:
  void offer(std::uint32_t length, double hits, double trials) {
    if (hits > to_beat_ * trials) weigh(length, hits, trials);
  }
  [[nodiscard]] double chance() const;
  [[nodiscard]] std::uint32_t length() const { return length_; }
  [[nodiscard]] double hits() const { return hits_; }

 private:
  void weigh(std::uint32_t length, double hits, double trials);

  double log_chance_ = 0;
  std::uint32_t length_ = 0;
  double hits_ = 0;
  // A share that a length must exceed to be the likeliest. Checking it first saves most logarithms.
  double to_beat_ = 0;
};

}  // namespace bitassay::entropy
