#include "batteries/common/stretch_sums.h"

#include <gtest/gtest.h>

#include <random>

namespace bitassay::testing {
namespace {

TEST(StretchSums, BlocksCountedApartGiveWhatOnePassGives) {
  constexpr std::size_t kCellsInBlock = 16;
  std::mt19937 engine(1);
  std::vector<std::uint64_t> scratch;
  for (std::size_t size = 0; size < 200; ++size) {
    std::vector<std::uint8_t> cells(size);
    for (std::uint8_t& cell : cells) cell = engine() % 3;  // So that ties are common.
    StretchSums whole;
    whole.add<std::uint8_t>(cells, scratch);
    StretchSums joined;
    for (std::size_t first = 0; first < size; first += kCellsInBlock) {
      StretchSums block;
      block.add<std::uint8_t>(
          std::span(cells).subspan(first, std::min(kCellsInBlock, size - first)), scratch);
      joined.append(block);
    }
    EXPECT_EQ(joined.total, whole.total);
    EXPECT_TRUE(joined.scales == whole.scales) << size;
  }
}

}  // namespace
}  // namespace bitassay::testing
