#include "stats/distributions.h"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>
#include <numeric>

namespace bitassay::stats {
namespace {

namespace policies = boost::math::policies;
// By default Boost throws when an intermediate gamma overflows, and works in slow long double.
using Policy = policies::policy<policies::overflow_error<policies::ignore_error>,
                                policies::promote_double<false>>;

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

double pearson_p_value(std::span<const std::uint64_t> counts,
                       std::span<const double> probabilities) {
  const auto total = double(std::reduce(counts.begin(), counts.end()));
  double statistic = 0;
  for (std::size_t i = 0; i < counts.size(); ++i) {
    const double expected = total * probabilities[i];
    const double excess = double(counts[i]) - expected;
    if (excess != 0) statistic += excess * excess / expected;
  }
  return chi_square_p_value(statistic, double(counts.size() - 1));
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
  if (tail > 1e-300) return std::log(tail);
  return -hits * std::log(hits / (trials * p)) -
         (k == n ? 0 : misses * std::log(misses / (trials * (1 - p))));
}

}  // namespace bitassay::stats
