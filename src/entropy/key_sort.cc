#include "entropy/key_sort.h"

#include <algorithm>
#include <bit>
#include <deque>

#include "core/bits/words.h"
#include "core/kernels/repeats.h"

namespace bitassay::entropy {
namespace {

// Suffixes in a row that agree in their first `depth` bits.
struct Tie {
  std::uint32_t first;
  std::uint32_t count;
  std::uint32_t depth;
};

}  // namespace

// A key has the next bits of a suffix in its high bits and the suffix's length in its low bits, so
// of two that tie the shorter comes first.
bool sort_by_keys(BitView bits, std::span<std::uint64_t> starts) {
  const std::uint64_t n = bits.size();
  const int length_bits = int(std::bit_width(n));
  const std::uint64_t length_mask = low_bits(length_bits);
  for (std::uint64_t& entry : starts) entry = n - entry;

  std::deque<Tie> ties{{0, std::uint32_t(starts.size()), 0}};
  // It gives up once the ties have cost as much as the first pass.
  for (std::int64_t budget = std::ssize(starts); !ties.empty();) {
    std::span<std::uint64_t> keys = starts.subspan(ties.back().first, ties.back().count);
    const std::uint32_t depth = ties.back().depth;
    ties.pop_back();
    while (!keys.empty() && (keys.front() & length_mask) <= depth) keys = keys.subspan(1);
    for (std::uint64_t& key : keys) {
      const std::uint64_t length = key & length_mask;
      key = (bits.word_at(n - length + depth) & ~length_mask) | length;
    }
    if (keys.size() < 16) {
      std::ranges::sort(keys);
    } else {
      bitassay::kernels::sort(keys);
    }
    for (std::size_t first = 0, end = 1; first < keys.size(); first = end++) {
      while (end < keys.size() && (keys[end] ^ keys[first]) <= length_mask) ++end;
      if (end - first == 1) continue;
      budget -= std::int64_t(end - first);
      if (budget < 0) return false;
      ties.push_back({std::uint32_t(&keys[first] - starts.data()), std::uint32_t(end - first),
                      depth + 64 - length_bits});
    }
  }
  for (std::uint64_t& entry : starts) entry = n - (entry & length_mask);
  return true;
}

}  // namespace bitassay::entropy
