#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "batteries/ais31/tests.h"
#include "batteries/common/own_rule.h"
#include "core/base/text.h"
#include "core/bits/words.h"
#include "core/stats/distributions.h"

namespace bitassay::ais31 {
namespace {

// A context this many times too rare fails the suite. Otherwise a stuck source is read for ever.
constexpr std::uint64_t kStarvation = 256;
constexpr double kMostChiSquare = 15.13;

}  // namespace

TupleCounts::TupleCounts(int width, std::uint64_t offset)
    : width_(width),
      offset_(offset),
      end_(offset),
      seen_(std::size_t{1} << (width - 1)),
      ones_(seen_.size()) {}

void TupleCounts::add(BitView bits) {
  auto unfilled = std::ranges::count_if(seen_, [](std::uint64_t seen) { return seen < kQuota; });
  std::uint64_t done = 0;
  for (; unfilled > 0 && done + width_ <= bits.size(); done += width_) {
    const std::uint64_t tuple = bits.word_at(done) >> (64 - width_);
    const std::uint64_t seen = ++seen_[tuple / 2];
    ones_[tuple / 2] += tuple & std::uint64_t(seen <= kQuota);
    unfilled -= int(seen == kQuota);
  }
  end_ += done;
}

std::uint64_t TupleCounts::rarest() const { return std::ranges::min(seen_); }

bool TupleCounts::is_starved() const {
  return tuples() >= kQuota * seen_.size() && rarest() * seen_.size() * kStarvation < tuples();
}

std::uint64_t TupleCounts::bits_to_go() const {
  // As if it had begun with one tuple of each context.
  return (kQuota - rarest()) * width_ * (tuples() + seen_.size()) / (rarest() + 1);
}

Evidence TupleCounts::row() const {
  if (!is_full()) return starvation();
  return width_ <= 2 ? uniformity() : homogeneity();
}

Evidence TupleCounts::starvation() const {
  const auto contexts = double(seen_.size());
  Evidence row = row_of(NAN, false, {offset_, end_});
  common::set_log_p(row, std::log(contexts) + stats::log_chernoff_bound(
                                                  tuples() - rarest(), tuples(), 1 - 1 / contexts));
  row.symptom = fmt::format("almost no {}-bit tuple starts with {:0{}b}, so the test cannot finish",
                            width_, std::ranges::min_element(seen_) - seen_.begin(), width_ - 1);
  row.counts = fmt::format("{} such tuples in {}; needs {}", with_commas(rarest()),
                           with_commas(tuples()), with_commas(kQuota));
  return row;
}

// T6a compares the share of ones with a half. T6b compares the share of ones after a zero with that
// after a one.
Evidence TupleCounts::uniformity() const {
  const bool is_bias = width_ == 1;
  const std::uint64_t other = is_bias ? kQuota / 2 : ones_[1];
  const std::uint64_t gap = std::max(ones_[0], other) - std::min(ones_[0], other);
  const std::uint64_t bound = is_bias ? 2'500 : 2'000;
  Evidence row = row_of(double(gap) / kQuota, gap < bound, {offset_, end_});
  if (is_bias) {
    row.p_value = stats::fair_coin_p_value(ones_[0], kQuota);
    row.symptom = ones_[0] > other ? "too many ones" : "too many zeros";
    row.counts = fmt::format(
        "{} ones; needs {}", with_commas(ones_[0]),
        common::describe_range({std::int64_t(other - bound + 1), std::int64_t(other + bound - 1)}));
  } else {
    row.p_value = stats::fair_coin_p_value(kQuota + gap, 2 * kQuota);
    row.symptom = ones_[0] > other ? "the bits change too often" : "the bits change too seldom";
    row.counts = fmt::format("the counts differ by {}; needs under {}", with_commas(gap),
                             with_commas(bound));
  }
  return row;
}

// T7 compares each pair of contexts that differ only in their first bit. The pairs are numbered by
// the second bit plus twice the third.
Evidence TupleCounts::homogeneity() const {
  const std::size_t pairs = seen_.size() / 2;
  std::vector<double> statistics;
  std::vector<std::int64_t> failed;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const std::size_t rest = reverse_bits(pair) >> (64 - (width_ - 2));
    const auto x = double(ones_[rest]);
    const auto y = double(ones_[pairs + rest]);
    const double square = (x - y) * (x - y);
    statistics.push_back(x == y ? 0 : square / (x + y) + square / (2 * kQuota - x - y));
    if (statistics.back() > kMostChiSquare) failed.push_back(std::int64_t(pair));
  }
  const double largest = std::ranges::max(statistics);
  Evidence row = row_of(statistics, failed, {offset_, end_});
  // The factor 1.1 covers the error of the chi-square approximation.
  row.p_value = stats::bonferroni(1.1 * double(pairs), stats::chi_square_p_value(largest, 1));
  row.symptom = fmt::format("a bit depends on the one {} places before it", width_ - 1);
  row.counts = fmt::format("{} of {} pass; largest {:.2f}, needs at most {}", pairs - failed.size(),
                           pairs, largest, kMostChiSquare);
  return row;
}

}  // namespace bitassay::ais31
