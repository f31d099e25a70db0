#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bitassay/bits.h"
#include "bitassay/result.h"

// The monobit, poker, runs and long run tests of one block. FIPS 140-2 has them, and so has AIS 31,
// with the wider bounds of FIPS 140-1.
namespace bitassay::common {

inline constexpr std::uint64_t kTestBlockBits = 20'000;

struct BlockStatistics {
  std::int64_t ones = 0;
  double poker = 0;
  std::array<std::int64_t, 12> runs{};  // Of zeros and then of ones: 1 to 5 long, and longer.
  std::int64_t longest_run = 0;
};

BlockStatistics measure_block(BitView block);

// With both ends included.
template <class T>
struct Range {
  T low;
  T high;

  [[nodiscard]] bool holds(T value) const { return low <= value && value <= high; }
};

// The values that pass. The poker statistic can never equal a bound, so it does not matter whether
// those are included.
struct BlockBounds {
  Range<std::int64_t> ones;
  Range<double> poker;
  std::array<Range<std::int64_t>, 6> runs;
  std::int64_t longest_run;
  std::array<double, 4> rates;  // How often a perfect block fails each of the four.
};

// The blocks that fail one test.
class Failures {
 public:
  // A perfect block fails at `rate`. Unless `lists_all`, only the first failures are listed.
  Failures(double rate, bool lists_all) : rate_(rate), lists_all_(lists_all) {}

  // Returns `passed`.
  bool add(bool passed, Stretch place);

  [[nodiscard]] std::uint64_t blocks() const { return blocks_; }
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] double rate() const { return rate_; }

  // ln of the chance that so many fail, if their rate is `margin` times what is stated.
  [[nodiscard]] double log_tail(double margin) const;
  // The row's p-value comes from the number of failures or, if that says more, from `worst_p`, the
  // least of the blocks' own p-values.
  [[nodiscard]] Evidence row(std::string symptom, std::string counts, double worst_p = 1) const;

 private:
  double rate_;
  bool lists_all_;
  std::uint64_t blocks_ = 0;
  std::uint64_t count_ = 0;
  std::vector<std::int64_t> listed_;
  std::optional<Stretch> first_;
};

// The four tests over any number of blocks.
class BlockTests {
 public:
  enum Which { kMonobit, kPoker, kRuns, kLongRun };

  BlockTests(const BlockBounds& bounds, bool keeps_statistics);

  // Returns which tests it passes.
  std::array<bool, 4> add(const BlockStatistics& block, Stretch place);

  [[nodiscard]] const Failures& failures(Which test) const { return failures_[test]; }
  // The caller names the row. Its text gives the range of the blocks' statistics, and the bounds.
  [[nodiscard]] Evidence row(Which test) const;

 private:
  [[nodiscard]] Evidence monobit() const;
  [[nodiscard]] Evidence poker() const;
  [[nodiscard]] Evidence runs() const;
  [[nodiscard]] Evidence long_run() const;

  BlockBounds bounds_;
  bool keeps_statistics_;
  std::vector<Failures> failures_;
  std::vector<BlockStatistics> kept_;
  BlockStatistics least_;
  BlockStatistics most_;
};

// "9,812 to 10,190", or one number if they are equal.
std::string describe_range(Range<std::int64_t> range);

}  // namespace bitassay::common
