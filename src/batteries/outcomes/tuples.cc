#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "batteries/outcomes/check.h"

namespace bitassay::outcomes {
namespace {

// Tuples that do not overlap are independent, so each way to cut the values has a table of its own.
template <int kLength>
class Tuples final : public Check {
 public:
  explicit Tuples(const Game& game) : Check(game), classes_(game.symbols.merged(kSide)) {
    for (std::size_t symbol = 0; symbol < classes_.of_finer.size(); ++symbol)
      class_of_[symbol] = std::uint8_t(classes_.of_finer[symbol]);
    for (auto& table : tables_) table.resize(kCells);
  }

  void add(const Piece& piece) override {
    const std::uint8_t* symbols = piece.symbols;
    std::array<std::uint64_t*, kLength> tables{};
    for (int phase = 0; phase < kLength; ++phase) tables[phase] = tables_[phase].data();
    const auto class_at = [&](std::ptrdiff_t i) -> std::size_t {
      return kSide == kMostSymbols ? symbols[i] : class_of_[symbols[i]];
    };
    std::size_t tuple = class_at(-2) * kSide + class_at(-1);
    const auto take = [&](std::ptrdiff_t i) {
      return tuple = (tuple * kSide + class_at(i)) % kCells;
    };
    const std::ptrdiff_t size = std::ssize(piece.cells);
    std::ptrdiff_t i = 0;
    for (; i < std::min<std::ptrdiff_t>(kLength, size); ++i) {
      const std::size_t cell = take(i);
      if (!piece.is_first || i + 1 == kLength) ++tables[(i + 1) % kLength][cell];
    }
    for (; i + kLength <= size; i += kLength) {
      for (int step = 0; step < kLength; ++step) ++tables[(step + 1) % kLength][take(i + step)];
    }
    for (; i < size; ++i) ++tables[(i + 1) % kLength][take(i)];
  }

  void judge(Sheet& sheet) override {
    const Classes fine = classes_.merged(kSide);
    const std::vector<double> fine_chances = chances_of(fine);
    const std::uint64_t hands = game_.trials / kLength;
    const auto side = std::size_t(std::pow(double(hands) / 5, 1.0 / kLength));
    const Classes coarse = classes_.merged(std::max<std::size_t>(side, 2));
    const std::vector<double> coarse_chances = chances_of(coarse);
    for (int phase = 0; phase < kLength; ++phase) {
      const auto extreme_in = [&](const Classes& classes, CountSpan counts, ChanceSpan chances) {
        return extreme_count_test(counts, chances, std::reduce(counts.begin(), counts.end()),
                                  [&](std::size_t cell) { return name_of(cell, classes); });
      };
      sheet.add(fmt::format("each, from value {}", phase + 1),
                extreme_in(fine, counts_of(fine, phase), fine_chances));
      const std::vector<std::uint64_t> counts = counts_of(coarse, phase);
      auto pearson = pearson_tests(counts, coarse_chances);
      if (!pearson) continue;
      pearson->uneven.symptom =
          "values depend on those before: " + extreme_in(coarse, counts, coarse_chances).symptom;
      sheet.add(fmt::format("all, from value {}", phase + 1), pearson->uneven);
    }
  }

 private:
  static constexpr std::size_t kCells = 4096;
  static constexpr std::size_t kSide = kLength == 2 ? 64 : 16;

  static std::vector<double> chances_of(const Classes& classes) {
    std::vector<double> chances{1};
    for (int place = 0; place < kLength; ++place) {
      for (const double before : std::exchange(chances, {})) {
        for (const double chance : classes.chances) chances.push_back(before * chance);
      }
    }
    return chances;
  }

  [[nodiscard]] std::vector<std::uint64_t> counts_of(const Classes& classes, int phase) const {
    const std::size_t side = classes.size();
    std::vector<std::uint64_t> counts(side * side * (kLength == 3 ? side : 1));
    for (std::size_t cell = 0; cell < kCells; ++cell) {
      if (tables_[phase][cell] == 0) continue;
      std::size_t index = 0;
      for (std::size_t unit = kCells / kSide; unit > 0; unit /= kSide)
        index = index * side + classes.of_finer[cell / unit % kSide];
      counts[index] += tables_[phase][cell];
    }
    return counts;
  }

  [[nodiscard]] std::string name_of(std::size_t cell, const Classes& classes) const {
    std::string name;
    for (int place = 0; place < kLength; ++place, cell /= classes.size())
      name.insert(0, classes.name(cell % classes.size(), game_.law) + (place > 0 ? ", then " : ""));
    return name;
  }

  Classes classes_;
  std::array<std::uint8_t, kMostSymbols> class_of_{};
  std::array<std::vector<std::uint64_t>, kLength> tables_;
};

}  // namespace

CheckPointer pairs(const Game& game) { return check_if<Tuples<2>>(!game.has_draws(), game); }
CheckPointer triples(const Game& game) { return check_if<Tuples<3>>(!game.has_draws(), game); }

}  // namespace bitassay::outcomes
