#pragma once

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
struct WindowScale {
  std::uint64_t halves = 0;
  std::uint64_t last_half = 0;
  std::uint64_t most = 0;
  std::uint64_t fewest = UINT64_MAX;
  std::uint64_t most_at = 0;
  std::uint64_t fewest_at = 0;

  // Takes the counts of the next half-stretches, and replaces them with the sums of their pairs,
  // which are the half-stretches of the next scale.
  void add(std::vector<std::uint64_t>& counts) {
    WindowScale now = *this;
    std::size_t made = 0;
    for (const std::uint64_t half : counts) {
      const std::uint64_t sum = now.last_half + half;
      if ((sum > now.most || sum < now.fewest) && now.halves > 0) [[unlikely]] {
        if (sum > now.most) std::tie(now.most, now.most_at) = std::pair(sum, now.halves - 1);
        if (sum < now.fewest) std::tie(now.fewest, now.fewest_at) = std::pair(sum, now.halves - 1);
      }
      counts[made] = sum;
      made += now.halves++ % 2;
      now.last_half = half;
    }
    counts.resize(made);
    *this = now;
  }
};

struct WindowSums {
  template <class Cell>
  void add(std::span<const Cell> cells, std::vector<std::uint64_t>& scratch) {
    total += std::accumulate(cells.begin(), cells.end(), 0U);
    scratch.assign(cells.begin(), cells.end());
    for (std::size_t level = 0; !scratch.empty(); ++level) {
      if (level == scales.size()) scales.emplace_back();
      scales[level].add(scratch);
    }
  }

  std::vector<WindowScale> scales;
  std::uint64_t total = 0;
};

}  // namespace bitassay
