#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>

#include "batteries/outcomes/check.h"

namespace bitassay::outcomes {
namespace {

constexpr std::size_t kRunsHand = 16;
using RunCounts = std::array<std::uint64_t, kRunsHand>;
using RunChances = std::array<double, kRunsHand>;

// The distribution of how often a mark changes along a hand. `mark(before, symbol)` is 0 or 1, and
// the first `unmarked` symbols have none.
template <class Mark>
RunChances chances_of_changes(ChanceSpan chances, std::size_t unmarked, Mark mark) {
  using State = std::array<RunChances, 2>;  // By the latest mark, and the changes so far.
  std::vector<State> states(chances.size());
  for (std::size_t symbol = 0; symbol < chances.size(); ++symbol)
    states[symbol][mark(symbol, symbol)][0] = chances[symbol];
  for (std::size_t place = 1; place < kRunsHand; ++place) {
    std::vector<State> next(chances.size());
    for (std::size_t symbol = 0; symbol < chances.size(); ++symbol) {
      for (std::size_t state = 0; state < 2 * chances.size(); ++state) {
        const std::size_t now = mark(state / 2, symbol);
        const auto change = std::size_t(place > unmarked && now != state % 2);
        for (std::size_t changes = 0; changes < place; ++changes)
          next[symbol][now][changes + change] +=
              states[state / 2][state % 2][changes] * chances[symbol];
      }
    }
    states = std::move(next);
  }
  RunChances law{};
  for (const State& state : states) {
    for (std::size_t changes = 0; changes < kRunsHand; ++changes)
      law[changes] += state[0][changes] + state[1][changes];
  }
  return law;
}

class RunsOfValues final : public Check {
 public:
  explicit RunsOfValues(const Game& game)
      : Check(game),
        middle_(std::uint8_t(std::ranges::count(game.symbols.merged(2).of_finer, 0U))) {}

  void add(const Piece& piece) override {
    const std::size_t size = piece.cells.size();
    flags_.resize(size);
    std::uint8_t* flags = flags_.data();
    const std::uint8_t* symbols = piece.symbols;
    const std::uint8_t middle = middle_;
    for (std::size_t i = 0; i < size; ++i)
      flags[i] = std::uint8_t((symbols[i] >= middle) != (symbols[i + 1] >= middle));
    count_flags(1, halves_);
    for (std::size_t i = 0; i < size; ++i)
      flags[i] = std::uint8_t((symbols[i] < symbols[i + 1]) != (symbols[i + 1] < symbols[i + 2]));
    count_flags(2, turns_);

    const std::uint32_t* cells = piece.cells.data();
    std::uint32_t all = 0;
    std::uint32_t odd = 0;
    for (std::uint32_t i = 1; i < size; ++i) {
      const auto is_repeat = std::uint32_t(cells[std::size_t{i} - 1] == cells[i]);
      all += is_repeat;
      odd += is_repeat & i;
    }
    repeats_[0] += odd;
    repeats_[1] += all - odd + std::uint32_t(!piece.is_first && cells[0] == latest_);
    latest_ = piece.cells.back();
  }

  void judge(Sheet& sheet) override {
    const RunChances halves = chances_of_changes(
        game_.symbols.chances, 0,
        [&](std::size_t, std::size_t symbol) { return std::size_t(symbol >= middle_); });
    const RunChances turns = chances_of_changes(
        game_.symbols.chances, 1,
        [](std::size_t before, std::size_t symbol) { return std::size_t(before < symbol); });
    sheet.add("high and low",
              histogram_test({halves_, halves, "hands of 16", "runs high and low", 1}));
    sheet.add("up and down", histogram_test({turns_, turns, "hands of 16", "runs up and down", 1}));
    sheet.add("repeats", test_repeats());
  }

 private:
  // The last `spare` flags of a hand reach past its end.
  void count_flags(std::size_t spare, RunCounts& counts) const {
    constexpr std::uint64_t kOnes = 0x0101'0101'0101'0101;
    const std::uint8_t* flags = flags_.data();
    for (std::size_t hands = flags_.size() / kRunsHand; hands > 0; --hands, flags += kRunsHand) {
      std::array<std::uint64_t, 2> words{};
      std::memcpy(words.data(), flags, kRunsHand);
      ++counts[((words[0] + words[1]) * kOnes >> 56) - flags[15] - (spare - 1) * flags[14]];
    }
  }

  // Overlapping pairs repeat independently only if the outcomes are equally likely.
  [[nodiscard]] TestResult test_repeats() const {
    const ChanceSpan chances = game_.cells.chances;
    const double chance = std::inner_product(chances.begin(), chances.end(), chances.begin(), 0.0);
    const std::string name = game_.shift == 0 && !game_.has_floats()
                                 ? "the same outcome twice in a row"
                                 : "nearly the same value twice in a row";
    const std::uint64_t count = game_.trials;
    if (game_.is_even) return binomial_test(name, repeats_[0] + repeats_[1], count - 1, chance);
    return strongest_of(std::array{binomial_test(name, repeats_[0], count / 2, chance),
                                   binomial_test(name, repeats_[1], (count - 1) / 2, chance)});
  }

  std::uint8_t middle_;  // The first symbol that is high.
  std::vector<std::uint8_t> flags_;
  RunCounts halves_{};
  RunCounts turns_{};
  std::array<std::uint64_t, 2> repeats_{};
  std::uint32_t latest_ = 0;
};

}  // namespace

CheckPointer runs(const Game& game) { return check_if<RunsOfValues>(!game.has_draws(), game); }

}  // namespace bitassay::outcomes
