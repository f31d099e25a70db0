#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <cmath>
#include <numeric>
#include <random>
#include <utility>

#include "batteries/outcomes/check.h"

// What a draw has in common with earlier ones.
namespace bitassay::outcomes {
namespace {

// Whatever the draw before was, the overlap has the same distribution, so the overlaps are
// independent.
class Overlap final : public Check {
 public:
  explicit Overlap(const Game& game)
      : Check(game), counts_(game.law.draws + 1), latest_draw_(game.cells.size()) {}

  void add(const Piece& piece) override {
    const std::size_t size = game_.law.draws;
    std::uint64_t* latest = latest_draw_.data();
    for (auto draws = piece.cells; !draws.empty(); draws = draws.subspan(size)) {
      const std::uint64_t before = draws_++;
      std::size_t shared = 0;
      for (const std::uint32_t value : draws.first(size))
        shared += std::size_t(std::exchange(latest[value], before + 1) == before);
      if (before > 0) ++counts_[shared];
    }
  }

  void judge(Sheet& sheet) override {
    const std::size_t size = game_.law.draws;
    sheet.add("", histogram_test({counts_, hypergeometric(game_.cells.size(), size, size), "draws",
                                  "values of the draw before"}));
  }

 private:
  std::vector<std::uint64_t> counts_;
  std::vector<std::uint64_t> latest_draw_;  // The last draw to hold each value, from 1.
  std::uint64_t draws_ = 0;
};

// Whole draws that come again, as they do when a shuffle has too short a seed.
class Duplicates final : public Check {
 public:
  explicit Duplicates(const Game& game) : Check(game), factors_(game.law.draws) {
    std::ranges::generate(factors_, std::mt19937_64());
  }

  void add(const Piece& piece) override {
    const std::size_t size = game_.law.draws;
    for (auto draws = piece.cells; !draws.empty() && hashes_.size() < kMostDraws;
         draws = draws.subspan(size)) {
      hashes_.push_back(
          std::inner_product(factors_.begin(), factors_.end(), draws.begin(), std::uint64_t{0}));
    }
  }

  void judge(Sheet& sheet) override {
    const Law& law = game_.law;
    const std::size_t range = game_.cells.size();
    const std::size_t choices = law.is_sorted ? std::min(law.draws, range - law.draws) : law.draws;
    double possible = 1;
    for (std::size_t i = 0; i < choices && possible < 1e30; ++i)
      possible *= double(range - i) / (law.is_sorted ? double(i + 1) : 1);
    // Two hashes can also be equal by chance.
    possible = possible < 1e12 ? std::round(possible) : 1 / (1 / possible + 0x1p-60);
    boost::sort::spreadsort::integer_sort(hashes_.begin(), hashes_.end());
    const std::size_t again = std::ranges::unique(hashes_).size();
    sheet.add("", collision_test(again, hashes_.size(), possible, "draws"));
  }

 private:
  static constexpr std::size_t kMostDraws = 1 << 18;

  std::vector<std::uint64_t> factors_;  // Of a linear hash.
  std::vector<std::uint64_t> hashes_;
};

}  // namespace

std::vector<double> hypergeometric(std::size_t things, std::size_t marked, std::size_t drawn) {
  std::vector<double> chances(drawn + 1);
  chances[0] = 1;
  for (std::size_t turn = 0; turn < drawn; ++turn) {
    for (std::size_t hits = std::min(turn, marked) + 1; hits-- > 0;) {
      const double hit = std::min(1.0, double(marked - hits) / double(things - turn));
      chances[hits + 1] += chances[hits] * hit;
      chances[hits] *= 1 - hit;
    }
  }
  return chances;
}

CheckPointer overlap(const Game& game) {
  return check_if<Overlap>(game.has_draws() && !game.is_shuffle(), game);
}

CheckPointer duplicates(const Game& game) { return check_if<Duplicates>(game.has_draws(), game); }

}  // namespace bitassay::outcomes
