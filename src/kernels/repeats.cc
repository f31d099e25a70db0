#include "kernels/repeats.h"

#include <hwy/contrib/sort/vqsort.h>

#include "kernels/dispatch.h"

namespace bitassay::kernels {

void sort(std::span<std::uint64_t> values) {
  apply_simd_environment();
  thread_local const hwy::Sorter kSorter;
  kSorter(values.data(), values.size(), hwy::SortAscending());
}

std::uint64_t count_repeats(std::span<std::uint64_t> values) {
  sort(values);
  std::uint64_t repeats = 0;
  for (std::size_t i = 1; i < values.size(); ++i)
    repeats += std::uint64_t(values[i] == values[i - 1]);
  return repeats;
}

}  // namespace bitassay::kernels
