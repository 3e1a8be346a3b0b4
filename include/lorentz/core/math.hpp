#pragma once

#include <cmath>
#include <cstdint>

#include "lorentz/core/lanes.hpp"

namespace lorentz {

inline constexpr float pi = 3.14159265358979F;

template <class T>
LORENTZ_INLINE constexpr T square(T x) {
  return x * x;
}

// These take values: device code cannot bind a reference to a constant, as Kokkos::min would.
template <class T>
LORENTZ_INLINE constexpr T min(T a, T b) {
  return a < b ? a : b;
}

template <class T>
LORENTZ_INLINE constexpr T max(T a, T b) {
  return a > b ? a : b;
}

/// A NaN gives `low`.
template <class T>
LORENTZ_INLINE constexpr T clamp(T x, T low, T high) {
  return min(max(x, low), high);
}

LORENTZ_INLINE std::uint32_t bits_of(float x) { return detail::same_bits<std::uint32_t>(x); }
LORENTZ_INLINE float float_from_bits(std::uint32_t bits) { return detail::same_bits<float>(bits); }

LORENTZ_INLINE bool is_finite(float x) { return (bits_of(x) & 0x7f800000U) != 0x7f800000U; }

/// An integer that sorts as the number does.
LORENTZ_INLINE std::uint32_t sort_key(float x) {
  const std::uint32_t bits = bits_of(x);
  return (bits & 0x80000000U) != 0 ? ~bits : bits | 0x80000000U;
}

/// atan2(y, x) to 2e-5 rad: enough for bins and search windows, at a fraction of the cost.
template <class R>
LORENTZ_INLINE R fast_atan2(R y, R x) {
  using namespace detail;
  const R ax = fabs(x);
  const R ay = fabs(y);
  const R t = min(ax, ay) / max(max(ax, ay), 1e-30F);
  const R t2 = t * t;
  // Abramowitz and Stegun 4.4.47.
  const R octant = t * (0.9998660F + t2 * (-0.3302995F + t2 * (0.1801410F + t2 * (-0.0851330F + t2 * 0.0208351F))));
  const R quadrant = choose(ay > ax, pi / 2 - octant, octant);
  return copysign(choose(x < 0, pi - quadrant, quadrant), y);
}

/// The natural logarithm of a positive, normal number, to 1e-4.
template <class R>
LORENTZ_INLINE R fast_log(R x) {
  using namespace detail;
  const auto bits = same_bits<IntOf<R>>(x);
  const R m = same_bits<R>((bits & 0x007fffff) | 0x3f800000) - 1;
  // Abramowitz and Stegun 4.1.43.
  return to_real((bits >> 23) - 127) * 0.69314718F +
         m * (0.99949556F + m * (-0.49190896F + m * (0.28947478F + m * (-0.13606275F + m * 0.03215845F))));
}

}  // namespace lorentz
