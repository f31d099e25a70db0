#include <fmt/format.h>

#include <bit>
#include <boost/random/mersenne_twister.hpp>
#include <boost/random/uniform_int_distribution.hpp>
#include <cmath>
#include <set>
#include <utility>

#include "batteries/diagnostics/diagnostics.h"
#include "core/stats/distributions.h"

namespace bitassay::diagnostics {
namespace {

constexpr int kSeedBits = 32;
constexpr std::uint64_t kMostFlips = 2'000;
constexpr std::uint64_t kFewestFlips = 100;

template <class T>
std::uint64_t bits_changed(const std::vector<T>& a, const std::vector<T>& b) {
  std::uint64_t changed = 0;
  for (std::size_t i = 0; i < a.size(); ++i) changed += std::popcount(T(a[i] ^ b[i]));
  return changed;
}

struct Shares {
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(double share) {
    ++count;
    sum += share;
    squares += share * share;
  }
  [[nodiscard]] double mean() const { return sum / count; }
  [[nodiscard]] double variance() const { return squares / count - mean() * mean(); }
};

}  // namespace

Diagnostic seed_avalanche(const BitsFromSeed& bits_from, std::uint64_t seed) {
  const std::vector<std::uint8_t> own = bits_from(seed);
  Diagnostic found{.ideal = 0.5};
  Shares shares;
  double least = 1;
  for (int bit = 0; bit < kSeedBits; ++bit) {
    const std::vector<std::uint8_t> other = bits_from(seed ^ std::uint64_t{1} << bit);
    if (other.empty() || own.empty()) continue;
    const std::uint64_t changed = bits_changed(own, other);
    least = std::min(least, stats::fair_coin_p_value(changed, 8 * own.size()));
    found.plot.add(bit, double(changed) / double(8 * own.size()));
    shares.add(found.plot.y.back());
  }
  if (shares.count == 0) return {.detail = "needs a generator that takes other seeds"};
  found.value = shares.mean();
  found.p_value = stats::bonferroni(shares.count, least);
  found.detail = fmt::format("{:.2f}% of bits change", 100 * found.value);
  return found;
}

// Inputs one bit apart should give outputs as unlike as those of unrelated inputs, which is half
// of the bits only if the outputs fill them.
Diagnostic input_avalanche(const Mapping& mapping, int width) {
  const std::uint64_t flips = std::min(kMostFlips, mapping.last_input / 4);
  if (flips < kFewestFlips) return {.detail = "needs more than 400 possible inputs"};
  boost::random::mt19937 engine;
  const boost::random::uniform_int_distribution<std::uint64_t> draw(0, mapping.last_input);
  const auto share_changed = [&](const std::vector<std::uint64_t>& a,
                                 const std::vector<std::uint64_t>& b) {
    return double(bits_changed(a, b)) / double(a.size() * width);
  };
  std::vector<Shares> by_bit(std::bit_width(mapping.last_input));
  Shares near;
  Shares unrelated;
  std::set<std::uint64_t> used;  // The greater input of each pair.
  // Just above a power of two, few inputs have the top bit. Once they are used, bit 0 has its
  // turns.
  const std::uint64_t top_bit = std::bit_floor(mapping.last_input);
  std::uint64_t unused_with_top_bit = mapping.last_input - top_bit + 1;
  std::vector<std::uint64_t> previous = mapping.apply(draw(engine));
  while (near.count < double(flips)) {
    const std::uint64_t input = draw(engine);
    std::size_t bit = std::size_t(near.count) % by_bit.size();
    if (bit + 1 == by_bit.size() && unused_with_top_bit == 0) bit = 0;
    const std::uint64_t neighbour = input ^ std::uint64_t{1} << bit;
    if (neighbour > mapping.last_input || !used.insert(std::max(input, neighbour)).second) continue;
    if (std::max(input, neighbour) >= top_bit) --unused_with_top_bit;
    const std::vector<std::uint64_t> output = mapping.apply(input);
    const double share = share_changed(output, mapping.apply(neighbour));
    near.add(share);
    by_bit[bit].add(share);
    unrelated.add(share_changed(std::exchange(previous, mapping.apply(draw(engine))), output));
  }
  Diagnostic found{.value = near.mean(), .ideal = unrelated.mean()};
  for (std::size_t bit = 0; bit < by_bit.size(); ++bit) {
    if (by_bit[bit].count > 0) found.plot.add(double(bit), by_bit[bit].mean());
  }
  const double error = std::sqrt((near.variance() + unrelated.variance()) / double(flips));
  found.p_value = error > 0 ? stats::normal_p_value((found.value - found.ideal) / error) : 0;
  found.detail = fmt::format("{:.2f}% of bits change; unrelated inputs {:.2f}%", 100 * found.value,
                             100 * found.ideal);
  return found;
}

}  // namespace bitassay::diagnostics
