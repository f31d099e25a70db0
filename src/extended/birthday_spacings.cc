#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "bitassay/settings.h"
#include "bits/words.h"
#include "extended/battery.h"
#include "extended/checks.h"
#include "extended/layout.h"
#include "kernels/repeats.h"

// Marsaglia's test, in the form of L'Ecuyer and Simard (2001): n points among k cells leave
// spacings of which a Poisson number repeat, with mean n^3 / 4k. A lattice repeats far more.
namespace bitassay::extended {
namespace {

constexpr std::uint64_t kFewPoints = 1 << 12;
constexpr std::uint64_t kMostRounds = 32;

struct Birthdays {
  int dimensions;
  int width;  // The bits taken from each word.
  bool high;
  std::uint64_t points;
  std::uint64_t stride = 1;

  [[nodiscard]] std::uint64_t words_per_round() const { return points * dimensions * stride; }
};

Observation observe_spacings(BitView bits, const Layout& layout, const Birthdays& plan) {
  const std::uint64_t rounds =
      plan.points > kFewPoints
          ? 1
          : std::min(kMostRounds, layout.words_in(bits.size()) / plan.words_per_round());
  const int shift = plan.high ? layout.width - plan.width : 0;
  const std::uint64_t mask = low_bits(plan.width);
  std::vector<std::uint64_t> points(plan.points);
  std::uint64_t repeats = 0;
  for (std::uint64_t round = 0, next = 0; round < rounds; ++round) {
    for (std::uint64_t& point : points) {
      std::uint64_t cell = 0;
      for (int i = 0; i < plan.dimensions; ++i, next += plan.stride) {
        cell = cell << (plan.width % 64) | (layout.word(bits, next) >> shift & mask);
      }
      point = cell;
    }
    kernels::sort(points);
    std::adjacent_difference(points.begin(), points.end(), points.begin());
    repeats += kernels::count_repeats(points);
  }
  const double mean =
      std::ldexp(std::pow(double(plan.points), 3), -plan.dimensions * plan.width - 2);
  return observe_count(repeats, double(rounds) * mean, "repeated spacings");
}

void add_spacings(Checks& checks, const Layout& layout, Birthdays plan) {
  if (plan.width > layout.width) return;
  for (const bool high : {false, true}) {
    plan.high = high;
    const bool whole = plan.width == layout.width;
    if (whole && high) break;
    const char* side = high ? "high " : "low ";
    std::string label = fmt::format("2^{} points of {} x {} {}bits", std::countr_zero(plan.points),
                                    plan.dimensions, plan.width, whole ? "" : side);
    if (plan.stride > 1) label += fmt::format(", one word in {}", plan.stride);
    checks.add(layout.label(label), plan.words_per_round() * layout.width,
               {"the spacings between points are wrong",
                "points made of the words lie on a lattice, as a congruential generator's do",
                "the spacings between points repeat too seldom"},
               [=](BitView bits) { return observe_spacings(bits, layout, plan); });
  }
}

void add_all_spacings(Checks& checks) {
  for (const Layout& layout : layouts_for(checks.shape.word_bits)) {
    for (int dimensions = 1; dimensions <= 8; ++dimensions) {
      add_spacings(checks, layout, {dimensions, int(divide_up(32, dimensions)), false, kFewPoints});
      add_spacings(checks, layout, {dimensions, int(divide_up(56, dimensions)), false, 1 << 20});
    }
    // Enough points to show the lattice of any 64-bit modulus.
    if (layout.width == 32 || layout.width == 64) {
      add_spacings(checks, layout, {64 / layout.width, layout.width, false, 1 << 23});
    }
    // With a power-of-two modulus, skipping words takes away the state's lowest bits.
    const std::uint64_t widest = std::bit_floor(layout.words_in(kDefaultSpan) / (8 * kFewPoints));
    for (const std::uint64_t stride : {std::uint64_t{8}, std::uint64_t{128}, widest}) {
      add_spacings(checks, layout, {8, 4, false, kFewPoints, stride});
    }
  }
}

}  // namespace

TestKind birthday_spacings() {
  return test_of("BirthdaySpacings", "repeated spacings between points in 1 to 8 dimensions",
                 add_all_spacings);
}

}  // namespace bitassay::extended
