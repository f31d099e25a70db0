#include "kernels/rank.h"

#include <algorithm>

#include "kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rank.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bitassay::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Gaussian elimination without branches, one matrix a lane.
RankCounts count_ranks(BitView bits) {
  constexpr std::size_t kMaxLanes = 16;
  const hn::CappedTag<std::uint32_t, kMaxLanes> d;
  const std::size_t lanes = hn::Lanes(d);
  const std::uint64_t matrices = bits.size() / kMatrixBits;
  alignas(64) std::array<std::array<std::uint32_t, kMaxLanes>, kMatrixSide> rows{};
  alignas(64) std::array<std::uint32_t, kMaxLanes> ranks{};
  RankCounts counts{};

  for (std::uint64_t first = 0; first < matrices; first += lanes) {
    const std::size_t used = std::min<std::uint64_t>(lanes, matrices - first);
    for (std::size_t lane = 0; lane < used; ++lane) {
      for (std::size_t pair = 0; pair < kMatrixSide / 2; ++pair) {
        const std::uint64_t word = bits.word((first + lane) * (kMatrixBits / 64) + pair);
        rows[2 * pair][lane] = std::uint32_t(word >> 32);
        rows[2 * pair + 1][lane] = std::uint32_t(word);
      }
    }
    auto rank = hn::Set(d, kMatrixSide);
    for (int i = 0; i < kMatrixSide; ++i) {
      const auto row = hn::Load(d, rows[i].data());
      const auto pivot = hn::And(row, hn::Sub(hn::Zero(d), row));
      rank = hn::Add(rank, hn::VecFromMask(d, hn::Eq(row, hn::Zero(d))));
      for (int j = i + 1; j < kMatrixSide; ++j) {
        const auto other = hn::Load(d, rows[j].data());
        const auto clear = hn::Eq(hn::And(other, pivot), hn::Zero(d));
        hn::Store(hn::Xor(other, hn::IfThenZeroElse(clear, row)), d, rows[j].data());
      }
    }
    hn::Store(rank, d, ranks.data());
    for (std::size_t lane = 0; lane < used; ++lane) ++counts[ranks[lane]];
  }
  return counts;
}

}  // namespace bitassay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitassay::kernels {

HWY_EXPORT(count_ranks);

RankCounts count_ranks(BitView bits) { return BITASSAY_DISPATCH(count_ranks)(bits); }

}  // namespace bitassay::kernels
#endif
