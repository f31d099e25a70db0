#include "batteries/common/block_tests.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "batteries/common/own_rule.h"
#include "batteries/common/poker.h"
#include "core/base/text.h"
#include "core/kernels/ones.h"
#include "core/kernels/runs_of_ones.h"
#include "core/stats/bands.h"
#include "core/stats/distributions.h"

namespace bitassay::common {
namespace {

constexpr std::size_t kRunClasses = 6;
constexpr std::size_t kMostListed = 1'000;
// The stated failure rates of poker and runs are approximate, so p-values assume this much more.
constexpr double kRateMargin = 1.2;
// A row's p-value combines the number of failed blocks with the worst block, which has this weight.
constexpr double kWorstBlockShare = 0.01;

template <class Pick>
BlockStatistics combine(const BlockStatistics& a, const BlockStatistics& b, Pick pick) {
  BlockStatistics both{
      pick(a.ones, b.ones), pick(a.poker, b.poker), {}, pick(a.longest_run, b.longest_run)};
  std::ranges::transform(a.runs, b.runs, both.runs.begin(), pick);
  return both;
}

template <class T, class Get>
std::vector<T> column_of(const std::vector<BlockStatistics>& blocks, Get get) {
  std::vector<T> column(blocks.size());
  std::ranges::transform(blocks, column.begin(), get);
  return column;
}

}  // namespace

BlockStatistics measure_block(BitView block) {
  BlockStatistics found{.ones = std::int64_t(kernels::count_ones(block)),
                        .poker = poker_statistic(kernels::count_bytes(block), 4),
                        .longest_run = std::int64_t(kernels::longest_run(block))};
  const kernels::RunCounts runs = kernels::count_runs(block, kRunClasses);
  for (std::size_t i = 0; i < found.runs.size(); ++i)
    found.runs[i] = std::int64_t(runs[i / kRunClasses][i % kRunClasses]);
  return found;
}

bool Failures::add(bool passed, Stretch place) {
  if (!passed) {
    if (count_++ == 0) first_ = place;
    if (lists_all_ || listed_.size() < kMostListed) listed_.push_back(std::int64_t(blocks_));
  }
  ++blocks_;
  return passed;
}

double Failures::log_tail(double margin) const {
  return stats::log_binomial_tail(count_, blocks_, margin * rate_);
}

Evidence Failures::row(std::string symptom, std::string counts, double worst_p) const {
  Evidence row{.test = {},
               .symptom = std::move(symptom),
               .counts = std::move(counts),
               .place = first_,
               .passed = count_ == 0,
               .data = {{"blocks", std::int64_t(blocks_)},
                        {"failures", std::int64_t(count_)},
                        {"failed", listed_}}};
  set_log_p(row, std::min(log_tail(kRateMargin) - std::log(1 - kWorstBlockShare),
                          std::log(worst_p * double(blocks_) / kWorstBlockShare)));
  return row;
}

BlockTests::BlockTests(const BlockBounds& bounds, bool keeps_statistics)
    : bounds_(bounds), keeps_statistics_(keeps_statistics) {
  for (const double rate : bounds.rates) failures_.emplace_back(rate, keeps_statistics);
}

std::array<bool, 4> BlockTests::add(const BlockStatistics& block, Stretch place) {
  if (failures_[0].blocks() == 0) least_ = most_ = block;
  least_ = combine(least_, block, [](auto a, auto b) { return std::min(a, b); });
  most_ = combine(most_, block, [](auto a, auto b) { return std::max(a, b); });
  if (keeps_statistics_) kept_.push_back(block);

  std::array passes{bounds_.ones.holds(block.ones), bounds_.poker.holds(block.poker), true,
                    block.longest_run <= bounds_.longest_run};
  for (std::size_t i = 0; i < block.runs.size(); ++i)
    passes[kRuns] &= bounds_.runs[i % kRunClasses].holds(block.runs[i]);
  for (std::size_t i = 0; i < passes.size(); ++i) failures_[i].add(passes[i], place);
  return passes;
}

Evidence BlockTests::row(Which test) const {
  constexpr std::array kRows{&BlockTests::monobit, &BlockTests::poker, &BlockTests::runs,
                             &BlockTests::long_run};
  return (this->*kRows[test])();
}

Evidence BlockTests::monobit() const {
  const bool too_many = most_.ones > bounds_.ones.high;
  const bool too_few = least_.ones < bounds_.ones.low;
  Evidence row = failures_[kMonobit].row(
      too_many == too_few ? "the share of ones swings too widely"
      : too_many          ? "too many ones"
                          : "too many zeros",
      fmt::format("{} ones; needs {}", describe_range({least_.ones, most_.ones}),
                  describe_range(bounds_.ones)),
      std::min(stats::fair_coin_p_value(least_.ones, kTestBlockBits),
               stats::fair_coin_p_value(most_.ones, kTestBlockBits)));
  if (keeps_statistics_)
    row.data.emplace_back("statistics", column_of<std::int64_t>(kept_, &BlockStatistics::ones));
  return row;
}

Evidence BlockTests::poker() const {
  const Tolerance tolerance =
      stats::pearson_tolerance(kTestBlockBits / 4.0, std::vector(16, 1.0 / 16));
  const double worst = std::max(stats::chi_square_p_value(most_.poker, 15), 1e-300);
  const std::string seen =
      least_.poker == most_.poker ? "" : fmt::format("{:.2f} to ", least_.poker);
  Evidence row = failures_[kPoker].row(
      most_.poker > bounds_.poker.high ? "some 4-bit words are too frequent"
                                       : "too regular: the counts of 4-bit words are too even",
      fmt::format("X = {}{:.2f}; needs {} to {}", seen, most_.poker, bounds_.poker.low,
                  bounds_.poker.high),
      stats::band(tolerance, worst).high);
  if (keeps_statistics_)
    row.data.emplace_back("statistics", column_of<double>(kept_, &BlockStatistics::poker));
  return row;
}

// Of the twelve counts, it shows the one that came nearest to a bound, or went furthest past one.
Evidence BlockTests::runs() const {
  const auto overshoot = [&](std::size_t i) {
    const auto [low, high] = bounds_.runs[i % kRunClasses];
    return double(std::max(most_.runs[i] - high, low - least_.runs[i])) / double(high - low);
  };
  std::size_t shown = 0;
  for (std::size_t i = 1; i < most_.runs.size(); ++i)
    shown = overshoot(i) > overshoot(shown) ? i : shown;
  const std::size_t length = shown % kRunClasses + 1;
  Evidence row = failures_[kRuns].row(
      "the runs have the wrong lengths",
      fmt::format("{} runs of {}; needs {}",
                  describe_range({least_.runs[shown], most_.runs[shown]}),
                  count_of(length, std::string(length == kRunClasses ? "or more " : "") +
                                       (shown < kRunClasses ? "zero" : "one")),
                  describe_range(bounds_.runs[length - 1])));
  const auto as_list = [](const BlockStatistics& block) {
    return std::vector(block.runs.begin(), block.runs.end());
  };
  if (keeps_statistics_)
    row.data.emplace_back("statistics", column_of<std::vector<std::int64_t>>(kept_, as_list));
  return row;
}

// A block holds at most n / 2^L runs of L bits or more, on average.
Evidence BlockTests::long_run() const {
  return failures_[kLongRun].row("a run of equal bits is too long",
                                 fmt::format("longest run {}; needs at most {}",
                                             with_commas(most_.longest_run), bounds_.longest_run),
                                 std::ldexp(double(kTestBlockBits), -int(most_.longest_run)));
}

std::string describe_range(Range<std::int64_t> range) {
  const std::string high = with_commas(range.high);
  return range.low == range.high ? high : with_commas(range.low) + " to " + high;
}

}  // namespace bitassay::common
