#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <optional>

#include "core/base/fail.h"
#include "core/base/text.h"
#include "core/bits/floats.h"
#include "core/laws/arithmetic_coder.h"
#include "core/laws/laws.h"
#include "core/laws/rounding.h"
#include "core/stats/continuous.h"

namespace bitassay::laws {
namespace {

constexpr int kCellBits = 14;
constexpr std::size_t kCells = 1 << kCellBits;

// Cuts the line into equally likely cells. Where rounding would make those uneven, their edges move
// to halfway between the floats that can occur, and each cell gets its true chance as a weight.
void cut_into_cells(const stats::Distribution& distribution, const Rounding& rounding, Law& law) {
  std::vector<double>& edges = law.edges;
  for (std::size_t i = 1; i < kCells; ++i)
    edges.push_back(distribution.quantile(double(i) / kCells));
  const auto is_too_narrow = [&](double low, double high) {
    return !(high - low > 500 * rounding.spacing(low));
  };
  if (std::ranges::adjacent_find(edges, is_too_narrow) != edges.end()) {
    double reached = 0;
    for (const double quantile : std::exchange(edges, {})) {
      const double spacing = rounding.spacing(quantile);
      const double edge = (std::floor(quantile / spacing) + 0.5) * spacing;
      if (!std::isnormal(edge)) continue;
      // An edge is itself rounded to a double, so it is kept only if that hardly changes its
      // chance.
      const double below = distribution.below(edge);
      const double blur = distribution.below(edge + std::abs(edge) * 0x1p-50) - below;
      if (below - reached < 0.25 / kCells || 1 - below < 0.25 / kCells || blur > 1e-8) continue;
      edges.push_back(edge);
      law.weights.push_back(below - std::exchange(reached, below));
    }
    law.weights.push_back(1 - reached);
  }
  law.last = edges.size();
}

// Finds a value's cell, which is the number of edges at or below it. A table over the middle 99% of
// the distribution mostly leaves one edge to compare.
class CellFinder {
 public:
  explicit CellFinder(std::span<const double> edges)
      : edges_(edges.begin(), edges.end()),
        low_(edges[edges.size() / 200]),
        scale_((kSlots - 2) /
               std::max(edges[edges.size() - 1 - edges.size() / 200] - low_, 1e-300)),
        before_(kSlots + 1) {
    for (const double edge : edges) ++before_[slot_of(edge) + 1];
    std::partial_sum(before_.begin(), before_.end(), before_.begin());
    edges_.resize(edges_.size() + 2, HUGE_VAL);
  }

  [[nodiscard]] std::size_t operator()(double value) const {
    const std::size_t slot = slot_of(value);
    const std::size_t first = before_[slot];
    if (value < edges_[first + 1]) return first + std::size_t(value >= edges_[first]);
    return std::upper_bound(&edges_[first], &edges_[before_[slot + 1]], value) - edges_.data();
  }

 private:
  static constexpr int kSlots = 4 * kCells;

  [[nodiscard]] std::size_t slot_of(double value) const {
    return std::size_t(int(std::clamp((value - low_) * scale_ + 1, 0.0, kSlots - 1.0)));
  }

  std::vector<double> edges_;
  double low_;
  double scale_;
  std::vector<std::uint16_t> before_;  // How many edges are in the slots before each.
};

class FloatBits final : public LawBits {
 public:
  FloatBits(Law law, std::unique_ptr<ValueSource> values)
      : LawBits(std::move(law), std::move(values)) {
    const stats::Distribution distribution = stats::parse_distribution(law_->distribution);
    to_floats(first_batch());
    Rounding rounding = find_rounding(floats_, inner().type.width);
    // Rounding that is coarser than the interquartile range is not excused, so such values fail.
    const double median = distribution.quantile(0.5);
    if (rounding.spacing(median) > distribution.quantile(0.75) - distribution.quantile(0.25))
      rounding = {};
    cut_into_cells(distribution, rounding, *law_);
    if (law_->last == 0) {
      fail("{} is too narrow a distribution for 64-bit floats; check --distribution",
           distribution.description);
    }
    law_->spacing = [rounding](double x) { return rounding.spacing(x); };
    finder_.emplace(law_->edges);
    if (law_->weights.empty()) {
      info.word_bits = kCellBits;
      if (const auto count = inner().info.size) info.size = *count * kCellBits;
      describe_as(fmt::format("floats that should be {}, as {} bits of their distribution function",
                              distribution.description, kCellBits));
      return;
    }
    coder_.emplace(law_->weights);
    const std::string how = rounding.describe();
    describe_as(fmt::format("floats that should be {}{}, as unbiased bits from {}",
                            distribution.description, how.empty() ? "" : " and " + how,
                            count_of(law_->last + 1, "cell")));
  }

 private:
  void to_floats(std::span<const std::uint64_t> patterns) {
    floats_.resize(patterns.size());
    const int width = inner().type.width;
    if (width == 64) {
      std::ranges::transform(patterns, floats_.begin(), std::bit_cast<double, std::uint64_t>);
    } else {
      std::ranges::transform(patterns, floats_.begin(),
                             [&](std::uint64_t pattern) { return float_value(pattern, width); });
    }
  }

  bool make_batch(BitWriter& writer) override {
    const std::span<std::uint64_t> batch = next_batch();
    to_floats(batch);
    std::ranges::transform(floats_, batch.begin(), std::cref(*finder_));
    show({batch, floats_});
    coder_ ? coder_->put(batch, writer) : writer.put_all(batch, kCellBits);
    return !batch.empty();
  }

  std::vector<double> floats_;
  std::optional<CellFinder> finder_;
  std::optional<ArithmeticCoder> coder_;
};

}  // namespace

std::unique_ptr<Source> float_bits(Law law, std::unique_ptr<ValueSource> values) {
  return std::make_unique<FloatBits>(std::move(law), std::move(values));
}

}  // namespace bitassay::laws
