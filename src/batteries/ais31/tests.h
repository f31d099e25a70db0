#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "batteries/common/block_tests.h"
#include "bitassay/bits.h"
#include "bitassay/result.h"
#include "entropy/predictors.h"

// Each test gives a row with no name yet. An `offset` says where its bits start in the input.
namespace bitassay::ais31 {

inline constexpr common::BlockBounds kBlockBounds{
    .ones = {9'655, 10'345},
    .poker = {1.03, 57.4},
    .runs = {{{2'267, 2'733}, {1'079, 1'421}, {502, 748}, {223, 402}, {90, 223}, {90, 223}}},
    .longest_run = 33,
    .rates = {1.03e-6, 1.01e-6, 2.0e-6, 1.16e-6}};

// The row of a test that a trial makes once or a few times. `failed` holds indices into
// `statistics`.
inline Evidence row_of(std::vector<double> statistics, std::vector<std::int64_t> failed,
                       Stretch place) {
  return {.test = {},
          .place = place,
          .passed = failed.empty(),
          .data = {{"statistics", std::move(statistics)}, {"failed", std::move(failed)}}};
}

inline Evidence row_of(double statistic, bool passed, Stretch place) {
  return row_of({statistic}, std::vector<std::int64_t>(passed ? 0 : 1), place);
}

// Version 3.0's T3 and T4.
inline constexpr std::uint64_t kPredictedBits = 1'000'000;
Evidence predictability(const entropy::Prediction& prediction, std::uint64_t offset);

// T0. It takes the first 48 bits of each `stride`.
inline constexpr std::uint64_t kDisjointWords = 65'536;
inline constexpr std::uint64_t kDisjointWidth = 48;
inline constexpr double kDisjointnessRate = 7.63e-6;
Evidence disjointness(BitView bits, std::uint64_t stride, std::uint64_t offset);

// T5, over any number of blocks.
class Autocorrelation {
 public:
  static constexpr double kRate = 0.91e-6;

  explicit Autocorrelation(bool keeps_statistics) : keeps_statistics_(keeps_statistics) {}

  void add(BitView block, Stretch place);
  [[nodiscard]] const common::Failures& failures() const { return failures_; }
  [[nodiscard]] Evidence row() const;

 private:
  bool keeps_statistics_;
  common::Failures failures_{kRate, true};
  std::vector<std::vector<std::int64_t>> statistics_;  // The lag and the count of each block.
};

// T6a, T6b, T7a and T7b read tuples of 1, 2, 3 and 4 bits. All but the last bit are the context.
class TupleCounts {
 public:
  static constexpr std::uint64_t kQuota = 100'000;  // For each context.

  TupleCounts(int width, std::uint64_t offset);

  // The bits that a trial takes if every context comes equally often.
  static constexpr std::uint64_t least_bits(int width) { return width * kQuota << (width - 1); }

  // Reads whole tuples from end() on, until the quotas are filled.
  void add(BitView bits);

  [[nodiscard]] std::uint64_t end() const { return end_; }
  [[nodiscard]] bool is_full() const { return rarest() >= kQuota; }
  // Some context is so rare that waiting for it is pointless.
  [[nodiscard]] bool is_starved() const;
  // About how many more bits will fill the quotas, going by the rarest context so far.
  [[nodiscard]] std::uint64_t bits_to_go() const;
  // Call it only when is_full() or is_starved().
  [[nodiscard]] Evidence row() const;

 private:
  [[nodiscard]] std::uint64_t rarest() const;
  [[nodiscard]] std::uint64_t tuples() const { return (end_ - offset_) / width_; }
  [[nodiscard]] Evidence starvation() const;
  [[nodiscard]] Evidence uniformity() const;
  [[nodiscard]] Evidence homogeneity() const;

  int width_;
  std::uint64_t offset_;
  std::uint64_t end_;
  std::vector<std::uint64_t> seen_;  // By context, with its first bit most significant.
  std::vector<std::uint64_t> ones_;
};

// T8.
inline constexpr std::uint64_t kCoronFirstWords = 2'560;
inline constexpr std::uint64_t kCoronWords = 256'000;
inline constexpr std::uint64_t kCoronBits = 8 * (kCoronFirstWords + kCoronWords);
Evidence coron_entropy(BitView bits, std::uint64_t offset);

}  // namespace bitassay::ais31
