#include "train/fit.h"

#include <algorithm>
#include <cmath>

namespace bitassay::train {

Fit kolmogorov_smirnov(std::span<const float> first, std::span<const float> second) {
  const auto m = double(first.size());
  const auto n = double(second.size());
  double distance = 0;
  for (std::size_t i = 0, j = 0; i < first.size() && j < second.size();) {
    const float next = std::min(first[i], second[j]);
    while (i < first.size() && first[i] <= next) ++i;
    while (j < second.size() && second[j] <= next) ++j;
    distance = std::max(distance, std::abs(double(i) / m - double(j) / n));
  }
  const double scaled = distance * distance * m * n / (m + n);
  if (scaled < 0.04) return {distance, 1};  // To 12 digits, and the series is slow there.
  double p = 0;
  for (int k = 40; k >= 1; --k) p = 2 * std::exp(-2 * k * k * scaled) - p;
  return {distance, std::min(p, 1.0)};
}

}  // namespace bitassay::train
