#include "core/kernels/power_spectrum.h"

#include <cmath>
#include <functional>

#include "core/kernels/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/power_spectrum.cc"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/kernels/two_pass_fft-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bitassay::kernels::HWY_NAMESPACE {

// Takes a census of the bands of a transform, with a part for each thread.
template <class T>
class Sorter {
 public:
  Sorter(const TwoPassFft<T>& fft, double low, double high)
      : fft_(fft),
        low_(T(std::pow(std::max(low, 0.0), 2))),
        high_(T(high * high)),
        parts_(fft.workers()) {}

  // lanes_at(column) says which lanes count, and bin_of() turns a bin of the transform into ours.
  template <class LanesAt, class BinOf>
  HWY_NOINLINE void add(std::size_t band, const T* points, std::size_t worker, std::size_t columns,
                        const LanesAt& lanes_at, const BinOf& bin_of) {
    const typename P::D d;
    const auto low = hn::Set(d, low_);
    const auto high = hn::Set(d, high_);
    Census& part = parts_[worker];
    std::uint64_t below = 0;
    auto peak = hn::Zero(d);
    for (std::size_t column = 0; column < columns; ++column) {
      const auto power = P::load(points, fft_.place(column)).power();
      peak = hn::Max(peak, power);
      const auto counts = lanes_at(column);
      const auto is_below = hn::And(counts, hn::Lt(power, low));
      const auto is_within = hn::AndNot(is_below, hn::And(counts, hn::Lt(power, high)));
      below += hn::CountTrue(d, is_below);
      if (HWY_LIKELY(hn::AllFalse(d, is_within))) continue;
      HWY_ALIGN T listed[P::kLanes];
      hn::Store(hn::IfThenElse(is_within, power, hn::Set(d, -1)), d, listed);
      for (std::size_t lane = 0; lane < P::kLanes; ++lane) {
        const std::uint64_t bin = band * P::kLanes + lane + fft_.grid.rows * column;
        if (listed[lane] >= 0)
          part.within.push_back({bin_of(bin), std::sqrt(double(listed[lane]))});
      }
    }
    part.below += below;
    part.peak = std::max(part.peak, std::sqrt(double(hn::GetLane(hn::MaxOfLanes(d, peak)))));
  }

  [[nodiscard]] Census total() const {
    Census census;
    for (const Census& part : parts_) {
      census.below += part.below;
      census.within.append_range(part.within);
      census.peak = std::max(census.peak, part.peak);
    }
    return census;
  }

 private:
  using P = Point<T>;

  const TwoPassFft<T>& fft_;
  T low_, high_;  // As powers.
  std::vector<Census> parts_;
};

// For a length that makes a grid.
template <class T>
class GridSpectrum final : public PowerSpectrum {
 public:
  explicit GridSpectrum(std::uint64_t n) : fft_(grid_for(n), true) {}

  Census take_census(BitView bits, double low, double high) override {
    const std::uint64_t n = bits.size();
    const std::size_t rows = fft_.grid.rows;
    const std::size_t columns = fft_.grid.columns;
    const auto fold = [n](std::uint64_t bin) { return std::min(bin, n - bin); };
    // Bins k and n - k are equal. Only the first and the middle row hold both of such a pair.
    const auto counts = [&](std::size_t row, std::size_t column) {
      const std::uint64_t bin = row + rows * column;
      return 2 * row <= rows && (row == 0 || 2 * row == rows ? bin : fold(bin)) < n / 2;
    };
    Sorter<T> sorter(fft_, low, high);
    fft_.transform_columns(bits);
    fft_.transform_rows([&](std::size_t band, const T* points, std::size_t worker) HWY_ATTR {
      // What counts in a row changes only at the middle column.
      const auto mask_at = [&](std::size_t column) HWY_ATTR {
        HWY_ALIGN T flags[P::kLanes];
        for (std::size_t i = 0; i < P::kLanes; ++i) flags[i] = counts(band * P::kLanes + i, column);
        return hn::Gt(hn::Load(D(), flags), hn::Zero(D()));
      };
      const auto before = mask_at(0);
      const auto middle = mask_at(columns / 2);
      const auto after = mask_at(columns - 1);
      sorter.add(
          band, points, worker, columns,
          [=](std::size_t column) HWY_ATTR {
            return column < columns / 2 ? before : column == columns / 2 ? middle : after;
          },
          fold);
    });
    return sorter.total();
  }

 private:
  using P = Point<T>;
  using D = P::D;

  TwoPassFft<T> fft_;
};

