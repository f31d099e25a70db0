#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "batteries/ais31/tests.h"
#include "core/kernels/gaps.h"
#include "core/stats/distributions.h"

namespace bitassay::ais31 {
namespace {

// (1 + 1/2 + ... + 1/(gap - 1)) / ln 2. From 64 on, the series is right to 14 decimals.
double coron_logarithm(double gap) {
  const double n = gap - 1;
  double sum = 0;
  if (n < 64) {
    for (int k = 1; k < gap; ++k) sum += 1.0 / k;
  } else {
    const double s = 1 / (n * n);
    sum = std::log(n) + std::numbers::egamma + 0.5 / n - s * (1.0 / 12 - s * (1.0 / 120 - s / 252));
  }
  return sum / std::numbers::ln2;
}

}  // namespace

Evidence coron_entropy(BitView bits, std::uint64_t offset) {
  constexpr double kLeastEntropy = 7.976;
  // The mean's standard deviation if the gaps were independent. The true one is smaller.
  const double deviation =
      std::sqrt(std::numbers::pi * std::numbers::pi / 6 / kCoronWords) / std::numbers::ln2;
  const double mean =
      kernels::GapLogarithms(8, coron_logarithm).sum(bits, kCoronFirstWords) / kCoronWords;
  Evidence row = row_of(mean, mean > kLeastEntropy, {offset, offset + kCoronBits});
  row.p_value = stats::normal_p_value((mean - 8) / deviation);
  row.symptom = "bytes repeat too soon, so the bits can be compressed";
  row.counts = fmt::format("entropy {:.6f}; needs over {}", mean, kLeastEntropy);
  return row;
}

}  // namespace bitassay::ais31
