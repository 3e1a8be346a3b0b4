#pragma once

#include <array>
#include <memory>

#include "lorentz/core/list.hpp"

namespace lorentz::ewald::detail {

/// Unnormalised transforms between a real grid and the half of its spectrum with the last index not negative: cuFFT's
/// on CUDA and FFTW's on a CPU.
template <class Real>
class Fft {
 public:
  using Complex = Kokkos::complex<Real>;

  /// The length of a row of the spectrum, with any padding.
  static int row_length(int size) { return runs_on_host ? (size / 2 + 4) / 4 * 4 : size / 2 + 1; }

  Fft(const ExecutionSpace& space, const std::array<int, 3>& sizes, Real* grid, Complex* spectrum);
  Fft(const Fft&) = delete;
  Fft& operator=(const Fft&) = delete;
  ~Fft();

  void forward(const ExecutionSpace& space) const;

  /// It spoils the spectrum.
  void backward(const ExecutionSpace& space) const;

 private:
  struct Plans;
  std::array<int, 3> sizes_;
  Real* grid_;
  Complex* spectrum_;
  std::unique_ptr<Plans> plans_;
};

}  // namespace lorentz::ewald::detail
