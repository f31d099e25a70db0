#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "batteries/outcomes/check.h"
#include "core/base/text.h"
#include "core/stats/continuous.h"
#include "core/stats/distributions.h"

namespace bitassay::outcomes {
namespace {

constexpr std::size_t kKeptExtremes = 1024;

// The least kKeptExtremes of the values, each times `sign`.
class Extremes {
 public:
  explicit Extremes(double sign) : sign_(sign) {}

  void add(std::span<const double> values) {
    double limit = limit_;
    for (const double value : values) {
      if (sign_ * value >= limit) continue;
      kept_.push_back(sign_ * value);
      if (kept_.size() < 2 * kKeptExtremes) continue;
      std::ranges::nth_element(kept_, kept_.begin() + kKeptExtremes - 1);
      kept_.resize(kKeptExtremes);
      limit = limit_ = kept_.back();
    }
  }
  void sort() { std::ranges::sort(kept_); }

  // From 1 at the far end.
  [[nodiscard]] double at(std::uint64_t rank) const { return sign_ * kept_[rank - 1]; }
  [[nodiscard]] double sign() const { return sign_; }

 private:
  double sign_;
  double limit_ = HUGE_VAL;
  std::vector<double> kept_;
};

class Tails final : public Check {
 public:
  explicit Tails(const Game& game)
      : Check(game),
        distribution_(stats::parse_distribution(game.law.distribution)),
        // A float made from 24 random bits can sit on the very end of its distribution.
        least_blur_((distribution_.quantile(0.75) - distribution_.quantile(0.25)) * 0x1p-22) {}

  void add(const Piece& piece) override {
    lowest_.add(piece.floats);
    highest_.add(piece.floats);
  }

  void judge(Sheet& sheet) override {
    lowest_.sort();
    highest_.sort();
    sheet.add("low", test_end(lowest_));
    sheet.add("high", test_end(highest_));
    sheet.add("reach", test_reach());
    sheet.add("shoulders", test_shoulders());
    sheet.plots.push_back(plot());
  }

 private:
  [[nodiscard]] double blur(double value) const {
    return std::max(game_.law.spacing(value), least_blur_);
  }

  // The chance of a value farther out. Rounding makes that uncertain: `inward` = -1 gives the least
  // that it can be, and 1 the most.
  [[nodiscard]] double beyond(const Extremes& end, double value, double inward) const {
    value += end.sign() * inward * blur(value);
    return end.sign() > 0 ? distribution_.below(value) : distribution_.above(value);
  }

  // The distribution of an order statistic is a binomial tail.
  [[nodiscard]] TestResult test_end(const Extremes& end) const {
    const std::uint64_t count = game_.trials;
    const char* side = end.sign() > 0 ? "below" : "above";
    std::vector<TestResult> results;
    for (std::uint64_t rank = 1; rank <= std::min<std::uint64_t>(kKeptExtremes, count / 8);
         rank *= 2) {
      const double value = end.at(rank);
      const double most = beyond(end, value, 1);
      const double least = beyond(end, value, -1);
      const auto seen = [&](std::uint64_t values, const char* where, double chance) {
        return fmt::format("{} {}{} {:.5g}, where chance gives {:.4g}", count_of(values, "value"),
                           where, side, value, chance * double(count));
      };
      const char* tail = end.sign() > 0 ? "lower" : "upper";
      results.push_back({stats::log_binomial_tail(rank, count, most),
                         most > 0
                             ? fmt::format("the {} tail is too heavy", tail)
                             : fmt::format("{:.5g} is outside the distribution's range", value),
                         seen(rank, "at or ", most)});
      results.push_back({stats::log_binomial_tail(count - rank + 1, count, 1 - least),
                         fmt::format("the {} tail is too light", tail), seen(rank - 1, "", least)});
    }
    return strongest_of(results);
  }

  // A cut at both ends shows in half as many values if they are taken together.
  [[nodiscard]] TestResult test_reach() const {
    const double low = lowest_.at(1);
    const double high = highest_.at(1);
    const double empty = 2 * std::min(beyond(lowest_, low, -1), beyond(highest_, high, -1));
    return {
        double(game_.trials) * std::log1p(-std::min(empty, 1.0)),
        fmt::format("the tails are cut off: all values are between {:.5g} and {:.5g}", low, high),
        fmt::format("none beyond {:.5g} and {:.5g}, where chance gives at least {:.3g}", low, high,
                    empty * double(game_.trials))};
  }

