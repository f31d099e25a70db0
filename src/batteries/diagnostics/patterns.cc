#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "batteries/diagnostics/diagnostics.h"
#include "bitassay/result.h"
#include "core/base/text.h"
#include "core/stats/distributions.h"

namespace bitassay::diagnostics {

// The stripes that the eye looks for: a row or a column of the picture with too many of one bit.
Diagnostic bitmap(const Sample& sample) {
  const std::uint64_t rows = std::min(kPictureSide, sample.bits.size() / kPictureSide);
  if (rows == 0) return {.detail = "needs 128 bits"};
  std::vector<std::uint64_t> ones(kPictureSide + rows);
  for (std::uint64_t i = 0; i < rows * kPictureSide; ++i) {
    ones[i % kPictureSide] += std::uint64_t(sample.bits[i]);
    ones[kPictureSide + i / kPictureSide] += std::uint64_t(sample.bits[i]);
  }
  const auto length = [&](std::size_t line) { return line < kPictureSide ? rows : kPictureSide; };
  std::pair<double, std::size_t> least{1, 0};
  for (std::size_t line = 0; line < ones.size(); ++line) {
    least = std::min(least, {stats::fair_coin_p_value(ones[line], length(line)), line});
  }
  const auto [p, line] = least;
  const double share = double(ones[line]) / double(length(line));
  return {.p_value = stats::bonferroni(double(ones.size()), p),
          .value = share,
          .ideal = 0.5,
          .detail = fmt::format("{:.0f}% ones in {} {}", 100 * share,
                                line < kPictureSide ? "column" : "row", line % kPictureSide + 1)};
}

// A source that has entered a cycle ends with values that it gave one period earlier. This finds
// the longest such ending, by the Z algorithm on the values in reverse.
Diagnostic cycle(const Sample& sample) {
  const auto back = sample.values.rbegin();
  const auto n = std::uint32_t(sample.values.size());
  std::vector<std::uint32_t> matched(n);
  std::uint32_t period = 0;
  for (std::uint32_t shift = 1, left = 0, right = 0; shift < n; ++shift) {
    std::uint32_t length = shift < right ? std::min(right - shift, matched[shift - left]) : 0;
    while (shift + length < n && back[length] == back[shift + length]) ++length;
    if (shift + length > right) std::tie(left, right) = std::pair(shift, shift + length);
    matched[shift] = length;
    if (length > matched[period]) period = shift;
  }
  const double p = stats::bonferroni(n, std::pow(sample.range(), -double(matched[period])));
  if (p > 1e-3) return {.p_value = p, .detail = "none in " + count_of(n, "value")};
  if (matched[period] < period) {  // Not one whole period has come again.
    return {.p_value = p,
            .value = double(period),
            .detail = fmt::format("the last {} also came {} earlier",
                                  count_of(matched[period], "value"), with_commas(period))};
  }
  return {.p_value = p,
          .value = double(period),
          .detail = fmt::format("period {}, over the last {}", with_commas(period),
                                count_of(matched[period] + period, "value"))};
}

}  // namespace bitassay::diagnostics
