#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace bitassay::entropy {

// The normal quantile for 99.5%. The standard rounds it to 2.576, and NIST's tool does not.
inline constexpr double kZ = 2.5758293035489008;

// The upper end of the 99% confidence interval for a share seen in n trials.
inline double upper_bound(double share, std::uint64_t n) {
  return std::min(1.0, share + kZ * std::sqrt(share * (1 - share) / double(n - 1)));
}

inline double min_entropy_of(double chance) { return chance >= 1 ? 0 : -std::log2(chance); }

// The point at which `holds` turns false. It is true at `low` and false at `high`.
template <class Test>
double bisect(double low, double high, Test holds) {
  for (int step = 0; step < 64; ++step) {
    const double middle = (low + high) / 2;
    if (middle == low || middle == high) break;
    (holds(middle) ? low : high) = middle;
  }
  return high;
}

}  // namespace bitassay::entropy
