#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "lorentz/core/macros.hpp"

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

LORENTZ_INLINE std::uint32_t bits_of(float x) {
  std::uint32_t bits = 0;
  std::memcpy(&bits, &x, sizeof x);
  return bits;
}

LORENTZ_INLINE float float_from_bits(std::uint32_t bits) {
  float x = 0;
  std::memcpy(&x, &bits, sizeof x);
  return x;
}

LORENTZ_INLINE bool is_finite(float x) { return (bits_of(x) & 0x7f800000U) != 0x7f800000U; }

/// An integer that sorts as the number does.
LORENTZ_INLINE std::uint32_t sort_key(float x) {
  const std::uint32_t bits = bits_of(x);
  return (bits & 0x80000000U) != 0 ? ~bits : bits | 0x80000000U;
}

/// atan2(y, x) to 2e-5 rad: enough for bins and search windows, at a fraction of the cost.
LORENTZ_INLINE float fast_atan2(float y, float x) {
  const float ax = std::fabs(x);
  const float ay = std::fabs(y);
  const float t = min(ax, ay) / max(max(ax, ay), 1e-30F);
  const float t2 = t * t;
  // Abramowitz and Stegun 4.4.47.
  const float octant = t * (0.9998660F + t2 * (-0.3302995F + t2 * (0.1801410F + t2 * (-0.0851330F + t2 * 0.0208351F))));
  const float quadrant = ay > ax ? pi / 2 - octant : octant;
  return std::copysign(x < 0 ? pi - quadrant : quadrant, y);
}

/// The natural logarithm of a positive, normal number, to 1e-4.
LORENTZ_INLINE float fast_log(float x) {
  const std::uint32_t bits = bits_of(x);
  const auto exponent = static_cast<float>(static_cast<int>(bits >> 23) - 127);
  const float m = float_from_bits((bits & 0x007fffffU) | 0x3f800000U) - 1;
  // Abramowitz and Stegun 4.1.43.
  return exponent * 0.69314718F +
         m * (0.99949556F + m * (-0.49190896F + m * (0.28947478F + m * (-0.13606275F + m * 0.03215845F))));
}

}  // namespace lorentz
