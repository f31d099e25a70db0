#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "batteries/ais31/tests.h"
#include "core/base/text.h"
#include "core/kernels/shifts.h"
#include "core/stats/distributions.h"

namespace bitassay::ais31 {
namespace {

constexpr std::int64_t kComparedBits = 5'000;
constexpr std::uint64_t kSecondHalf = 10'000;
constexpr common::Range<std::int64_t> kPassingCounts{2'327, 2'673};

std::int64_t off_centre(std::int64_t count) { return std::abs(count - kComparedBits / 2); }

}  // namespace

// The first half of the block chooses the most suspect lag, and the second half tests it.
void Autocorrelation::add(BitView block, Stretch place) {
  const std::vector<std::uint32_t> counts =
      kernels::count_differences_by_lag(block, kComparedBits, kComparedBits + 1);
  const std::int64_t lag =
      std::ranges::max_element(counts.begin() + 1, counts.end(), {}, off_centre) - counts.begin();
  std::int64_t count = 0;
  for (std::uint64_t i = kSecondHalf; i < kSecondHalf + kComparedBits; ++i)
    count += int(block[i] != block[i + lag]);
  statistics_.push_back({lag, count});
  failures_.add(kPassingCounts.holds(count), place);
}

Evidence Autocorrelation::row() const {
  const auto [least, most] =
      std::ranges::minmax_element(statistics_, {}, [](const auto& block) { return block[1]; });
  const std::vector<std::int64_t>& worst =
      off_centre((*least)[1]) > off_centre((*most)[1]) ? *least : *most;
  Evidence row = failures_.row(
      fmt::format("a bit depends on the one {} before it", count_of(worst[0], "place")),
      fmt::format("{} differences; needs {}", common::describe_range({(*least)[1], (*most)[1]}),
                  common::describe_range(kPassingCounts)),
      stats::fair_coin_p_value(worst[1], kComparedBits));
  if (keeps_statistics_) row.data.emplace_back("statistics", statistics_);
  return row;
}

}  // namespace bitassay::ais31
