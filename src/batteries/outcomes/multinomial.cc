#include "batteries/outcomes/multinomial.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>
#include <vector>

#include "core/base/text.h"
#include "core/stats/distributions.h"
#include "core/stats/findings.h"

namespace bitassay::outcomes {
namespace {

constexpr double kLeastExpected = 5;
// Below both of these, the chi-square distribution understates the tail of Pearson's statistic.
constexpr double kAmpleExpected = 100;
constexpr double kDoubtfulP = 0.01;

double log_chi_square_tail(double x, double degrees) {
  const double p = stats::chi_square_p_value(x, degrees);
  return p > 1e-300 ? std::log(p) : stats::log_gamma_tail_bound(x, degrees) / 2;
}

struct Pools {
  std::vector<std::uint64_t> counts;
  std::vector<double> chances;
};

Pools pool(CountSpan counts, ChanceSpan chances, double total) {
  Pools pools{{0}, {0}};
  const auto is_full = [&] { return pools.chances.back() * total > kLeastExpected - 1e-6; };
  for (std::size_t i = 0; i < counts.size(); ++i) {
    if (is_full()) {
      pools.counts.push_back(0);
      pools.chances.push_back(0);
    }
    pools.counts.back() += counts[i];
    pools.chances.back() += chances[i];
  }
  if (const std::size_t last = pools.counts.size() - 1; last > 0 && !is_full()) {
    pools.counts[last - 1] += pools.counts[last];
    pools.chances[last - 1] += pools.chances[last];
    pools.counts.pop_back();
    pools.chances.pop_back();
  }
  return pools;
}

// By the shifted and scaled chi-square distribution that has the statistic's first three moments.
double log_tail_by_moments(double statistic, ChanceSpan chances, double n) {
  const auto k = double(chances.size());
  double inverses = 0;
  double squares = 0;
  for (const double chance : chances) {
    inverses += 1 / chance;
    squares += 1 / (chance * chance);
  }
  const double variance = 2 * (k - 1) + (inverses - k * k - 2 * k + 2) / n;
  const double third =
      8 * (k - 1) + (22 * inverses - 2 * (9 * k * k + 18 * k - 16)) / n +
      (squares - (3 * k + 22) * inverses + 2 * (k * k * k + 9 * k * k + 14 * k - 12)) / (n * n);
  const double degrees = 8 * variance * variance * variance / (third * third);
  return log_chi_square_tail(degrees + (statistic - k + 1) * std::sqrt(2 * degrees / variance),
                             degrees);
}

// The likelihood ratio, which one crowded class cannot inflate as it does Pearson's statistic.
double deviance(const Pools& pools, double total) {
  const double continuity = 1 / double(pools.counts.size());
  double sum = 0;
  for (const auto [observed, chance] : std::views::zip(pools.counts, pools.chances)) {
    const double expected = total * chance;
    const double count =
        double(observed) + std::clamp(expected - double(observed), -continuity, continuity);
    sum += 2 * (count * std::log(count / expected) - count + expected) / (1 + 1 / (6 * expected));
  }
  return sum;
}

// Chernoff's bound on the chance of a mean this far from the true one, on either side.
double log_mean_bound(ChanceSpan chances, double mean, double trials) {
  const auto log_moment = [&](double tilt) {
    double sum = 0;
    for (std::size_t i = 0; i < chances.size(); ++i) {
      if (chances[i] > 0) sum += chances[i] * std::exp(tilt * (double(i) - mean));
    }
    return std::log(sum);
  };
  double high = std::min(8.0, 600 / double(chances.size()));
  double low = -high;
  for (int step = 0; step < 45; ++step) {
    const double left = low + 0.45 * (high - low);
    const double right = low + 0.55 * (high - low);
    if (log_moment(left) < log_moment(right)) {
      high = right;
    } else {
      low = left;
    }
  }
  return std::min(0.0, std::log(2.0) + trials * log_moment(low));
}

// For a sum of independent events with this mean, on whichever side the count is.
double log_poisson_bound(double count, double mean) {
  return count - mean - (count > 0 ? count * std::log(count / mean) : 0);
}

std::string describe_expected(double expected) {
  return expected > 0 && expected < 0.01 ? fmt::format("{:.1g}", expected)
                                         : stats::describe_mean(expected);
}

}  // namespace

TestResult bonferroni(double comparisons, TestResult result) {
  result.log_p = stats::log_bonferroni(comparisons, result.log_p);
  return result;
}

TestResult strongest_of(std::span<const TestResult> results) {
  return bonferroni(double(results.size()),
                    *std::ranges::min_element(results, {}, &TestResult::log_p));
}

std::string describe_excess(double count, double expected) {
  if (expected <= 0) return "though it never should";
  const double ratio = count / expected;
  if (ratio >= 1000) return "far too many";
  if (ratio >= 1.995) return fmt::format("{:.{}f} times too many", ratio, ratio < 10 ? 1 : 0);
  if (ratio < 0.005) return "where chance gives " + describe_expected(expected);
  return fmt::format("{:.2g}% too {}", 100 * std::abs(ratio - 1), ratio > 1 ? "many" : "few");
}

TestResult binomial_test(const std::string& name, std::uint64_t count, std::uint64_t trials,
                         double chance) {
  const double expected = double(trials) * chance;
  const double tail = double(count) > expected
                          ? stats::log_binomial_tail(count, trials, chance)
                          : stats::log_binomial_tail(trials - count, trials, 1 - chance);
  return bonferroni(2, {tail,
                        fmt::format("{} came {}, {}", name, count_of(count, "time"),
                                    describe_excess(double(count), expected)),
                        fmt::format("{}: {} in {}, where chance gives {}", name, with_commas(count),
                                    with_commas(trials), describe_expected(expected))});
}

TestResult extreme_count_test(CountSpan counts, ChanceSpan chances, std::uint64_t trials,
                              const Namer& name) {
  // Exact tails are slow, so Chernoff's bound picks one candidate on each side.
  std::pair<double, std::size_t> high{1, 0};
  std::pair<double, std::size_t> low{1, 0};
  double possible = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double chance = chances[i];
    possible += double(chance > 0);
    if (i == 0 || chance != chances[high.second] || counts[i] > counts[high.second])
      high = std::min(high, {stats::log_chernoff_bound(counts[i], trials, chance), i});
    if (i == 0 || chance != chances[low.second] || counts[i] < counts[low.second])
      low = std::min(low, {stats::log_chernoff_bound(trials - counts[i], trials, 1 - chance), i});
  }
  const auto test_at = [&](std::size_t i) {
    return binomial_test(name(i), counts[i], trials, chances[i]);
  };
  // A coin's two counts determine each other, so they are one comparison.
  const bool is_coin = counts.size() == 2 && counts[0] + counts[1] == trials;
  return bonferroni(
      is_coin ? 1 : possible,
      std::ranges::min(test_at(high.second), test_at(low.second), {}, &TestResult::log_p));
}

