#include <algorithm>
#include <bit>
#include <numeric>

#include "core/bits/words.h"
#include "rns_model.h"

namespace bitassay::generators {
namespace {

// Ties keep the order of the draws.
template <class Less>
RnsTable table_in_order(std::uint64_t domain, Less less) {
  RnsTable order(domain);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, less);
  RnsTable table(domain);
  for (std::uint32_t place = 0; place < domain; ++place)
    table[order[place]] = mix_place(place, domain);
  return table;
}

}  // namespace

ml::Points rns_features(std::span<const std::uint64_t> integers,
                        std::span<const std::uint64_t> moduli) {
  ml::Points points{1 + moduli.size()};
  for (const std::uint64_t x : integers) {
    points.values.push_back(double(x));
    for (const std::uint64_t modulus : moduli) points.values.push_back(double(x % modulus));
  }
  ml::scale_min_max(points);
  return points;
}

ml::Points domain_features(std::span<const std::uint64_t> moduli, std::uint64_t domain) {
  std::vector<std::uint64_t> integers(domain);
  std::iota(integers.begin(), integers.end(), 1);
  return rns_features(integers, moduli);
}

RnsTable tabulate(std::span<const double> chances) {
  return table_in_order(chances.size(),
                        [&](std::uint32_t a, std::uint32_t b) { return chances[a] < chances[b]; });
}

RnsTable tabulate_residues(std::span<const std::uint64_t> moduli, std::uint64_t domain) {
  const ml::Points points = domain_features(moduli, domain);
  return table_in_order(domain, [&](std::uint32_t a, std::uint32_t b) {
    return std::ranges::lexicographical_compare(points[a].subspan(1), points[b].subspan(1));
  });
}

// Cycle walking: each step permutes the integers below the next power of two, and repeating it
// until the result is in the domain permutes the domain.
std::uint32_t mix_place(std::uint32_t place, std::uint64_t domain) {
  const int width = int(std::bit_width(domain - 1));
  do {
    for (const std::uint32_t odd : {0x9E3779B1U, 0x7F4A7C15U, 0xF39CC061U}) {
      place = (place * odd + 1) & low_bits(width);
      place ^= place >> (width / 2);
    }
  } while (place >= domain);
  return place;
}

}  // namespace bitassay::generators
