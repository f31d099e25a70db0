#include "core/stats/distributions.h"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "core/stats/math_policy.h"

namespace bitassay::stats {
namespace {

// Past this variance the incomplete beta is slow, and loses digits near the mean.
constexpr double kNormalVariance = 1e7;

}  // namespace

double normal_p_value(double z) { return std::erfc(std::abs(z) / std::numbers::sqrt2); }

double chi_square_p_value(double x, double degrees) {
  // The limits are far enough out that the answer is 1 or 0 to all of a double's digits.
  if (x <= 0 || x < degrees - 14 * std::sqrt(degrees)) return 1;
  if (x > degrees + 60 * std::sqrt(degrees) + 1600) return 0;
  return std::min(1.0, boost::math::gamma_q(degrees / 2, x / 2, Policy()));
}

double pearson_statistic(std::span<const std::uint64_t> counts,
                         std::span<const double> probabilities) {
  const auto total = double(std::reduce(counts.begin(), counts.end()));
  double statistic = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double expected = total * probabilities[i];
    const double excess = double(counts[i]) - expected;
    if (excess != 0) statistic += excess * excess / expected;
  }
  return statistic;
}

double pearson_p_value(std::span<const std::uint64_t> counts,
                       std::span<const double> probabilities) {
  return chi_square_p_value(pearson_statistic(counts, probabilities), double(counts.size() - 1));
}

double log_binomial_tail(std::uint64_t k, std::uint64_t n, double p) {
  if (k == 0 || p >= 1) return 0;
  if (k > n || p <= 0) return -HUGE_VAL;
  const auto hits = double(k);
  const auto misses = double(n - k);
  const auto trials = double(n);
  const double variance = trials * p * (1 - p);
  // A fair coin has no skew, so the normal tail is then right to a few parts in a million.
  const double tail = p == 0.5 && variance > kNormalVariance
                          ? std::erfc((hits - 0.5 - trials / 2) / std::sqrt(2 * variance)) / 2
                          : boost::math::ibeta(hits, misses + 1, p, Policy());
  return tail > 1e-300 ? std::log(tail) : log_chernoff_bound(k, n, p);
}

double log_chernoff_bound(std::uint64_t k, std::uint64_t n, double p) {
  const double mean = double(n) * p;
  const double excess = double(k) - mean;
  if (excess <= 0 || p >= 1) return 0;
  const double by_misses = k >= n ? 0 : double(n - k) * std::log1p(-excess / (double(n) - mean));
  return std::min(0.0, -double(k) * std::log1p(excess / mean) - by_misses);
}

double log_gamma_tail_bound(double x, double shape) {
  return shape - x + shape * std::log(x / shape);
}

double log_bonferroni(double comparisons, double log_p) {
  return std::min(0.0, std::log(std::max(comparisons, 1.0)) + log_p);
}

double poisson_tail(std::uint64_t count, double mean) {
  return count == 0 ? 1 : boost::math::gamma_p(double(count), mean, Policy());
}

double poisson_p_value(std::uint64_t count, double mean) {
  return bonferroni(2, double(count) > mean ? poisson_tail(count, mean)
                                            : chi_square_p_value(2 * mean, 2 * double(count + 1)));
}

double fair_coin_p_value(std::uint64_t heads, std::uint64_t tosses) {
  return bonferroni(2, std::exp(log_binomial_tail(std::max(heads, tosses - heads), tosses, 0.5)));
}

double fisher_p_value(std::uint64_t hits, std::uint64_t trials, std::uint64_t other_hits,
                      std::uint64_t other_trials) {
  if (double(hits) * double(other_trials) < double(other_hits) * double(trials)) {
    std::swap(hits, other_hits);
    std::swap(trials, other_trials);
  }
  const auto log_choose = [](std::uint64_t n, std::uint64_t k) {
    const auto log_factorial = [](std::uint64_t m) {
      return boost::math::lgamma(double(m + 1), Policy());
    };
    return log_factorial(n) - log_factorial(k) - log_factorial(n - k);
  };
  const double log_first = log_choose(trials, hits) + log_choose(other_trials, other_hits) -
                           log_choose(trials + other_trials, hits + other_hits);
  // The hypergeometric tail, in units of its first term: each step moves a hit to the first sample.
  double tail = 1;
  for (double term = 1; hits < trials && other_hits > 0 && term > 1e-12 * tail;
       ++hits, --other_hits) {
    term *= double(trials - hits) * double(other_hits) /
            (double(hits + 1) * double(other_trials - other_hits + 1));
    tail += term;
  }
  return bonferroni(2, std::exp(log_first) * tail);
}

double kolmogorov_p_value(double x) {
  if (x < 0.2) return 1;  // To 12 digits, and the series is slow there.
  double p = 0;
  for (int k = 40; k >= 1; --k) p = 2 * std::exp(-2 * k * k * x * x) - p;
  return std::min(p, 1.0);
}

double kolmogorov_smirnov_p_value(double distance, double count, double outcomes) {
  const double root = std::sqrt(count);
  if (outcomes > 8) {
    // Stephens's correction is for the sample's size, and Siegmund's for seeing the bridge at only
    // so many points. Between sparse values the distance falls short by just half a step.
    const double unseen = std::min(0.5826 / std::sqrt(outcomes), 0.5 * root / outcomes);
    return kolmogorov_p_value(distance * (root + 0.12 + 0.11 / root) + unseen);
  }
  double p = 0;  // With very few points, the sum of their own tails is closer.
  for (int point = 1; point < int(outcomes); ++point) {
    const double share = point / outcomes;
    p += normal_p_value(std::max(0.0, distance * root - 0.5 / root) /
                        std::sqrt(share * (1 - share)));
  }
  return std::min(p, 1.0);
}

double correlation_p_value(double r, double pairs) {
  return boost::math::ibetac(0.5, pairs / 2 - 1, std::min(r * r, 1.0), Policy());
}

double independence_p_value(std::span<const std::uint32_t> cells, std::size_t columns) {
  std::vector<double> row_sums(cells.size() / columns);
  std::vector<double> column_sums(columns);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    row_sums[i / columns] += cells[i];
    column_sums[i % columns] += cells[i];
  }
  const double total = std::reduce(row_sums.begin(), row_sums.end());
  double statistic = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const double expected = row_sums[i / columns] * column_sums[i % columns] / total;
    if (expected > 0) statistic += (cells[i] - expected) * (cells[i] - expected) / expected;
  }
  const auto degrees_in = [](const std::vector<double>& sums) {
    return double(std::ssize(sums) - std::ranges::count(sums, 0.0) - 1);
  };
  const double degrees = degrees_in(row_sums) * degrees_in(column_sums);
  return degrees > 0 ? chi_square_p_value(statistic, degrees) : 1;
}

}  // namespace bitassay::stats
