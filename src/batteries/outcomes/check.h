#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "batteries/outcomes/classes.h"
#include "batteries/outcomes/multinomial.h"
#include "bitassay/result.h"

namespace bitassay::outcomes {

inline constexpr std::size_t kMostSymbols = 64;
inline constexpr std::size_t kLookbehind = 8;
// The chance that a fair source leaves a plot's band anywhere.
inline constexpr double kBandRate = 0.01;

// What all the tests share: the stated distribution, and how often each outcome has come.
struct Game {
  explicit Game(const Law& stated);

  [[nodiscard]] bool has_draws() const { return law.draws > 1; }
  [[nodiscard]] bool is_shuffle() const { return has_draws() && law.draws == cells.size(); }
  [[nodiscard]] bool has_floats() const { return !law.distribution.empty(); }

  const Law& law;
  int shift;        // An outcome's cell is outcome >> shift. 0 unless outcomes are too many.
  Classes cells;    // What is counted.
  Classes symbols;  // The cells, merged into at most kMostSymbols for the tests of order.
  bool is_even;     // The cells are equally likely.
  std::vector<std::uint64_t> counts;  // Of the cells.
  std::uint64_t trials = 0;           // Values, or draws.
};

// The next values. Tests cut them into groups of a fixed size, or hands. All but the last piece
// hold a whole number of every test's hands, or of draws. No draw here repeats a value.
struct Piece {
  std::span<const std::uint32_t> cells;
  std::span<const double> floats;
  // Not for draws. Up to kLookbehind may be read on either side, and those before the first are 0.
  const std::uint8_t* symbols = nullptr;
  bool is_first = false;
};

// What one test found. With no rows, it had too few values.
struct Sheet {
  void add(std::string label, TestResult result) {
    rows.emplace_back(std::move(label), std::move(result));
  }

  std::vector<std::pair<std::string, TestResult>> rows;
  std::vector<Plot> plots;
};

// One test. Each sees the pieces in order, while the others do so on other threads.
class Check {
 public:
  explicit Check(const Game& game) : game_(game) {}
  virtual ~Check() = default;

  virtual void add(const Piece& /*piece*/) {}
  virtual void judge(Sheet& sheet) = 0;

 protected:
  const Game& game_;
};

using CheckPointer = std::unique_ptr<Check>;

// Each gives null if its test does not apply to these values.
CheckPointer counts(const Game& game);
CheckPointer fit(const Game& game);
CheckPointer tails(const Game& game);
CheckPointer pairs(const Game& game);
CheckPointer triples(const Game& game);
CheckPointer correlation(const Game& game);
CheckPointer runs(const Game& game);
CheckPointer gaps(const Game& game);
CheckPointer poker(const Game& game);
CheckPointer coupons(const Game& game);
CheckPointer positions(const Game& game);
CheckPointer together(const Game& game);
CheckPointer overlap(const Game& game);
CheckPointer duplicates(const Game& game);
CheckPointer fixed_points(const Game& game);
CheckPointer cycles(const Game& game);
CheckPointer rising_sequences(const Game& game);

template <class Kind, class... More>
CheckPointer check_if(bool applies, const Game& game, const More&... more) {
  return applies ? std::make_unique<Kind>(game, more...) : nullptr;
}

// The chance of each number of marked things among those drawn without replacement.
std::vector<double> hypergeometric(std::size_t things, std::size_t marked, std::size_t drawn);

}  // namespace bitassay::outcomes
