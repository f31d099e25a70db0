#include "commands/sweep/distance.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "commands/tap.h"
#include "core/stats/distributions.h"

namespace bitassay::history {
namespace {

constexpr std::size_t kMeasuredBytes = 1 << 23;
constexpr double kBeyondChance = 1e-4;

// With K patterns of chances p, K sum(p^2) - 1 is the excess of Pearson's statistic for each count.
double missing_entropy(std::span<const std::uint32_t> counts) {
  const double total = std::reduce(counts.begin(), counts.end(), 0.0);
  const auto patterns = double(counts.size());
  if (total < 2) return 0;
  double squares = 0;
  for (const double count : counts) squares += count * count;
  const double statistic = patterns * squares / total - total;
  if (stats::chi_square_p_value(statistic, patterns - 1) > kBeyondChance) return 0;
  const double excess = (statistic - (patterns - 1)) / (total - 1);
  return std::min(std::log1p(excess) / std::log(patterns), 1.0);
}

// Passes a source's bits on, and keeps the first of them.
class StartKeeper final : public Tap {
 public:
  using Tap::Tap;

  std::uint64_t read(std::span<std::uint8_t> out) override {
    const std::uint64_t bits = inner().read(out);
    info.notes = inner().info.notes;
    info.read_as = inner().info.read_as;
    if (bits < 8 * out.size()) info.parts = inner().info.parts;
    start.append_range(out.first(std::min<std::uint64_t>(bits / 8, kMeasuredBytes - start.size())));
    return bits;
  }

  std::vector<std::uint8_t> start;
};

}  // namespace

double distance_from_random(std::span<const std::uint8_t> bytes) {
  std::vector<std::uint32_t> pairs(1 << 16);
  const std::uint8_t* data = bytes.data();
  std::uint32_t* counts = pairs.data();
  for (std::size_t i = 1, size = bytes.size(); i < size; ++i) ++counts[data[i - 1] << 8 | data[i]];
  std::array<std::uint32_t, 256> singles{};
  for (std::size_t pair = 0; pair < 1 << 16; ++pair) singles[pair >> 8] += counts[pair];
  std::array<std::uint32_t, 2> bits{};
  for (unsigned byte = 0; byte < singles.size(); ++byte) {
    bits[1] += std::popcount(byte) * singles[byte];
    bits[0] += (8 - std::popcount(byte)) * singles[byte];
  }
  return std::max({missing_entropy(bits), missing_entropy(singles), missing_entropy(pairs)});
}

Result run_with_distance(Source& source, const Settings& settings, const Catalog& catalog) {
  StartKeeper keeper(source);
  Result result = run(keeper, settings, catalog);
  // How far the engine read ahead may depend on its threads.
  const std::uint64_t tested = result.bits * result.sequences / 8;
  if (tested == 0) return result;  // Only values were judged.
  result.distance = distance_from_random(
      std::span(keeper.start).first(std::min<std::uint64_t>(keeper.start.size(), tested)));
  return result;
}

}  // namespace bitassay::history
