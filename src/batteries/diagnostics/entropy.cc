#include <fmt/format.h>

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <cmath>
#include <numbers>

#include "batteries/diagnostics/diagnostics.h"
#include "core/kernels/repeats.h"
#include "core/stats/distributions.h"

namespace bitassay::diagnostics {
namespace {

using std::numbers::ln2;

constexpr std::size_t kStretchValues = 100;
constexpr std::size_t kMostPlottedStretches = 500;

struct Spread {
  double entropy = 0;  // In bits, of the sample's own frequencies.
  std::uint64_t repeats = 0;
};

Spread spread_of(std::span<const std::uint64_t> sorted) {
  const auto n = double(sorted.size());
  Spread spread{std::log2(n)};
  for (std::size_t first = 0, end = 1; first < sorted.size(); first = end++) {
    while (end < sorted.size() && sorted[end] == sorted[first]) ++end;
    if (end - first == 1) continue;
    spread.entropy -= double(end - first) * std::log2(double(end - first)) / n;
    spread.repeats += end - first - 1;
  }
  spread.entropy = std::max(spread.entropy, 0.0);
  return spread;
}

struct IdealSpread {
  double entropy = 0;
  double deviation = 0;
  double repeats = 0;
};

// From the binomial distribution of one value's count. The counts have a fixed total, so the part
// of the entropy that is linear in them adds nothing to the variance.
IdealSpread ideal_spread(double n, double range) {
  const double mean = n / range;
  const double scale = std::max(mean, 1.0);
  const boost::math::binomial law(n, 1 / range);
  const double reach = 10 * std::sqrt(mean) + 20;
  double sum = 0;
  double squares = 0;
  double with_count = 0;
  IdealSpread ideal;
  for (double count = std::max(0.0, std::floor(mean - reach)); count <= std::min(n, mean + reach);
       ++count) {
    const double values = range * pdf(law, count);
    const double term = count == 0 ? 0 : count * std::log(count / scale);
    const double centred = mean > 1 ? term - (count - mean) : term;
    sum += values * centred;
    squares += values * centred * centred;
    with_count += values * centred * (count - mean);
    ideal.repeats += values * std::max(count - 1, 0.0);
  }
  const double variance =
      (squares - sum * sum / range - with_count * with_count / n) * range / (range - 1);
  ideal.entropy = std::log2(n / scale) - sum / (n * ln2);
  ideal.deviation = std::sqrt(std::max(variance, 0.0)) / (n * ln2);
  return ideal;
}

}  // namespace

Diagnostic entropy(const Sample& sample) {
  const Spread found = spread_of(sample.sorted);
  const IdealSpread ideal = ideal_spread(sample.size(), sample.range());
  double p = stats::poisson_p_value(found.repeats, ideal.repeats);
  if (sample.size() > sample.range()) {
    // The shortfall from the greatest possible entropy is taken as a scaled chi-square, with the
    // ideal mean and variance.
    const double most = std::log2(sample.range());
    const double degrees = 2 * std::pow((most - ideal.entropy) / ideal.deviation, 2);
    p = stats::chi_square_p_value(degrees * (most - found.entropy) / (most - ideal.entropy),
                                  degrees);
  }
  return {.p_value = p,
          .value = found.entropy,
          .ideal = ideal.entropy,
          .detail = fmt::format("{:.4f} bits; ideal {:.4f} +- {:.4f}", found.entropy, ideal.entropy,
                                ideal.deviation)};
}

Diagnostic window_entropy(const Sample& sample) {
  const std::size_t step =
      std::clamp<std::size_t>(sample.values.size() / 1'000, 1, kStretchValues / 2);
  const std::size_t stretches = (sample.values.size() - kStretchValues) / step + 1;
  const IdealSpread ideal = ideal_spread(kStretchValues, sample.range());
  Diagnostic found{.value = HUGE_VAL, .ideal = ideal.entropy};
  std::uint64_t most_repeats = 0;
  std::array<std::uint64_t, kStretchValues> stretch{};
  for (std::size_t i = 0; i < stretches; ++i) {
    std::ranges::copy(sample.values.subspan(i * step, kStretchValues), stretch.begin());
    kernels::sort(stretch);
    const Spread spread = spread_of(stretch);
    found.value = std::min(found.value, spread.entropy);
    most_repeats = std::max(most_repeats, spread.repeats);
    // One point stands for several stretches, and shows the one furthest from the ideal.
    if (i % (stretches / kMostPlottedStretches + 1) == 0)
      found.plot.add(double(i * step), spread.entropy);
    double& plotted = found.plot.y.back();
    if (std::abs(spread.entropy - ideal.entropy) > std::abs(plotted - ideal.entropy))
      plotted = spread.entropy;
  }
  double p = stats::poisson_tail(most_repeats, ideal.repeats);
  if (const double degrees = sample.range() - 1; degrees < kStretchValues) {
    // Agrawal's bound on the likelihood ratio.
    const double ratio =
        std::max(degrees, kStretchValues * (std::log(sample.range()) - found.value * ln2));
    p = std::exp(stats::log_gamma_tail_bound(ratio, degrees));
  }
  found.p_value = stats::bonferroni(double(stretches), p);
  found.detail = fmt::format("lowest {:.3f} bits; ideal mean {:.3f}", found.value, found.ideal);
  return found;
}

}  // namespace bitassay::diagnostics
