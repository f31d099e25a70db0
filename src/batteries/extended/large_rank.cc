#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "batteries/extended/probe.h"
#include "core/base/text.h"
#include "core/kernels/rank.h"
#include "core/stats/class_probabilities.h"

namespace bitassay::extended {
namespace {

// The matrices are filled with the view's bytes in turn, and the lowest rank is judged.
Observation observe_ranks(Bytes head, const View& view, int side) {
  const std::vector<std::uint8_t> sliced =
      view.is_slice() ? view.slice(head, 0) : std::vector<std::uint8_t>();
  const Bytes bytes = view.is_slice() ? sliced : head;
  std::vector<std::uint64_t> matrix(std::size_t(side) * side / 64);
  const std::size_t matrices = bytes.size() / (8 * matrix.size());
  int lowest = side;
  for (std::size_t i = 0; i < matrices; ++i) {
    std::memcpy(matrix.data(), &bytes[8 * matrix.size() * i], 8 * matrix.size());
    lowest = std::min(lowest, kernels::large_rank(matrix, side));
  }
  double tail = 0;
  for (int rank = std::max(0, lowest - 8); rank <= lowest; ++rank)
    tail += stats::rank_probability(side, rank);
  return {among(double(matrices), std::log(tail)), view.label(fmt::format("side {}", side)),
          "bits far apart depend linearly on one another, as in a linear generator or a weakly "
          "hashed counter",
          fmt::format("lowest rank {} of {}, in {} {}", with_commas(lowest), with_commas(side),
                      matrices, matrices == 1 ? "matrix" : "matrices")};
}

void add_ranks(Probes& probes, const View& view, int side, std::uint64_t matrices,
               std::uint64_t due) {
  const auto bits_for = [&](std::uint64_t count) {
    const std::uint64_t bits = count * side * side;
    return view.is_slice() ? view.layout.bits_for(bits / view.field.bits) : bits;
  };
  probes.searches.push_back({bits_for(1), bits_for(matrices), view.layout.delay(due),
                             [=](Bytes head) { return observe_ranks(head, view, side); }});
}

}  // namespace

void add_large_ranks(Probes& probes) {
  add_ranks(probes, {}, 256, 32, 0);
  add_ranks(probes, {}, 512, 8, kMebibyte);
  add_ranks(probes, {}, 1'024, 4, 4 * kMebibyte);
  add_ranks(probes, {}, 2'048, 1, 16 * kMebibyte);
  add_ranks(probes, {}, 4'096, 1, 256 * kMebibyte);
  for (const View& view : probes.slices()) {
    const bool is_low_byte = view.field.bits == 8 && !view.field.is_high;
    add_ranks(probes, view, 256, 4, 4 * kMebibyte);
    add_ranks(probes, view, 1'024, 1, (is_low_byte ? 16 : 1'280) * kMebibyte);
    // In plain bytes, the high byte of one order is the low byte of the other.
    if (view.field.bits == 8 && view.layout.width >= 24 &&
        (is_low_byte || !view.layout.name.empty()))
      add_ranks(probes, view, 4'096, 1, (is_low_byte ? 2'560 : 3'584) * kMebibyte);
  }
}

}  // namespace bitassay::extended