// For a prime, or any length whose grid would have too few rows to fill the lanes: Bluestein's
// convolution on the whole sequence. Its last step only turns phases, and is left out.
template <class T>
class ChirpSpectrum final : public PowerSpectrum {
 public:
  explicit ChirpSpectrum(std::uint64_t n)
      : forward_(convolution_grid(n), false),
        inverse_({forward_.grid.columns, forward_.grid.rows}, false),
        input_rows_(divide_up(n, forward_.grid.columns)),
        chirp_(2 * input_rows_ * forward_.grid.columns),
        filter_(2 * forward_.grid.rows * forward_.grid.columns) {
    const std::size_t columns = forward_.grid.columns;
    const std::uint64_t size = forward_.grid.rows * columns;
    const auto put = [&](AlignedBuffer<T>& strips, std::size_t rows, std::uint64_t i,
                         std::complex<double> value) {
      T* point = strips.data() + (i % columns / kLanes * rows + i / columns) * P::kSize;
      point[i % kLanes] = T(value.real());
      point[i % kLanes + kLanes] = T(value.imag());
    };
    // The filter reaches back over the whole input, and forward over the bins that are wanted.
    const std::size_t rows = forward_.grid.rows;
    for (std::uint64_t k = 0; k < n; ++k) {
      const std::complex<double> turn = chirp_at(k, n);
      put(chirp_, input_rows_, k, turn);
      put(filter_, rows, k == 0 ? 0 : size - k, std::conj(turn) / double(size));
      if (k <= n / 2) put(filter_, rows, k, std::conj(turn) / double(size));
    }
    forward_.transform_columns([&](std::size_t strip, std::size_t row) HWY_ATTR {
      return P::load(filter_.data(), strip * rows + row);
    });
    forward_.transform_rows([&](std::size_t band, const T* points, std::size_t) HWY_ATTR {
      for (std::size_t column = 0; column < columns; ++column)
        P::load(points, forward_.place(column)).store(filter_.data(), band * columns + column);
    });
  }

  Census take_census(BitView bits, double low, double high) override {
    const std::uint64_t n = bits.size();
    const std::size_t columns = forward_.grid.columns;
    forward_.transform_columns([&](std::size_t strip, std::size_t row) HWY_ATTR {
      const std::uint64_t i = row * columns + strip * kLanes;
      if (i >= n) return P::all(0);
      const P turn = P::load(chirp_.data(), strip * input_rows_ + row);
      const auto signs = signs_of<T>(bits.word_at(i), 0);
      return P{hn::Mul(turn.re, signs), hn::Mul(turn.im, signs)};
    });
    // The inverse transform is the conjugate of the transform of the conjugate. On the transposed
    // grid, a finished band is just what one of its strips starts from.
    forward_.transform_rows([&](std::size_t band, const T* points, std::size_t worker) HWY_ATTR {
      inverse_.transform_strip(band, worker, [&](std::size_t column) HWY_ATTR {
        const P gain = P::load(filter_.data(), band * columns + column);
        return (P::load(points, forward_.place(column)) * gain).conjugate();
      });
    });
    const std::size_t rows = inverse_.grid.rows;
    Sorter<T> sorter(inverse_, low, high);
    inverse_.transform_rows([&](std::size_t band, const T* points, std::size_t worker) HWY_ATTR {
      const std::uint64_t first = band * kLanes;
      if (first > n / 2) return;
      sorter.add(
          band, points, worker, (n / 2 - first) / rows + 1,
          [=](std::size_t column) HWY_ATTR {
            return hn::FirstN(typename P::D(), std::min(kLanes, n / 2 - first - rows * column));
          },
          std::identity());
    });
    return sorter.total();
  }

 private:
  using P = Point<T>;
  static constexpr std::size_t kLanes = P::kLanes;

  TwoPassFft<T> forward_, inverse_;
  std::size_t input_rows_;
  AlignedBuffer<T> chirp_;   // Strip by strip, as it is read.
  AlignedBuffer<T> filter_;  // Its transform, band by band.
};

template <class T>
std::unique_ptr<PowerSpectrum> make_in(std::uint64_t n) {
  if (makes_a_grid(n)) return std::make_unique<GridSpectrum<T>>(n);
  return std::make_unique<ChirpSpectrum<T>>(n);
}

std::unique_ptr<PowerSpectrum> make_spectrum(std::uint64_t n, PowerSpectrum::Precision precision) {
  return precision == PowerSpectrum::Precision::kFloat ? make_in<float>(n) : make_in<double>(n);
}

}  // namespace bitassay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bitassay::kernels {

HWY_EXPORT(make_spectrum);

std::unique_ptr<PowerSpectrum> PowerSpectrum::make(std::uint64_t n, Precision precision) {
  return BITASSAY_DISPATCH(make_spectrum)(n, precision);
}

std::uint64_t PowerSpectrum::memory_needed(std::uint64_t n, Precision precision) {
  const std::uint64_t complex_bytes = precision == Precision::kFloat ? 8 : 16;
  if (!makes_a_grid(n)) {
    const Grid grid = convolution_grid(n);
    return complex_bytes * (n + 4 * grid.rows * grid.columns);
  }
  // The matrix with its twiddles, and a band of padding and a tile, of at most 128 bytes a point.
  const std::uint64_t columns = grid_for(n).columns;
  return complex_bytes * n * 9 / 16 + 128 * columns * (is_smooth(columns) ? 2 : 6);
}

}  // namespace bitassay::kernels
#endif