  // Between the body and the extremes: the outermost 1, 2, 4 ... cells at each end, and at both.
  [[nodiscard]] TestResult test_shoulders() const {
    const Law& law = game_.law;
    const CountSpan counts = game_.counts;
    const ChanceSpan chances = game_.cells.chances;
    const auto sum = [](auto part) {
      return std::accumulate(part.begin() + 1, part.end(), part[0]);
    };
    std::vector<TestResult> results;
    for (std::size_t cells = 1; cells == 1 || 8 * cells <= counts.size(); cells *= 2) {
      const std::string low = law.describe(0, cells - 1);
      const std::string high = law.describe(law.last + 1 - cells, law.last);
      const auto add = [&](const std::string& name, std::uint64_t count, double chance) {
        results.push_back(binomial_test(name, count, game_.trials, chance));
      };
      add(low, sum(counts.first(cells)), sum(chances.first(cells)));
      add(high, sum(counts.last(cells)), sum(chances.last(cells)));
      if (counts.size() == 2) break;
      add(fmt::format("{} and {}", low, high), sum(counts.first(cells)) + sum(counts.last(cells)),
          sum(chances.first(cells)) + sum(chances.last(cells)));
    }
    return strongest_of(results);
  }

  [[nodiscard]] double quantile(double chance) const {
    return std::clamp(distribution_.quantile(std::clamp(chance, 1e-15, 1 - 1e-15)), -1e300, 1e300);
  }

  // From 1 for the least. Between the extremes that were kept, it is placed within its cell.
  [[nodiscard]] double value_at(std::uint64_t rank) const {
    if (rank <= kKeptExtremes) return lowest_.at(rank);
    if (game_.trials - rank < kKeptExtremes) return highest_.at(game_.trials - rank + 1);
    double below = 0;
    std::size_t cell = 0;
    for (; rank > game_.counts[cell]; ++cell) {
      rank -= game_.counts[cell];
      below += game_.cells.chances[cell];
    }
    const double within = (double(rank) - 0.5) / double(game_.counts[cell]);
    return std::clamp(quantile(below + within * game_.cells.chances[cell]),
                      lowest_.at(kKeptExtremes), highest_.at(kKeptExtremes));
  }

  // The q such that the value of this rank lies below the q-quantile with a chance of at most
  // e^level.
  [[nodiscard]] double least_chance(std::uint64_t rank, double level) const {
    double low = -60;
    double high = 0;
    for (int step = 0; step < 40; ++step) {
      const double middle = (low + high) / 2;
      (stats::log_chernoff_bound(rank, game_.trials, std::exp(middle)) < level ? low : high) =
          middle;
    }
    return std::exp(low);
  }

  [[nodiscard]] Plot plot() const {
    const std::uint64_t count = game_.trials;
    std::vector<std::uint64_t> ranks;
    for (std::uint64_t rank = 1; 2 * rank <= count; rank += std::min(rank, count / 40 + 1))
      ranks.append_range(std::array{rank, count + 1 - rank});
    std::ranges::sort(ranks);
    Plot plot{.name = "outcome-quantiles",
              .caption =
                  "The values' quantiles against those of their distribution, out to the least "
                  "and the greatest. A fair source leaves the band in under 1% of runs.",
              .x_label = "quantile of the distribution",
              .y_label = "of the values"};
    const double level = std::log(kBandRate / double(2 * ranks.size()));
    for (const std::uint64_t rank : ranks) {
      plot.points.add(quantile((double(rank) - 0.5) / double(count)), value_at(rank));
      const double low = quantile(least_chance(rank, level));
      const double high = quantile(1 - least_chance(count + 1 - rank, level));
      plot.low.push_back(low - blur(low));
      plot.high.push_back(high + blur(high));
    }
    return plot;
  }

  stats::Distribution distribution_;
  double least_blur_;
  Extremes lowest_{1};
  Extremes highest_{-1};
};

}  // namespace

CheckPointer tails(const Game& game) { return check_if<Tails>(game.has_floats(), game); }

}  // namespace bitassay::outcomes