TestResult chi_square_test(double statistic, double degrees) {
  return {log_chi_square_tail(statistic, degrees), "",
          fmt::format("chi-square {:.1f} on {} degrees of freedom", statistic,
                      with_commas(std::uint64_t(degrees))),
          statistic};
}

std::optional<PearsonResults> pearson_tests(CountSpan counts, ChanceSpan chances, double variance) {
  const auto total = double(std::reduce(counts.begin(), counts.end()));
  const Pools pools = pool(counts, chances, total);
  if (pools.counts.size() < 3) return std::nullopt;
  const auto degrees = double(pools.counts.size() - 1);
  const double statistic = stats::pearson_statistic(pools.counts, pools.chances) / variance;
  TestResult uneven = chi_square_test(statistic, degrees);
  if (uneven.log_p < std::log(kDoubtfulP) &&
      total * std::ranges::min(pools.chances) < kAmpleExpected) {
    const double cautious =
        std::max(log_tail_by_moments(statistic, pools.chances, total),
                 log_chi_square_tail(deviance(pools, total) / variance, degrees));
    uneven.log_p = std::clamp(cautious, uneven.log_p, std::log(kDoubtfulP));
  }

  // A continuity correction: each count stands for all real numbers within a half of it.
  double blur = 0;
  for (const double chance : pools.chances) blur += 0.25 / (total * chance * variance);
  const double most = std::min(degrees, std::pow(std::sqrt(statistic) + std::sqrt(blur), 2));
  return PearsonResults{
      uneven,
      {stats::log_gamma_tail_bound(most, degrees) / 2,
       "the counts are closer to their shares than chance allows", uneven.counts}};
}

