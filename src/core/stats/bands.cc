#include "core/stats/bands.h"

#include <algorithm>
#include <cmath>

#include "bitassay/result.h"
#include "core/stats/distributions.h"

namespace bitassay::stats {
namespace {

// No event is trusted to be rarer than this, whatever the model says.
constexpr double kLeastChance = 1e-15;

// By what factor a tail may exceed its nominal size. The first term is what an error of `grain`
// in the statistic's place or scale does out there. The second gives one of its two sides a
// sub-gamma tail of scale `skew` in place of a normal one, and the other side the reverse.
double inflation(const Tolerance& tolerance, double cut) {
  const double z = std::sqrt(-2 * std::log(cut));
  const double u = tolerance.skew * z;
  const double heavy_exponent = z * z / (1 + u + std::sqrt(1 + 2 * u));
  return std::exp(3 * tolerance.grain * z) * std::cosh(z * z / 2 - heavy_exponent);
}

}  // namespace

Band band(const Tolerance& tolerance, double cut) {
  Band result{cut - tolerance.grain, cut + tolerance.grain};
  if (cut < 0.1) {
    const double factor = inflation(tolerance, cut);
    result = {0.9 * cut / (factor * factor), std::min(result.high, cut * factor)};
  }
  result.high = std::max(result.high + tolerance.floor, kLeastChance);
  return {std::max(result.low, 0.0), std::min(result.high, 1.0)};
}

Tolerance pearson_tolerance(double blocks, std::span<const double> probabilities) {
  const double rarest = std::max(blocks * std::ranges::min(probabilities), 1e-9);
  const auto degrees = double(probabilities.size() - 1);

  // A proven bound for the smallest of kCuts. A statistic this large makes the likelihood ratio at
  // least what it is when the whole excess is in the rarest class, and Agrawal's bound applies to
  // that ratio.
  const double least_statistic = -2 * std::log(kCuts.front());
  const double excess = std::sqrt(least_statistic / rarest);
  const double log_ratio = rarest * ((1 + excess) * std::log1p(excess) - excess);
  const double far = log_ratio <= degrees ? 1 : std::exp(log_gamma_tail_bound(log_ratio, degrees));

  // Counts lie on a lattice, whose effect fades as blocks^(-d / (d + 1)) in d dimensions (Esseen).
  const double lattice = 4.5 / (degrees * degrees) * std::pow(blocks, -degrees / (degrees + 1));
  return {.grain = 0.0005 + lattice + 0.05 / rarest,
          .skew = 0.18 / std::sqrt(rarest),
          .floor = far,
          .calibrated = rarest >= 1};
}

Tolerance widened(Tolerance tolerance) {
  tolerance.grain = 2 * tolerance.grain + 0.005;
  tolerance.skew = 2 * tolerance.skew + 0.01;
  tolerance.calibrated = false;
  return tolerance;
}

}  // namespace bitassay::stats
