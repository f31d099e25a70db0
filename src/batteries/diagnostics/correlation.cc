#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "batteries/diagnostics/diagnostics.h"
#include "core/kernels/short_fft.h"
#include "core/stats/distributions.h"

namespace bitassay::diagnostics {
namespace {

constexpr std::size_t kLags = 50;
constexpr std::size_t kSegment = 256;

// With mean 0 and variance 1. Empty if all values are equal.
std::vector<double> standardised(const Sample& sample) {
  const std::uint64_t least = sample.sorted.front();
  if (least == sample.sorted.back()) return {};
  std::vector<double> values;
  values.reserve(sample.values.size());
  for (const std::uint64_t value : sample.values) values.push_back(double(value - least));
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / sample.size();
  for (double& value : values) value -= mean;
  const double deviation = std::sqrt(
      std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / sample.size());
  for (double& value : values) value /= deviation;
  return values;
}

}  // namespace

Diagnostic autocorrelation(const Sample& sample) {
  std::vector<double> values = standardised(sample);
  if (values.empty()) return {.detail = "needs values that vary"};
  values.resize(values.size() + kLags);
  std::array<double, kLags> sums{};
  for (std::size_t i = 0; i < sample.values.size(); ++i) {
    for (std::size_t lag = 1; lag <= kLags; ++lag) sums[lag - 1] += values[i] * values[i + lag];
  }
  Diagnostic found;
  for (std::size_t lag = 1; lag <= kLags; ++lag)
    found.plot.add(double(lag), sums[lag - 1] / sample.size());
  const auto strongest =
      std::ranges::max_element(found.plot.y, {}, [](double r) { return std::abs(r); });
  found.value = *strongest;
  found.p_value = stats::bonferroni(kLags, stats::correlation_p_value(found.value, sample.size()));
  found.detail =
      fmt::format("strongest {:.2g}, at lag {}", found.value, strongest - found.plot.y.begin() + 1);
  return found;
}

// Bartlett's method: the mean periodogram of segments that do not overlap.
Diagnostic spectrum(const Sample& sample) {
  const std::size_t segments = sample.values.size() / kSegment;
  if (segments == 0) return {.detail = "needs 256 values"};
  const std::vector<double> values = standardised(sample);
  if (values.empty()) return {.detail = "needs values that vary"};
  kernels::ShortFft transform;
  std::vector<std::complex<double>> points(kSegment);
  Diagnostic found{.ideal = 1};
  for (std::size_t bin = 1; bin < kSegment / 2; ++bin) found.plot.add(double(bin) / kSegment, 0);
  std::vector<double>& power = found.plot.y;
  for (std::size_t segment = 0; segment < segments; ++segment) {
    std::copy_n(&values[segment * kSegment], kSegment, points.begin());
    const auto bins = transform(points);
    for (std::size_t bin = 1; bin < kSegment / 2; ++bin)
      power[bin - 1] += std::norm(bins[bin]) / double(kSegment * segments);
  }
  const auto peak = std::ranges::max_element(power);
  const double degrees = 2 * double(segments);
  found.value = *peak;
  found.p_value =
      stats::bonferroni(double(power.size()), stats::chi_square_p_value(degrees * *peak, degrees));
  found.detail =
      fmt::format("peak {:.3g} times flat, at {:.3f}", *peak, found.plot.x[peak - power.begin()]);
  return found;
}

}  // namespace bitassay::diagnostics