TestResult histogram_test(const Histogram& histogram) {
  const auto& [counts, chances, trial_noun, unit, first, width, is_open] = histogram;
  const std::uint64_t trials = std::reduce(counts.begin(), counts.end());
  const auto name = [&](std::size_t i) {
    const std::uint64_t low = histogram.first + i * histogram.width;
    std::string number = with_commas(low);
    if (histogram.is_open && i + 1 == histogram.counts.size()) {
      number += " or more";
    } else if (histogram.width > 1) {
      number += " to " + with_commas(low + histogram.width - 1);
    }
    return fmt::format("{} with {} {}", histogram.trials, number, histogram.unit);
  };
  std::vector results{extreme_count_test(counts, chances, trials, name)};

  double mean = 0;
  double ideal = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    mean += double(i) * double(counts[i]) / double(trials);
    ideal += double(i) * chances[i];
  }
  const auto in_units = [&](double index) {
    return double(histogram.first) + (index + 0.5) * double(histogram.width) - 0.5;
  };
  results.push_back(
      {log_mean_bound(chances, mean, double(trials)),
       fmt::format("{} have too {} {}", trial_noun, mean > ideal ? "many" : "few", unit),
       fmt::format("{:.5g} {} on average in {} {}, where chance gives {:.5g}", in_units(mean), unit,
                   with_commas(trials), trial_noun, in_units(ideal))});
  if (const auto pearson = pearson_tests(counts, chances)) {
    results.push_back(pearson->uneven);
    results.back().symptom = results[0].symptom;
    results.back().statistic.reset();
  }
  return strongest_of(results);
}

TestResult collision_test(std::uint64_t collisions, std::uint64_t count, double outcomes,
                          std::string_view things) {
  const auto seen = double(collisions);
  const double filled = -std::expm1(double(count) * std::log1p(-1 / outcomes));
  const auto pairs_among = [&](double values) { return values * (values - 1) / (2 * outcomes); };
  const double most = pairs_among(double(count));
  const double expected = 1e4 * double(count) < outcomes ? most : double(count) - outcomes * filled;
  // Value i collides with a chance between (i - 1 - collisions) and (i - 1) in `outcomes`.
  const double least = pairs_among(double(count) - seen);
  double log_p = seen > most    ? log_poisson_bound(seen, most)
                 : seen < least ? log_poisson_bound(seen, least)
                                : 0;
  // That is loose once many outcomes have come. Chernoff's bound on how many have not is then
  // closer, and it holds because those events are negatively associated.
  if (outcomes < 1e15) {
    const auto all = std::uint64_t(outcomes);
    const std::uint64_t distinct = count - collisions;
    log_p = std::min({log_p, stats::log_chernoff_bound(distinct, all, filled),
                      stats::log_chernoff_bound(all - distinct, all, 1 - filled)});
  }
  return bonferroni(
      2, {log_p,
          fmt::format("too {} {} equal an earlier one", seen > expected ? "many" : "few", things),
          fmt::format("{} of {} {} came before, where chance gives {}", with_commas(collisions),
                      with_commas(count), things, describe_expected(expected))});
}

std::uint64_t rare_count(std::uint64_t trials, double chance, double log_p) {
  const auto all = std::views::iota(std::int64_t{0}, std::int64_t(trials) + 1);
  const auto is_usual = [&](std::int64_t count) {
    return stats::log_chernoff_bound(count, trials, chance) > log_p;
  };
  return std::uint64_t(std::ranges::partition_point(all, is_usual) - all.begin());
}

}  // namespace bitassay::outcomes
