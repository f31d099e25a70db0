#include <array>

#include "batteries/outcomes/check.h"

namespace bitassay::outcomes {
namespace {

constexpr std::size_t kPokerHand = 5;
constexpr std::size_t kMostEqualPairs = 10;

// The kind of a hand of five follows from how many of its ten pairs are equal.
class PokerHands final : public Check {
 public:
  using Check::Check;

  void add(const Piece& piece) override {
    const std::size_t size = piece.cells.size();
    // Doing it for every start vectorises, and is quicker than for each fifth.
    equal_.resize(size);
    std::uint8_t* __restrict equal = equal_.data();
    const std::uint8_t* symbols = piece.symbols;
    for (std::size_t i = 0; i < size; ++i) {
      const std::uint8_t* hand = symbols + i;
      const auto same = [&](int a, int b) { return std::uint8_t(hand[a] == hand[b]); };
      equal[i] = std::uint8_t(same(0, 1) + same(0, 2) + same(0, 3) + same(0, 4) + same(1, 2) +
                              same(1, 3) + same(1, 4) + same(2, 3) + same(2, 4) + same(3, 4));
    }
    for (std::size_t i = 0; i + kPokerHand <= size; i += kPokerHand) ++counts_[equal[i]];
  }

  void judge(Sheet& sheet) override {
    static constexpr std::array<const char*, kMostEqualPairs + 1> kKinds{
        "no pair", "one pair", "two pairs", "three of a kind", "a full house", "", "four of a kind",
        "",        "",         "",          "five of a kind"};
    const Kinds chances = chances_of_kinds();
    const TestResult each =
        extreme_count_test(counts_, chances, game_.trials / kPokerHand,
                           [](std::size_t i) { return std::string("hands with ") + kKinds[i]; });
    sheet.add("each", each);
    if (auto pearson = pearson_tests(counts_, chances)) {
      pearson->uneven.symptom = each.symptom;
      sheet.add("all", pearson->uneven);
    }
  }

 private:
  using Kinds = std::array<double, kMostEqualPairs + 1>;

  // Sums the multinomial distribution one symbol at a time. sums[c][p] is for c cards with p equal
  // pairs, and starts from 5! = 120.
  [[nodiscard]] Kinds chances_of_kinds() const {
    std::array<Kinds, kPokerHand + 1> sums{{{120}}};
    for (const double chance : game_.symbols.chances) {
      for (std::size_t cards = kPokerHand; cards > 0; --cards) {
        double weight = 1;
        for (std::size_t alike = 1; alike <= cards; ++alike) {
          weight *= chance / double(alike);
          const std::size_t added = alike * (alike - 1) / 2;
          for (std::size_t pairs = added; pairs <= kMostEqualPairs; ++pairs)
            sums[cards][pairs] += weight * sums[cards - alike][pairs - added];
        }
      }
    }
    return sums[kPokerHand];
  }

  std::vector<std::uint8_t> equal_;
  std::array<std::uint64_t, kMostEqualPairs + 1> counts_{};
};

}  // namespace

CheckPointer poker(const Game& game) { return check_if<PokerHands>(!game.has_draws(), game); }

}  // namespace bitassay::outcomes
