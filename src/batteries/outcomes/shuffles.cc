#include <algorithm>
#include <utility>

#include "batteries/outcomes/check.h"

namespace bitassay::outcomes {
namespace {

using Permutation = std::span<const std::uint32_t>;

// A statistic of a permutation, and its distribution. `scratch` is twice as long as the
// permutation.
struct PermutationStatistic {
  const char* unit;
  std::size_t (*of)(Permutation, std::uint32_t* scratch);
  std::vector<double> (*chances)(std::size_t size);
};

std::size_t count_fixed_points(Permutation cards, std::uint32_t* /*scratch*/) {
  std::uint32_t count = 0;
  for (std::uint32_t i = 0; i < cards.size(); ++i) count += std::uint32_t(cards[i] == i);
  return count;
}

std::vector<double> rencontres(std::size_t size) {
  std::vector<double> inverse_factorials{1};
  std::vector<double> derangements{1};
  for (std::size_t i = 1; i <= size; ++i) {
    inverse_factorials.push_back(inverse_factorials.back() / double(i));
    derangements.push_back(derangements.back() + (i % 2 == 0 ? 1 : -1) * inverse_factorials[i]);
  }
  for (std::size_t i = 0; i <= size; ++i) inverse_factorials[i] *= derangements[size - i];
  return inverse_factorials;
}

// Takes each card out of its cycle in turn, and counts those that were the last of theirs. Unlike a
// walk round the cycles, this has no branch.
std::size_t count_cycles(Permutation cards, std::uint32_t* scratch) {
  const auto size = std::uint32_t(cards.size());
  std::uint32_t* next = scratch;
  std::uint32_t* previous = scratch + size;
  for (std::uint32_t i = 0; i < size; ++i) previous[next[i] = cards[i]] = i;
  std::size_t count = 0;
  for (std::uint32_t i = 0; i < size; ++i) {
    const std::uint32_t after = next[i];
    const std::uint32_t before = previous[i];
    count += std::size_t(after == i);
    next[before] = after;
    previous[after] = before;
  }
  return count;
}

// Card n adds one to the count in `adding(n, count)` of the n places where it can go.
template <class Adding>
std::vector<double> by_insertion(std::size_t size, Adding adding) {
  std::vector<double> chances(size + 1);
  chances[1] = 1;
  for (std::size_t cards = 2; cards <= size; ++cards) {
    for (std::size_t count = cards - 1; count > 0; --count) {
      if (chances[count] < 1e-290) continue;  // Subnormal numbers are slow.
      const double added = chances[count] * double(adding(cards, count)) / double(cards);
      chances[count + 1] += added;
      chances[count] -= added;
    }
  }
  return chances;
}

std::vector<double> stirling(std::size_t size) {
  return by_insertion(size, [](std::size_t, std::size_t) { return 1; });
}

std::vector<double> eulerian(std::size_t size) {
  return by_insertion(size, [](std::size_t cards, std::size_t count) { return cards - count; });
}

std::size_t count_ascending_runs(Permutation cards, std::uint32_t* /*scratch*/) {
  std::uint32_t count = 1;
  for (std::size_t i = 1; i < cards.size(); ++i) count += std::uint32_t(cards[i] < cards[i - 1]);
  return count;
}

// A riffle at most doubles them (Bayer and Diaconis).
std::size_t count_rising_sequences(Permutation cards, std::uint32_t* places) {
  for (std::uint32_t i = 0; i < cards.size(); ++i) places[cards[i]] = i;
  return count_ascending_runs({places, cards.size()}, nullptr);
}

// A deck may be shuffled from the order in which it was left. So a statistic can also be taken of
// the permutation from one shuffle to the next. For fair shuffles, those are uniform and
// independent too.
class ShuffleStatistics final : public Check {
 public:
  struct Line {
    const char* label;
    PermutationStatistic statistic;
    bool is_relative = false;
    std::vector<std::uint64_t> counts = {};
  };

  ShuffleStatistics(const Game& game, std::vector<Line> lines)
      : Check(game),
        size_(game.law.draws),
        lines_(std::move(lines)),
        places_(size_),
        relative_(size_),
        scratch_(2 * size_) {
    for (Line& line : lines_) line.counts.resize(size_ + 1);
  }

  void add(const Piece& piece) override {
    const auto size = std::uint32_t(size_);
    const bool needs_relative = std::ranges::any_of(lines_, &Line::is_relative);
    for (auto draws = piece.cells; !draws.empty(); draws = draws.subspan(size)) {
      const Permutation cards = draws.first(size);
      for (std::uint32_t i = 0; needs_relative && i < size; ++i)
        relative_[i] = std::exchange(places_[cards[i]], i);
      for (Line& line : lines_) {
        if (line.is_relative && !has_begun_) continue;
        ++line.counts[line.statistic.of(line.is_relative ? relative_ : cards, scratch_.data())];
      }
      has_begun_ = true;
    }
  }

  void judge(Sheet& sheet) override {
    for (const Line& line : lines_) {
      const std::string unit =
          std::string(line.statistic.unit) + (line.is_relative ? " from the shuffle before" : "");
      sheet.add(line.label,
                histogram_test({line.counts, line.statistic.chances(size_), "shuffles", unit}));
    }
  }

 private:
  std::size_t size_;
  std::vector<Line> lines_;
  std::vector<std::uint32_t> places_;  // Of each card in the shuffle before.
  std::vector<std::uint32_t> relative_;
  std::vector<std::uint32_t> scratch_;
  bool has_begun_ = false;
};

CheckPointer of_shuffles(const Game& game, const std::vector<ShuffleStatistics::Line>& lines) {
  return check_if<ShuffleStatistics>(game.is_shuffle(), game, lines);
}

}  // namespace

CheckPointer fixed_points(const Game& game) {
  const PermutationStatistic statistic{"fixed points", count_fixed_points, rencontres};
  return of_shuffles(game, {{"from sorted", statistic}, {"from the last", statistic, true}});
}

CheckPointer cycles(const Game& game) {
  return of_shuffles(game, {{"", {"cycles", count_cycles, stirling}}});
}

CheckPointer rising_sequences(const Game& game) {
  const PermutationStatistic rising{"rising sequences", count_rising_sequences, eulerian};
  const PermutationStatistic runs{"ascending runs", count_ascending_runs, eulerian};
  return of_shuffles(game, {{"from sorted", rising},
                            {"from the last", rising, true},
                            {"runs, from sorted", runs},
                            {"runs, from the last", runs, true}});
}

}  // namespace bitassay::outcomes
