#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "batteries/diagnostics/diagnostics.h"
#include "core/base/text.h"
#include "core/kernels/byte_counts.h"
#include "core/stats/distributions.h"

namespace bitassay::diagnostics {

Diagnostic histogram(const Sample& sample) {
  const __uint128_t range = __uint128_t{sample.last} + 1;
  const std::uint64_t bins =
      std::min<__uint128_t>(range, std::clamp<std::size_t>(sample.values.size() / 50, 2, 64));
  std::vector<std::uint64_t> counts;
  std::vector<double> chances;
  Diagnostic found{.ideal = 0};
  for (std::uint64_t bin = 0; bin < bins; ++bin) {
    const std::uint64_t low = range * bin / bins;
    const std::uint64_t high = range * (bin + 1) / bins - 1;
    counts.push_back(std::ranges::upper_bound(sample.sorted, high) -
                     std::ranges::lower_bound(sample.sorted, low));
    chances.push_back(double(high - low + 1) / sample.range());
    const double ratio = double(counts.back()) / (sample.size() * chances.back());
    found.plot.add((double(bin) + 0.5) / double(bins), ratio);
    found.value = std::max(found.value, std::abs(ratio - 1));
  }
  found.p_value = stats::pearson_p_value(counts, chances);
  found.detail = found.value < 0.99
                     ? fmt::format("{} bins, within {:.2g}% of even", bins, 100 * found.value)
                     : fmt::format("{} bins, with {:.2f} to {:.2f} times their share", bins,
                                   std::ranges::min(found.plot.y), std::ranges::max(found.plot.y));
  return found;
}

// Both distribution functions are steps at the same integers, so they are compared at those alone.
Diagnostic kolmogorov_smirnov(const Sample& sample) {
  double distance = 0;
  for (std::size_t i = 0; i < sample.sorted.size(); ++i) {
    const double below = double(sample.sorted[i]) / sample.range();
    distance = std::max({distance, double(i + 1) / sample.size() - below - 1 / sample.range(),
                         below - double(i) / sample.size()});
  }
  return {.p_value = stats::kolmogorov_smirnov_p_value(distance, sample.size(), sample.range()),
          .value = distance,
          .detail = fmt::format("D = {:.3g}", distance)};
}

Diagnostic remainder(Source& source) {
  constexpr std::size_t kBlock = 1 << 16;
  constexpr std::size_t kShortestBlock = 256 * 20;
  const std::vector<double> chances(256, 1.0 / 256);
  std::vector<std::uint8_t> block(kBlock);
  std::uint64_t bytes = 0;
  std::pair<double, std::uint64_t> least{1, 0};
  double blocks = 0;
  for (std::size_t size = kBlock; size == kBlock; bytes += size) {
    size = source.read(block) / 8;
    if (size == 0 || (bytes == 0 && size < kShortestBlock)) break;
    // A short last block is filled up with the end of the one before, which is still in the buffer.
    const std::size_t missing = kShortestBlock - std::min(size, kShortestBlock);
    std::ranges::copy(std::span(block).last(missing), block.data() + size);
    const kernels::ByteCounts counts =
        kernels::count_values(std::span(block).first(size + missing));
    least = std::min(least, {stats::pearson_p_value(counts, chances), bytes});
    ++blocks;
  }
  if (blocks == 0) return {.detail = "needs a file with 40,960 bits more"};
  return {.p_value = stats::bonferroni(blocks, least.first),
          .value = double(least.second),
          .detail = fmt::format("{} more; most uneven from byte {}", count_of(bytes, "byte"),
                                with_commas(least.second))};
}

}  // namespace bitassay::diagnostics
