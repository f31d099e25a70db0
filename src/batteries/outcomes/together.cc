#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "batteries/outcomes/check.h"

namespace bitassay::outcomes {
namespace {

constexpr std::size_t kWidestPairTable = 512;
constexpr std::size_t kLargestDrawForPairs = 40;

// Pairs of values that share a draw, that follow one another in it, or that are neighbours.
class Together final : public Check {
 public:
  explicit Together(const Game& game)
      : Check(game), size_(game.law.draws), range_(game.cells.size()) {
    if (!game.is_shuffle()) {
      neighbours_.resize(size_ + 1);
      is_drawn_.resize(range_ + 1);
    }
    if (range_ > kWidestPairTable) return;
    if (!game.law.is_sorted) in_turn_.resize(range_ * range_);
    if (size_ + 2 <= range_ && size_ <= kLargestDrawForPairs) shared_.resize(range_ * range_);
  }

  void add(const Piece& piece) override {
    const std::size_t size = size_;
    const std::size_t range = range_;
    for (auto draws = piece.cells; !neighbours_.empty() && !draws.empty();
         draws = draws.subspan(size))
      count_neighbours(draws.first(size));
    // The inner loop is over draws, since a loop within one draw is too short to be quick.
    const auto count_pairs = [&](std::size_t first, std::size_t second, std::uint64_t* table) {
      const std::uint32_t* cells = piece.cells.data();
      for (std::size_t start = 0, end = piece.cells.size(); start < end; start += size)
        ++table[cells[start + first] * range + cells[start + second]];
    };
    for (std::size_t second = 1; second < size; ++second) {
      if (!in_turn_.empty()) count_pairs(second - 1, second, in_turn_.data());
      const std::size_t others = shared_.empty() ? 0 : second - std::size_t(!in_turn_.empty());
      for (std::size_t first = 0; first < others; ++first)
        count_pairs(first, second, shared_.data());
    }
  }

  void judge(Sheet& sheet) override {
    if (!shared_.empty()) judge_shared(sheet);
    if (!in_turn_.empty()) {
      std::vector chances(in_turn_.size(), double(size_ - 1) / double(range_ * (range_ - 1)));
      for (std::size_t i = 0; i < range_; ++i) chances[i * range_ + i] = 0;
      sheet.add("in turn",
                extreme_count_test(in_turn_, chances, game_.trials, namer("followed by")));
    }
    if (neighbours_.empty()) return;
    sheet.add("neighbours", histogram_test({neighbours_, hypergeometric(range_, size_ - 1, size_),
                                            "draws", "pairs of consecutive values"}));
  }

 private:
  void count_neighbours(std::span<const std::uint32_t> draw) {
    std::uint8_t* is_drawn = is_drawn_.data();
    std::size_t count = 0;
    for (const std::uint32_t value : draw) is_drawn[value] = 1;
    for (const std::uint32_t value : draw) count += is_drawn[value + 1];
    for (const std::uint32_t value : draw) is_drawn[value] = 0;
    ++neighbours_[count];
  }

  [[nodiscard]] Namer namer(const char* joint) const {
    return [this, joint](std::size_t cell) {
      return fmt::format("{} {} {}", game_.cells.name(cell / range_, game_.law), joint,
                         game_.law.name_of(cell % range_));
    };
  }

  // The chance that a draw holds so many given values.
  [[nodiscard]] double chance_of_all(std::size_t values) const {
    double chance = 1;
    for (std::size_t i = 0; i < values; ++i)
      chance *= (double(size_) - double(i)) / double(range_ - i);
    return chance;
  }

  void judge_shared(Sheet& sheet) const {
    std::vector<std::uint64_t> counts(shared_.size());
    std::vector<double> chances(shared_.size());
    std::vector<double> sums(range_);
    const double chance = chance_of_all(2);
    for (std::size_t a = 0; a < range_; ++a) {
      for (std::size_t b = a + 1; b < range_; ++b) {
        const std::size_t cell = a * range_ + b;
        counts[cell] = shared_[cell] + shared_[b * range_ + a];
        if (!in_turn_.empty()) counts[cell] += in_turn_[cell] + in_turn_[b * range_ + a];
        chances[cell] = chance;
        sums[a] += double(counts[cell]);
        sums[b] += double(counts[cell]);
      }
    }
    const TestResult each = extreme_count_test(counts, chances, game_.trials, namer("with"));
    sheet.add("each", each);

    // After the single values' counts are regressed out, the pairs' counts have N (N - 3) / 2
    // degrees of freedom, all of one variance. The p-value is doubled, to cover the error of the
    // chi-square approximation in the tail.
    const double variance =
        double(game_.trials) * (chance - 2 * chance_of_all(3) + chance_of_all(4));
    if (variance < 10) return;
    const auto range = double(range_);
    const double level =
        std::accumulate(sums.begin(), sums.end(), 0.0) / ((range - 1) * (range - 2));
    double squares = 0;
    for (std::size_t a = 0; a < range_; ++a) {
      for (std::size_t b = a + 1; b < range_; ++b)
        squares +=
            std::pow(double(counts[a * range_ + b]) - (sums[a] + sums[b]) / (range - 2) + level, 2);
    }
    TestResult all = bonferroni(2, chi_square_test(squares / variance, range * (range - 3) / 2));
    all.symptom = "values attract or avoid one another: " + each.symptom;
    sheet.add("all", all);
  }

  std::size_t size_;
  std::size_t range_;
  std::vector<std::uint64_t> shared_;   // Each pair that in_turn_ lacks, in one of its two cells.
  std::vector<std::uint64_t> in_turn_;  // By the first, and then the second.
  std::vector<std::uint64_t> neighbours_;
  std::vector<std::uint8_t> is_drawn_;
};

}  // namespace

CheckPointer together(const Game& game) {
  const bool is_long_shuffle = game.is_shuffle() && game.cells.size() > kWidestPairTable;
  return check_if<Together>(game.has_draws() && !is_long_shuffle, game);
}

}  // namespace bitassay::outcomes
