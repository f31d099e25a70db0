#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

// Given a count of hits for each cell of the input, finds the stretches of 2, 4, 8 and so on cells
// with the most and the fewest hits. Each stretch overlaps the next by half.
namespace bitassay {

// The stretches of one length with the most and the fewest hits. Places are counted in halves.
struct StretchScale {
  std::uint64_t halves = 0;
  std::uint64_t first_half = 0;
  std::uint64_t last_half = 0;
  std::uint64_t most = 0;
  std::uint64_t fewest = UINT64_MAX;
  std::uint64_t most_at = 0;
  std::uint64_t fewest_at = 0;
  bool operator==(const StretchScale&) const = default;

  // Takes the counts of the next half-stretches, and replaces them with the sums of their pairs,
  // which are the half-stretches of the next scale.
  void add(std::vector<std::uint64_t>& counts) {
    if (halves == 0 && !counts.empty()) first_half = counts.front();
    StretchScale now = *this;
    std::size_t made = 0;
    for (const std::uint64_t half : counts) {
      const std::uint64_t sum = now.last_half + half;
      if ((sum > now.most || sum < now.fewest) && now.halves > 0) [[unlikely]]
        now.consider(sum, now.halves - 1);
      counts[made] = sum;
      made += now.halves++ % 2;
      now.last_half = half;
    }
    counts.resize(made);
    *this = now;
  }

  // Takes in the halves that follow, of which `next` has counted two or more.
  void append(const StretchScale& next) {
    if (halves == 0) first_half = next.first_half;
    if (halves > 0) consider(last_half + next.first_half, halves - 1);
    if (next.most > most) std::tie(most, most_at) = std::pair(next.most, halves + next.most_at);
    if (next.fewest < fewest)
      std::tie(fewest, fewest_at) = std::pair(next.fewest, halves + next.fewest_at);
    halves += next.halves;
    last_half = next.last_half;
  }

  void consider(std::uint64_t sum, std::uint64_t place) {
    if (sum > most) std::tie(most, most_at) = std::pair(sum, place);
    if (sum < fewest) std::tie(fewest, fewest_at) = std::pair(sum, place);
  }
};

struct StretchSums {
  template <class Cell>
  void add(std::span<const Cell> cells, std::vector<std::uint64_t>& scratch) {
    total += std::accumulate(cells.begin(), cells.end(), 0U);
    scratch.assign(cells.begin(), cells.end());
    add_from(0, scratch);
  }

  // As add() for a block that was counted apart. All earlier blocks must have had one length, a
  // power of two, and this one may be shorter.
  void append(const StretchSums& block) {
    total += block.total;
    if (block.scales.empty()) return;
    const std::size_t top = block.scales.size() - 1;  // It has a single half.
    scales.resize(std::max(scales.size(), top));
    for (std::size_t level = 0; level < top; ++level) scales[level].append(block.scales[level]);
    std::vector halves{block.scales[top].first_half};
    add_from(top, halves);
  }

  void add_from(std::size_t level, std::vector<std::uint64_t>& halves) {
    for (; !halves.empty(); ++level) {
      if (level == scales.size()) scales.emplace_back();
      scales[level].add(halves);
    }
  }

  std::vector<StretchScale> scales;
  std::uint64_t total = 0;
};

}  // namespace bitassay
