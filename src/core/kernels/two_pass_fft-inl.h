// A long Fourier transform, as two passes of short ones that fit the cache: down the columns of a
// grid, and then along its rows. Highway includes this once for each instruction set.
#if defined(BITASSAY_TWO_PASS_FFT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BITASSAY_TWO_PASS_FFT_INL_H
#undef BITASSAY_TWO_PASS_FFT_INL_H
#else
#define BITASSAY_TWO_PASS_FFT_INL_H
#endif

#include <hwy/cache_control.h>

#include "bitassay/bits.h"
#include "core/bits/words.h"
#include "core/kernels/lane_fft-inl.h"
#include "core/kernels/share_out.h"
#include "core/kernels/single_bin.h"

HWY_BEFORE_NAMESPACE();
namespace bitassay::kernels::HWY_NAMESPACE {

// A word's bits from `first` on, among its top 32, each shifted into the sign of 1.0.
template <class T>
HWY_INLINE Point<T>::V signs_of(std::uint64_t word, std::size_t first) {
  using Word = hwy::MakeUnsigned<T>;
  const typename Point<T>::D d;
  const hn::RebindToUnsigned<typename Point<T>::D> words;
  const auto top = hn::Set(words, Word(word >> (64 - 8 * sizeof(T))));
  return hn::CopySignToAbs(hn::Set(d, T{1}),
                           hn::BitCast(d, hn::Shl(top, hn::Iota(words, Word(first)))));
}

// The first pass has a column in each lane, and the second a row. A band is as many rows as there
// are lanes. Row r ends with bins r, r + rows, r + 2 rows, ...
template <class T>
class TwoPassFft {
 public:
  using P = Point<T>;
  static constexpr std::size_t kLanes = P::kLanes;

  // Of real input only the rows up to rows / 2 are made, since the rest mirror them.
  TwoPassFft(Grid shape, bool is_real)
      : grid(shape),
        bands(divide_up(is_real ? grid.rows / 2 + 1 : grid.rows, kLanes)),
        size_(grid.rows * grid.columns),
        down_(grid.rows),
        along_(grid.columns),
        // The extra points keep the bands from sharing cache sets.
        band_pitch_((round_up(grid.columns, 2 * kLanes) + 2 * kLanes) * P::kSize),
        twiddle_pitch_((kFine + divide_up(grid.columns, kFine)) * P::kSize),
        matrix_(bands * band_pitch_),
        twiddles_(bands * twiddle_pitch_),
        tiles_(std::min(threads_for(size_),
                        is_real ? bands : std::min(grid.rows, grid.columns) / kLanes)) {
    for (auto& tile : tiles_) tile.resize(std::max(down_.room(), along_.room()) * P::kSize);
    share_out(bands * kLanes, size_, [&](std::size_t row) {
      T* out = twiddles_.data() + row / kLanes * twiddle_pitch_ + row % kLanes;
      const auto append = [&](std::complex<double> turn) {
        out[0] = T(turn.real());
        out[kLanes] = T(turn.imag());
        out += P::kSize;
      };
      // Parting two real columns doubles them.
      for (std::size_t j = 0; j < kFine; ++j)
        append(root_of_unity(row * j, size_) / (is_real ? 2.0 : 1.0));
      for (std::size_t j = 0; j < grid.columns; j += kFine) append(root_of_unity(row * j, size_));
    });
  }

  [[nodiscard]] std::size_t workers() const { return tiles_.size(); }
  // Where transform_rows() leaves each column.
  [[nodiscard]] std::size_t place(std::size_t column) const { return along_.place(column); }

  // The first pass, on bits as +1 and -1, up to sign. Two real columns share a complex transform.
  void transform_columns(BitView bits) {
    deal(divide_up(grid.columns, 32), [&](std::size_t strip, std::size_t worker) HWY_ATTR {
      const std::size_t end = std::min(grid.columns, 32 * strip + 32);
      for (std::size_t column = 32 * strip; column < end; column += 2 * kLanes) {
        T* tile = tiles_[worker].data();
        expand(bits, column, tile);
        down_.transform(tile);
        for (std::size_t band = 0; band < bands; ++band) part_band(tile, band, column);
      }
    });
  }

  // The first pass, on complex points. A strip is as many columns as there are lanes, which must
  // divide the grid, and load(strip, row) gives its points.
  template <class Load>
  void transform_columns(const Load& load) {
    deal(grid.columns / kLanes, [&](std::size_t strip, std::size_t worker) HWY_ATTR {
      transform_strip(strip, worker, [&](std::size_t row) HWY_ATTR { return load(strip, row); });
    });
  }

  // One strip of that. A grid and its transpose have the same workers.
  template <class Load>
  void transform_strip(std::size_t strip, std::size_t worker, const Load& load) {
    T* tile = tiles_[worker].data();
    for (std::size_t row = 0; row < grid.rows; ++row) load(row).store(tile, row);
    down_.transform(tile);
    for (std::size_t band = 0; band < bands; ++band) put_band(tile, band, strip * kLanes);
  }

