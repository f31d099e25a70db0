#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/kernels/short_fft.h"

namespace bitassay::health {

// The power at each frequency, added over segments of cells (Bartlett's method). A perfect source
// has a power of 1 in each segment.
struct Periodogram {
  static constexpr std::size_t kSegment = 4096;
  // Powers are stored as whole numbers of 1 / kUnit, so that their sums are exact.
  static constexpr double kUnit = 1024;

  // The end of an input may give shorter segments. Those are dropped, unless they are all there is.
  void merge(const Periodogram& other);
  [[nodiscard]] std::size_t segment() const { return 2 * powers.size(); }
  [[nodiscard]] double mean_power(std::size_t bin) const {
    return double(powers[bin]) / kUnit / double(segments);
  }

  std::uint64_t segments = 0;
  std::vector<std::uint64_t> powers;
};

class PeriodogramMaker {
 public:
  // From the ones in cells of `cell_bits`. A segment is kSegment cells or the largest power of two
  // that fits, and what is left over is dropped. Too few cells give an empty one.
  Periodogram operator()(std::span<const double> ones, std::uint64_t cell_bits);

 private:
  kernels::ShortFft transform_;
  std::vector<std::complex<double>> points_;
};

}  // namespace bitassay::health
