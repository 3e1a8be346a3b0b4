#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "lorentz/tracking/field.hpp"

namespace lorentz::io::detail {

/// What div B = 0 makes of B_z: r B_r is minus the integral of r dB_z/dz from the axis.
inline std::vector<double> radial_field_from_flux(const tracking::FieldMap& map) {
  const int rings = map.counts[0], planes = map.counts[1];
  const double dr = (double{map.high.x} - map.low.x) / (rings - 1);
  const double dz = (double{map.high.y} - map.low.y) / (planes - 1);
  std::vector<double> radial;
  for (int plane = 0; plane < planes; ++plane) {
    const int below = max(plane - 1, 0), above = min(plane + 1, planes - 1);
    double flux = 0, inner_slope = 0;
    for (int ring = 0; ring < rings; ++ring) {
      const double r = map.low.x + ring * dr;
      const double slope =
          (double{map.values[above * rings + ring].z} - map.values[below * rings + ring].z) / ((above - below) * dz);
      flux += ring == 0 ? slope * square(r) / 2 : (slope * r + inner_slope * (r - dr)) * dr / 2;
      inner_slope = slope;
      radial.push_back(r > 0 ? -flux / r : 0);
    }
  }
  return radial;
}

/// ACTS writes an r-z map with the magnitude of B_r. A map in which B_r is never negative takes its signs from the
/// flux, if that fits far better.
inline void restore_radial_signs(tracking::FieldMap& map) {
  if (!map.cylindrical || std::ranges::any_of(map.values, [](Vec3 value) { return value.x < 0; })) return;
  const std::vector<double> expected = radial_field_from_flux(map);
  double misfit_as_given = 0, misfit_with_signs = 0;
  for (std::size_t node = 0; node < expected.size(); ++node) {
    misfit_as_given += square(map.values[node].x - expected[node]);
    misfit_with_signs += square(map.values[node].x - std::fabs(expected[node]));
  }
  if (!(misfit_with_signs < misfit_as_given / 10)) return;
  for (std::size_t node = 0; node < expected.size(); ++node) map.values[node].x *= expected[node] < 0 ? -1 : 1;
}

}  // namespace lorentz::io::detail