  // The second pass. It calls take(band, points, worker), on several threads if the input is long.
  template <class Take>
  void transform_rows(const Take& take) {
    deal(bands, [&](std::size_t band, std::size_t worker) HWY_ATTR {
      T* tile = tiles_[worker].data();
      twiddle(band, tile);
      along_.transform(tile);
      take(band, tile, worker);
    });
  }

  const Grid grid;
  const std::size_t bands;

 private:
  using D = P::D;
  using V = P::V;
  static constexpr std::size_t kFine = 32;  // Twiddle j is coarse[j / kFine] * fine[j % kFine].

  template <class Work>
  void deal(std::size_t count, const Work& work) {
    share_out(workers(), size_, [&](std::size_t worker) HWY_ATTR {
      for (std::size_t i = count * worker / workers(); i < count * (worker + 1) / workers(); ++i)
        work(i, worker);
    });
  }

  HWY_NOINLINE void expand(BitView bits, std::size_t column, T* HWY_RESTRICT tile) const {
    const auto [rows, columns] = grid;
    for (std::size_t row = 0; row < rows; ++row) {
      const std::uint64_t word = bits.word_at(row * columns + column);
      P{signs_of<T>(word, 0), signs_of<T>(word, kLanes)}.store(tile, row);
    }
  }

  // Stores the real (0) or imaginary (1) part of a band's rows, with columns and lanes exchanged.
  template <class RowAt>
  HWY_INLINE void put_square(std::size_t band, std::size_t column, std::size_t part,
                             const RowAt& row_at) {
    V square[kLanes];
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kLanes; ++i) square[i] = row_at(band * kLanes + i);
    transpose_square(D(), square);
    T* out = matrix_.data() + band * band_pitch_ + column * P::kSize + part * kLanes;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kLanes; ++i) hn::Store(square[i], D(), out + i * P::kSize);
  }

  // A band's place lies far from that of the band before it, so the hardware does not foresee it.
  HWY_INLINE void prefetch(std::size_t band, std::size_t column, std::size_t columns) const {
    const T* first = matrix_.data() + std::min(band, bands - 1) * band_pitch_ + column * P::kSize;
    for (std::size_t i = 0; i < columns * P::kSize; i += 64 / sizeof(T)) hwy::Prefetch(first + i);
  }

  HWY_NOINLINE void put_band(const T* tile, std::size_t band, std::size_t column) {
    prefetch(band + 3, column, kLanes);
    for (std::size_t part = 0; part < 2; ++part) {
      put_square(band, column, part, [&](std::size_t row) HWY_ATTR {
        return hn::Load(D(), tile + down_.place(row) * P::kSize + part * kLanes);
      });
    }
  }

  // Parts the two real columns of each lane, using each row and its mirror image.
  HWY_NOINLINE void part_band(const T* tile, std::size_t band, std::size_t column) {
    V parted[4][kLanes];
    prefetch(band + 2, column, 2 * kLanes);
    for (std::size_t i = 0; i < kLanes; ++i) {
      const std::size_t row = std::min(band * kLanes + i, grid.rows / 2);
      const P own = P::load(tile, down_.place(row));
      const P mirror = P::load(tile, down_.place(row == 0 ? 0 : grid.rows - row));
      parted[0][i] = hn::Add(own.re, mirror.re);
      parted[1][i] = hn::Sub(own.im, mirror.im);
      parted[2][i] = hn::Add(own.im, mirror.im);
      parted[3][i] = hn::Sub(mirror.re, own.re);
    }
    for (std::size_t part = 0; part < 4; ++part) {
      put_square(band, column + part / 2 * kLanes, part % 2,
                 [&](std::size_t row) HWY_ATTR { return parted[part][row % kLanes]; });
    }
  }

  HWY_NOINLINE void twiddle(std::size_t band, T* HWY_RESTRICT tile) const {
    const T* from = matrix_.data() + band * band_pitch_;
    const T* fine = twiddles_.data() + band * twiddle_pitch_;
    for (std::size_t first = 0; first < grid.columns; first += kFine) {
      const P coarse = P::load(fine, kFine + first / kFine);
      const std::size_t count = std::min(kFine, grid.columns - first);
      for (std::size_t j = 0; j < count; ++j)
        (P::load(from, first + j) * (P::load(fine, j) * coarse)).store(tile, first + j);
    }
  }

  std::uint64_t size_;
  LaneFft<T> down_, along_;
  std::size_t band_pitch_, twiddle_pitch_;
  AlignedBuffer<T> matrix_, twiddles_;
  std::vector<AlignedBuffer<T>> tiles_;  // One for each thread.
};

}  // namespace bitassay::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
