#include "core/kernels/spectrum.h"

#include <fftw3.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <complex>
#include <numbers>

#include "core/kernels/single_bin.h"
#include "support/samples.h"

namespace bitassay::testing {
namespace {

double threshold_for(std::size_t n) { return std::sqrt(2.995732274 * double(n)); }

// Bins 0 to n / 2 - 1, straight from the definition.
std::vector<double> plain_magnitudes(const PlainBits& bits) {
  const std::size_t n = bits.size();
  std::vector<std::complex<double>> roots(n);
  for (std::size_t i = 0; i < n; ++i)
    roots[i] = std::polar(1.0, 2 * std::numbers::pi * double(i) / double(n));
  std::vector<double> magnitudes;
  for (std::size_t bin = 0; bin < n / 2; ++bin) {
    std::complex<double> sum;
    for (std::size_t i = 0; i < n; ++i) sum += roots[i * bin % n] * (2.0 * bits[i] - 1);
    magnitudes.push_back(std::abs(sum));
  }
  return magnitudes;
}

// The same by one whole transform in double, for lengths at which the definition is too slow.
std::vector<double> library_magnitudes(const PlainBits& bits) {
  std::vector<double> signs;
  for (const int bit : bits) signs.push_back(2 * bit - 1);
  std::vector<std::complex<double>> bins(bits.size() / 2 + 1);
  fftw_plan plan = fftw_plan_dft_r2c_1d(
      int(bits.size()), signs.data(), reinterpret_cast<fftw_complex*>(bins.data()), FFTW_ESTIMATE);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
  std::vector<double> magnitudes(bits.size() / 2);
  for (std::size_t i = 0; i < magnitudes.size(); ++i) magnitudes[i] = std::abs(bins[i]);
  return magnitudes;
}

std::uint64_t count_below(const std::vector<double>& magnitudes, double threshold) {
  return std::ranges::count_if(magnitudes, [&](double magnitude) { return magnitude < threshold; });
}

template <class Magnitudes>
void expect_counts_agree(const std::vector<std::size_t>& sizes, Magnitudes magnitudes) {
  expect_twins_agree(
      sizes,
      [&](BitView bits) {
        return kernels::SpectrumCounter().count_below(bits, threshold_for(bits.size()));
      },
      [&](const PlainBits& bits) {
        return count_below(magnitudes(bits), threshold_for(bits.size()));
      });
}

TEST(Spectrum, AgreesWithTheDefinitionAtEveryShortLength) {
  std::vector<std::size_t> sizes{17 * 18, 8 * 67, 997, 1'000, 1'024, 1'089, 1'994};
  for (std::size_t size = 2; size <= 140; ++size) sizes.push_back(size);
  expect_counts_agree(sizes, plain_magnitudes);
}

TEST(Spectrum, AgreesWithAWholeTransformAtLongLengths) {
  expect_counts_agree({65'536, 100'000, 100'003, 99'225, 200'006, 59 * 61 * 7, 199 * 257},
                      library_magnitudes);
}

// At this length the rows and the close calls are shared among threads.
TEST(Spectrum, CountsALongSequenceAlikeOnAnyThreads) {
  const BitVector packed = pack(random_bits(17'000'000, 1));
  const auto count_on = [&](int threads) {
    std::uint64_t count = 0;
    tbb::task_arena(threads).execute([&] {
      count = kernels::SpectrumCounter().count_below(packed.view(), threshold_for(17'000'000));
    });
    return count;
  };
  EXPECT_EQ(count_on(3), count_on(1));
}

// A float cannot tell these thresholds from the bin's magnitude.
TEST(Spectrum, SettlesCloseCallsInDouble) {
  for (const std::size_t n : {65'536, 30'375}) {
    const PlainBits bits = random_bits(n, 5);
    const BitVector packed = pack(bits);
    const std::vector<double> magnitudes = library_magnitudes(bits);
    kernels::SpectrumCounter counter;
    for (const std::size_t bin :
         {std::size_t{0}, std::size_t{1}, std::size_t{256}, std::size_t{4'321}, n / 2 - 1}) {
      EXPECT_NEAR(kernels::bin_magnitude(packed.view(), bin), magnitudes[bin], 1e-9);
      for (const double threshold : {magnitudes[bin] - 1e-8, magnitudes[bin] + 1e-8}) {
        EXPECT_EQ(counter.count_below(packed.view(), threshold),
                  count_below(magnitudes, threshold));
      }
    }
  }
}

// A lone one puts every bin but the first at exactly 2: too many to settle one by one.
TEST(Spectrum, TransformsInDoubleWhenManyBinsAreClose) {
  PlainBits bits(60'000);
  bits[12'345] = 1;
  const BitVector packed = pack(bits);
  at_each_simd_level([&] {
    kernels::SpectrumCounter counter;
    EXPECT_EQ(counter.count_below(packed.view(), 2 - 1e-7), 0U);
    EXPECT_EQ(counter.count_below(packed.view(), 2 + 1e-7), 29'999U);
  });
}

TEST(Spectrum, FloatErrorStaysUnderHalfTheGuardBand) {
  for (const std::size_t n : {1'000, 10'007, 100'003, 131'072, 199 * 257, 1'048'575, 1'000'000}) {
    const auto spectrum =
        kernels::PowerSpectrum::make(n, kernels::PowerSpectrum::Precision::kFloat);
    for (const PlainBits& bits : samples(n)) {
      const std::vector<double> exact = library_magnitudes(bits);
      const kernels::Census census = spectrum->take_census(pack(bits).view(), 0, INFINITY);
      ASSERT_EQ(census.within.size(), exact.size());
      double error = 0;
      for (const auto [bin, magnitude] : census.within) {
        if (std::min(magnitude, exact[bin]) < 2 * threshold_for(n))
          error = std::max(error, std::abs(magnitude - exact[bin]));
      }
      EXPECT_LT(error, kernels::guard_band<float>(n, census.peak) / 2) << n;
    }
  }
}

}  // namespace
}  // namespace bitassay::testing
