#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "batteries/outcomes/check.h"

namespace bitassay::outcomes {
namespace {

// How often each value came in each position of a draw.
class ValuesByPosition final : public Check {
 public:
  explicit ValuesByPosition(const Game& game)
      : Check(game),
        size_(game.law.draws),
        classes_(game.cells.merged((1 << 18) / size_)),
        table_(size_ * classes_.size()) {}

  void add(const Piece& piece) override {
    const std::uint32_t* class_of = classes_.of_finer.data();
    const std::size_t width = classes_.size();
    const std::size_t size = size_;
    for (auto draws = piece.cells; !draws.empty(); draws = draws.subspan(size)) {
      std::uint64_t* row = table_.data();
      for (std::size_t i = 0; i < size; ++i, row += width) ++row[class_of[draws[i]]];
    }
  }

  void judge(Sheet& sheet) override {
    const std::size_t width = classes_.size();
    std::vector<double> chances;
    for (std::size_t position = 0; position < size_; ++position)
      chances.append_range(classes_.chances);
    const TestResult each =
        extreme_count_test(table_, chances, game_.trials, [&](std::size_t cell) {
          return fmt::format("{} in position {}", classes_.name(cell % width, game_.law),
                             cell / width + 1);
        });
    sheet.add("each", each);
    if (game_.trials >= 40) {
      TestResult all = test_table(classes_.merged(game_.trials / 15));
      all.symptom = "values favour positions: " + each.symptom;
      sheet.add("all", all);
    }
    sheet.plots.push_back(plot());
  }

 private:
  [[nodiscard]] CountSpan row(std::size_t position) const {
    return CountSpan(table_).subspan(position * classes_.size(), classes_.size());
  }

  // Drawing without replacement makes Pearson's statistic N / (N - 1) times a chi-square. The
  // p-value is doubled, to cover the error of that approximation in the tail.
  [[nodiscard]] TestResult test_table(const Classes& groups) const {
    std::vector<std::vector<std::uint64_t>> rows;
    std::vector<double> means(groups.size());
    for (std::size_t position = 0; position < size_; ++position) {
      rows.push_back(groups.add_up(row(position)));
      for (std::size_t i = 0; i < groups.size(); ++i)
        means[i] += double(rows.back()[i]) / double(size_);
    }
    double sum = 0;
    for (const auto& counts : rows) {
      for (std::size_t i = 0; i < groups.size(); ++i)
        sum += std::pow(double(counts[i]) - means[i], 2) / groups.chances[i];
    }
    const auto range = double(game_.cells.size());
    return bonferroni(2, chi_square_test(sum / double(game_.trials) * (range - 1) / range,
                                         double((size_ - 1) * (groups.size() - 1))));
  }

  [[nodiscard]] Plot plot() const {
    const Law& law = game_.law;
    Plot plot{.name = "outcome-positions",
              .caption =
                  "How often each value came in each position, in standard deviations from "
                  "chance. A fair source gives a pale, even speckle.",
              .x_label = "value",
              .y_label = "position",
              .names = {law.name_of(0), law.name_of(law.last), "1", std::to_string(size_)}};
    const Classes shown = classes_.merged(kMostSymbols);
    const std::size_t lines = std::min(size_, kMostSymbols);
    const auto range = double(game_.cells.size());
    for (std::size_t line = 0; line < lines; ++line) {
      const std::size_t first = line * size_ / lines;
      const std::size_t end = (line + 1) * size_ / lines;
      std::vector<double> counts(shown.size());
      for (std::size_t position = first; position < end; ++position)
        std::ranges::transform(counts, shown.add_up(row(position)), counts.begin(), std::plus());
      const auto positions = double(end - first);
      std::vector<int>& tenths = plot.grid.emplace_back();
      for (std::size_t i = 0; i < shown.size(); ++i) {
        const double expected = double(game_.trials) * positions * shown.chances[i];
        const double variance =
            expected * (1 - shown.chances[i]) * (range - positions) / (range - 1);
        tenths.push_back(
            int(std::clamp(10 * (counts[i] - expected) / std::sqrt(variance), -999.0, 999.0)));
      }
    }
    return plot;
  }

  std::size_t size_;
  Classes classes_;
  std::vector<std::uint64_t> table_;
};

}  // namespace

CheckPointer positions(const Game& game) {
  return check_if<ValuesByPosition>(game.has_draws() && !game.law.is_sorted, game);
}

}  // namespace bitassay::outcomes
