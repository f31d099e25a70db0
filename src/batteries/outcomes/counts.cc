#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "batteries/outcomes/check.h"
#include "core/stats/distributions.h"

namespace bitassay::outcomes {
namespace {

class OutcomeCounts final : public Check {
 public:
  using Check::Check;

  void judge(Sheet& sheet) override {
    const Classes& cells = game_.cells;
    const TestResult each = extreme_of(cells, game_.counts);
    sheet.add("each", each);
    if (auto pearson = pearson_of(cells, game_.counts)) {
      pearson->uneven.symptom = "the counts are uneven: " + each.symptom;
      sheet.add("all", pearson->uneven);
      sheet.add("too even", pearson->too_even);
    }
    if (cells.size() > 2 * kMostSymbols) sheet.add("in groups", test_groups());
    if (!game_.has_draws() && game_.is_even && cells.size() > 8 &&
        game_.trials < 10 * cells.size()) {
      const std::size_t distinct = cells.size() - std::ranges::count(game_.counts, 0U);
      const bool are_outcomes = game_.shift == 0 && !game_.has_floats();
      sheet.add("distinct",
                collision_test(game_.trials - distinct, game_.trials, double(cells.size()),
                               are_outcomes ? "values" : "cells"));
    }
    if (!game_.has_floats()) sheet.plots.push_back(plot());
  }

 private:
  // A draw holds a value at most once, so its count is binomial over the draws.
  [[nodiscard]] TestResult extreme_of(const Classes& classes, CountSpan counts) const {
    const auto name = [&](std::size_t i) { return classes.name(i, game_.law); };
    if (!game_.has_draws()) return extreme_count_test(counts, classes.chances, game_.trials, name);
    const std::vector chances(counts.size(), double(game_.law.draws) / double(counts.size()));
    return extreme_count_test(counts, chances, game_.trials, name);
  }

  // Where a draw takes most of the values, it counts those that are left out, as they are the rare
  // events.
  [[nodiscard]] std::optional<PearsonResults> pearson_of(const Classes& classes,
                                                         CountSpan counts) const {
    if (!game_.has_draws()) return pearson_tests(counts, classes.chances);
    const auto range = double(game_.cells.size());
    const auto size = double(game_.law.draws);
    if (2 * size <= range)
      return pearson_tests(counts, classes.chances, (range - size) / (range - 1));
    std::vector<std::uint64_t> left;
    for (std::size_t i = 0; i < counts.size(); ++i)
      left.push_back(game_.trials * std::llround(classes.chances[i] * range) - counts[i]);
    return pearson_tests(left, classes.chances, size / (range - 1));
  }

  [[nodiscard]] TestResult test_groups() const {
    const Classes& groups = game_.symbols;
    const std::vector<std::uint64_t> counts = groups.add_up(game_.counts);
    std::vector<TestResult> results;
    if (!game_.has_draws()) results.push_back(extreme_of(groups, counts));
    if (auto pearson = pearson_of(groups, counts)) {
      pearson->uneven.symptom =
          "the counts are uneven" + (results.empty() ? "" : ": " + results[0].symptom);
      results.push_back(pearson->uneven);
    }
    return results.empty() ? TestResult{.counts = "too few draws"} : strongest_of(results);
  }

  [[nodiscard]] Plot plot() const {
    const Law& law = game_.law;
    const Classes shown = game_.cells.merged(2 * kMostSymbols);
    const bool are_merged = shown.size() < game_.cells.size();
    Plot plot{.name = "outcome-counts",
              .caption =
                  "How often each outcome came, or each group of neighbours if they are "
                  "many. A fair source leaves the band in under 1% of runs.",
              .x_label = law.labels.empty() ? "outcome" : "place in the list of outcomes",
              .y_label = "count / expected"};
    // Chernoff's bound holds for draws too, and is closer if the trials are whole draws.
    const std::uint64_t per_trial = are_merged ? 1 : law.draws;
    const std::uint64_t trials = game_.trials * law.draws / per_trial;
    const double level = std::log(kBandRate / double(2 * shown.size()));
    const std::vector<std::uint64_t> counts = shown.add_up(game_.counts);
    for (std::size_t i = 0; i < shown.size(); ++i) {
      const double chance = shown.chances[i] * double(per_trial);
      if (chance <= 0) continue;
      const double expected = chance * double(trials);
      const bool is_named = !law.labels.empty() && law.labels.size() <= 40;
      const double first = law.labels.empty() ? double(law.first) : 1;
      plot.points.add(is_named ? double(plot.names.size()) : first + double(shown.starts[i]),
                      double(counts[i]) / expected);
      plot.low.push_back(double(trials + 1 - rare_count(trials, 1 - chance, level)) / expected);
      plot.high.push_back(double(rare_count(trials, chance, level) - 1) / expected);
      if (is_named) plot.names.push_back(law.labels[i]);
    }
    return plot;
  }
};

// Kolmogorov and Smirnov's test, which adds up a small bias over neighbouring outcomes.
class Fit final : public Check {
 public:
  using Check::Check;

  void judge(Sheet& sheet) override {
    const Classes& cells = game_.cells;
    const auto total = double(game_.trials * game_.law.draws);
    std::uint64_t count = 0;
    double chance = 0;
    struct {
      double distance = -1;
      std::size_t cell = 0;
      double share = 0;
      double chance = 0;
    } widest;
    for (std::size_t i = 0; i + 1 < cells.size(); ++i) {
      count += game_.counts[i];
      chance += cells.chances[i];
      const double share = double(count) / total;
      if (const double distance = std::abs(share - chance); distance > widest.distance)
        widest = {distance, i, share, chance};
    }
    const auto range = double(cells.size());
    const double effective_size = total * (range - 1) / (range - double(game_.law.draws));
    const double p = stats::kolmogorov_smirnov_p_value(
        widest.distance, effective_size, game_.is_even && !game_.has_draws() ? range : HUGE_VAL);
    const std::string below = game_.law.describe(0, cells.starts[widest.cell + 1] - 1);
    sheet.add(
        "", {p > 0 ? std::log(p) : -2 * effective_size * widest.distance * widest.distance,
             fmt::format("the share of {} is {:.5g}%, and should be {:.5g}%", below,
                         100 * widest.share, 100 * widest.chance),
             fmt::format("Kolmogorov-Smirnov distance {:.3g}", widest.distance), widest.distance});
  }
};

}  // namespace

CheckPointer counts(const Game& game) { return check_if<OutcomeCounts>(!game.is_shuffle(), game); }

CheckPointer fit(const Game& game) {
  return check_if<Fit>(!game.is_shuffle() && game.cells.size() > 8, game);
}

}  // namespace bitassay::outcomes
