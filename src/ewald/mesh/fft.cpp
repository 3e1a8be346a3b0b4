#include "ewald/mesh/fft.hpp"

#include <mutex>
#include <stdexcept>
#include <string>

#ifdef KOKKOS_ENABLE_CUDA
#include <cufft.h>
#else
#include <fftw3.h>
#endif

#include "core/parallel.hpp"

namespace lorentz::ewald::detail {
namespace {

/// One of two functions or constants, by precision.
template <class Real, class Single, class Double>
constexpr auto pick(Single single, Double twice) {
  if constexpr (std::is_same_v<Real, float>) {
    return single;
  } else {
    return twice;
  }
}

}  // namespace

#ifdef KOKKOS_ENABLE_CUDA

namespace {

void check(cufftResult result) {
  if (result == CUFFT_ALLOC_FAILED) throw std::runtime_error("cuFFT: the device is out of memory");
  if (result != CUFFT_SUCCESS) throw std::runtime_error("cuFFT failed with status " + std::to_string(result));
}

}  // namespace

template <class Real>
struct Fft<Real>::Plans {
  using Native = std::conditional_t<std::is_same_v<Real, float>, cufftComplex, cufftDoubleComplex>;
  cufftHandle forward = 0, backward = 0;

  ~Plans() {
    if (forward != 0) cufftDestroy(forward);
    if (backward != 0) cufftDestroy(backward);
  }
};

template <class Real>
Fft<Real>::Fft(const ExecutionSpace& space, const std::array<int, 3>& sizes, Real* grid, Complex* spectrum)
    : sizes_(sizes), grid_(grid), spectrum_(spectrum), plans_(std::make_unique<Plans>()) {
  cudaSetDevice(space.cuda_device());
  check(cufftPlan3d(&plans_->forward, sizes[0], sizes[1], sizes[2], pick<Real>(CUFFT_R2C, CUFFT_D2Z)));
  check(cufftPlan3d(&plans_->backward, sizes[0], sizes[1], sizes[2], pick<Real>(CUFFT_C2R, CUFFT_Z2D)));
}

template <class Real>
void Fft<Real>::forward(const ExecutionSpace& space) const {
  check(cufftSetStream(plans_->forward, space.cuda_stream()));
  check(pick<Real>(cufftExecR2C, cufftExecD2Z)(plans_->forward, grid_,
                                               reinterpret_cast<typename Plans::Native*>(spectrum_)));
}

template <class Real>
void Fft<Real>::backward(const ExecutionSpace& space) const {
  check(cufftSetStream(plans_->backward, space.cuda_stream()));
  check(pick<Real>(cufftExecC2R, cufftExecZ2D)(plans_->backward, reinterpret_cast<typename Plans::Native*>(spectrum_),
                                               grid_));
}

#else

namespace {

/// FFTW's planner is not thread-safe.
std::mutex planner;

}  // namespace

/// Serial plans for one plane and for one sheet of columns, which Kokkos shares out. They are estimated, not measured,
/// so the bits depend on neither the run nor the thread count.
template <class Real>
struct Fft<Real>::Plans {
  using Native = std::conditional_t<std::is_same_v<Real, float>, fftwf_complex, fftw_complex>;
  using Plan = std::conditional_t<std::is_same_v<Real, float>, fftwf_plan, fftw_plan>;
  Plan plane_forward = nullptr, plane_backward = nullptr, columns_forward = nullptr, columns_backward = nullptr;

  ~Plans() {
    const std::lock_guard lock(planner);
    for (Plan plan : {plane_forward, plane_backward, columns_forward, columns_backward})
      pick<Real>(fftwf_destroy_plan, fftw_destroy_plan)(plan);
  }

  static void columns(const ExecutionSpace& space, Plan plan, const std::array<int, 3>& sizes, Complex* spectrum) {
    lorentz::detail::for_each(space, "lorentz::ewald::fft_columns", {sizes[1]}, [&](int y) {
      auto* sheet = reinterpret_cast<Native*>(spectrum) + y * row_length(sizes[2]);
      pick<Real>(fftwf_execute_dft, fftw_execute_dft)(plan, sheet, sheet);
    });
  }
};

template <class Real>
Fft<Real>::Fft(const ExecutionSpace& /*space*/, const std::array<int, 3>& sizes, Real* grid, Complex* spectrum)
    : sizes_(sizes), grid_(grid), spectrum_(spectrum), plans_(std::make_unique<Plans>()) {
  const std::lock_guard lock(planner);
  auto* modes = reinterpret_cast<typename Plans::Native*>(spectrum);
  const int row = row_length(sizes[2]);
  const int padded[2] = {sizes[1], row};
  const unsigned flags = FFTW_ESTIMATE | (sizes[1] * sizes[2] % 4 == 0 ? 0 : FFTW_UNALIGNED);
  plans_->plane_forward = pick<Real>(fftwf_plan_many_dft_r2c, fftw_plan_many_dft_r2c)(2, &sizes[1], 1, grid, nullptr, 1,
                                                                                      0, modes, padded, 1, 0, flags);
  plans_->plane_backward = pick<Real>(fftwf_plan_many_dft_c2r, fftw_plan_many_dft_c2r)(
      2, &sizes[1], 1, modes, padded, 1, 0, grid, nullptr, 1, 0, flags);
  const auto columns = [&](int sign) {
    const int stride = sizes[1] * row;
    return pick<Real>(fftwf_plan_many_dft, fftw_plan_many_dft)(1, sizes.data(), row, modes, nullptr, stride, 1, modes,
                                                               nullptr, stride, 1, sign, FFTW_ESTIMATE);
  };
  plans_->columns_forward = columns(FFTW_FORWARD);
  plans_->columns_backward = columns(FFTW_BACKWARD);
}

template <class Real>
void Fft<Real>::forward(const ExecutionSpace& space) const {
  lorentz::detail::for_each(space, "lorentz::ewald::fft_planes", {sizes_[0]}, [&](int x) {
    auto* modes = reinterpret_cast<typename Plans::Native*>(spectrum_) + x * sizes_[1] * row_length(sizes_[2]);
    pick<Real>(fftwf_execute_dft_r2c, fftw_execute_dft_r2c)(plans_->plane_forward, grid_ + x * sizes_[1] * sizes_[2],
                                                            modes);
  });
  Plans::columns(space, plans_->columns_forward, sizes_, spectrum_);
}

template <class Real>
void Fft<Real>::backward(const ExecutionSpace& space) const {
  Plans::columns(space, plans_->columns_backward, sizes_, spectrum_);
  lorentz::detail::for_each(space, "lorentz::ewald::fft_planes", {sizes_[0]}, [&](int x) {
    auto* modes = reinterpret_cast<typename Plans::Native*>(spectrum_) + x * sizes_[1] * row_length(sizes_[2]);
    pick<Real>(fftwf_execute_dft_c2r, fftw_execute_dft_c2r)(plans_->plane_backward, modes,
                                                            grid_ + x * sizes_[1] * sizes_[2]);
  });
}

#endif

template <class Real>
Fft<Real>::~Fft() = default;

template class Fft<float>;
template class Fft<double>;

}  // namespace lorentz::ewald::detail
