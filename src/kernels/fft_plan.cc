#include "kernels/fft_plan.h"

#include <fftw3.h>

#include <mutex>

namespace bitassay::kernels {
namespace {

std::mutex planner_mutex;  // Only FFTW's execute functions are thread-safe.

template <class T>
struct Fftw;

template <>
struct Fftw<float> {
  using Complex = fftwf_complex;
  using Plan = fftwf_plan;
  static constexpr auto kPlan = fftwf_plan_guru64_dft;
  static constexpr auto kExecute = fftwf_execute;
  static constexpr auto kDestroy = fftwf_destroy_plan;
};

template <>
struct Fftw<double> {
  using Complex = fftw_complex;
  using Plan = fftw_plan;
  static constexpr auto kPlan = fftw_plan_guru64_dft;
  static constexpr auto kExecute = fftw_execute;
  static constexpr auto kDestroy = fftw_destroy_plan;
};

}  // namespace

template <class T>
FftPlan<T>::FftPlan(std::size_t length, std::size_t count, std::size_t pitch, T* in, T* out,
                    Effort effort) {
  using Api = Fftw<T>;
  const fftw_iodim64 points{std::ptrdiff_t(length), 1, 1};
  const fftw_iodim64 batch{std::ptrdiff_t(count), std::ptrdiff_t(pitch), std::ptrdiff_t(pitch)};
  const unsigned flags =
      FFTW_DESTROY_INPUT | (effort == Effort::kMeasure ? FFTW_MEASURE : FFTW_ESTIMATE);
  const std::scoped_lock planning(planner_mutex);
  plan_.reset(Api::kPlan(1, &points, 1, &batch, reinterpret_cast<typename Api::Complex*>(in),
                         reinterpret_cast<typename Api::Complex*>(out), FFTW_FORWARD, flags),
              [](typename Api::Plan plan) {
                const std::scoped_lock destroying(planner_mutex);
                Api::kDestroy(plan);
              });
}

template <class T>
void FftPlan<T>::execute() const {
  Fftw<T>::kExecute(static_cast<typename Fftw<T>::Plan>(plan_.get()));
}

template class FftPlan<float>;
template class FftPlan<double>;

}  // namespace bitassay::kernels
