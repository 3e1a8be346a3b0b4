#pragma once

#include <numbers>

#include "lorentz/core/math.hpp"

namespace lorentz::ewald::detail {

inline constexpr double two_pi = 2 * std::numbers::pi;
inline constexpr double root_pi = 1.7724538509055160273;

/// The size of a window's transform at the mth alias of a wave, over that at the wave. `phase` is its step in a
/// spacing.
inline double alias_ratio(double phase, int m, int order, double notch) {
  const double alias = phase + two_pi * m;
  const double base = phase / alias;
  double ratio = (1 - notch * square(alias)) / (1 - notch * square(phase));
  for (int i = 0; i < order; ++i) ratio *= base;
  return ratio;
}

/// A function's value and its derivative.
struct Sloped {
  double value = 0, slope = 0;
};

/// The transform of the dispersion kernel's long-range part, as a function of k².
LORENTZ_INLINE Sloped dispersion_spectrum(double beta, double k_squared) {
  const double b2 = k_squared / (4 * square(beta));
  const double b = std::sqrt(b2);
  const double gaussian = std::exp(-b2);
  const double tail = root_pi * b * std::erfc(b);
  const double scale = root_pi * square(root_pi) * beta;
  return {scale * square(beta) / 3 * ((1 - 2 * b2) * gaussian + 2 * b2 * tail), scale / 4 * (tail - gaussian)};
}

}  // namespace lorentz::ewald::detail
