#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "core/bits/bit_writer.h"

namespace bitassay::laws {

// Each outcome narrows an interval by its chance. The bits are those of the point on which the
// intervals close in, which is uniform if the outcomes follow those chances.
class ArithmeticCoder {
 public:
  // An outcome that should never come still gets a sliver, so that it can be coded.
  explicit ArithmeticCoder(std::span<const double> chances) : starts_{0} {
    constexpr std::uint64_t kSliver = 1 << 10;
    const double room = 0x1p64 - 0x1p16 - double(kSliver * chances.size());
    long double sum = 0;
    long double total = 0;
    for (const double chance : chances) total += chance;
    for (const double chance : chances) {
      sum += chance;
      starts_.push_back(std::uint64_t(double(sum / total) * room) + kSliver * starts_.size());
    }
  }

  // With no outcomes, it ends the stream.
  void put(std::span<const std::uint64_t> outcomes, BitWriter& writer) {
    for (const std::uint64_t outcome : outcomes) {
      const std::uint64_t start = part_of_width(starts_[outcome]);
      width_ = part_of_width(starts_[outcome + 1]) - start;
      low_ += start;
      for (; width_ >> 56 == 0; width_ <<= 8) shift(writer);
    }
    has_begun_ |= !outcomes.empty();
    // The last outcomes may not have completed a byte, so one final bit is written for them.
    if (outcomes.empty() && has_begun_) writer.put(held_ >> 7 & 1, 1);
  }

 private:
  [[nodiscard]] std::uint64_t part_of_width(std::uint64_t fraction) const {
    return std::uint64_t(__uint128_t{width_} * fraction >> 64);
  }

  // A byte is held back, with any 0xFF after it, while a carry could still reach it. Only a faulty
  // source gives 16 of those in a row, and waiting for it could hold up the run for ever.
  void shift(BitWriter& writer) {
    const auto top = std::uint64_t(low_ >> 56);
    if (top != 0xFF || held_count_ == 0 || held_count_ > 16) {
      for (; held_count_ > 0; --held_count_, held_ = 0xFF)
        writer.put((held_ + (top >> 8)) & 0xFF, 8);
      held_ = top & 0xFF;
    }
    ++held_count_;
    low_ = std::uint64_t(low_) << 8;
  }

  std::vector<std::uint64_t> starts_;  // In units of 2^-64.
  __uint128_t low_ = 0;
  std::uint64_t width_ = ~std::uint64_t{0};
  std::uint64_t held_ = 0;
  int held_count_ = 0;
  bool has_begun_ = false;
};

}  // namespace bitassay::laws
