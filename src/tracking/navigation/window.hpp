#pragma once

#include "lorentz/tracking/stages.hpp"

#include "tracking/navigation/helix.hpp"

namespace lorentz::tracking::detail {

/// A part of a layer to search.
struct Window {
  float phi = 0, half_phi = 0;
  float low = 0, high = 0;  ///< along the layer
};

/// Where the hits of a helix can be, given that it is on or near the layer and may be off by `half_aside` across the
/// beam and by `half_z` along it. It allows for modules lying on either side of the layer's ideal surface.
LORENTZ_INLINE Window window_on(const Layer& layer, const Helix& helix, float half_aside, float half_z) {
  const float radius = max(transverse(helix.position), 1.0F);
  const float per_radius = 1 / radius;
  const float cosine = max(helix.outward() * per_radius, 0.1F);
  const float sine = helix.sideways() * per_radius;
  const float spread = half_aside * std::fabs(sine);

  // The path to the ideal surface, and how much longer or shorter it can be to a hit.
  const float per_slope = 1 / (layer.is_disc ? helix.cot_theta : cosine);
  const float path = (layer.position - (layer.is_disc ? helix.position.z : radius)) * per_slope;
  const float half_path = (layer.half_thickness + (layer.is_disc ? half_z : spread)) * std::fabs(per_slope);

  const float along = layer.is_disc ? radius + path * cosine : helix.position.z + path * helix.cot_theta;
  const float half_along =
      layer.is_disc ? half_path * cosine + spread : half_path * std::fabs(helix.cot_theta) + half_z;
  return {fast_atan2(helix.position.y, helix.position.x) + path * sine * per_radius,
          (half_aside * cosine + half_path * std::fabs(sine)) * per_radius, along - half_along, along + half_along};
}

/// Calls visit(index) for the hits in the bins that the window touches: all, or one lane's share of them.
template <int Lanes = 1, class Visit>
LORENTZ_INLINE void for_each_hit(const int* bin_start, const Layer& layer, const Window& window, const Visit& visit,
                                 int lane = 0) {
  const int first_row = layer.row(window.low);
  const int rows = layer.row(window.high) - first_row + 1;
  const float phi = clamp(window.phi, -1.5F * pi, 1.5F * pi);
  const float half_phi = clamp(window.half_phi, 0.0F, 0.9F * pi);
  const int last_column = Layer::column(phi + half_phi);
  for (int column = Layer::column(phi - half_phi); column <= last_column; ++column) {
    const int bin = layer.bin(column, first_row);
    const int end = bin_start[bin + rows];
    for (int i = bin_start[bin] + lane; i < end; i += Lanes) visit(i);
  }
}

/// The hits on one layer in a unit of pseudorapidity, on average.
LORENTZ_INLINE float occupancy(const GeometryView& geometry, const Hits& hits) {
  constexpr float least = 100;  // so that a nearly empty event does not make any alignment look like a track
  return max(static_cast<float>(hits.points.size()) / geometry.eta_coverage, least);
}

/// The log-likelihood that a hit is the track's and not there by chance. `determinant` is that of the residual's
/// covariance in the plane across the track, where unrelated hits have a density of occupancy / (2 pi r²).
LORENTZ_INLINE float hit_score(float chi2, float determinant, float radius, float occupancy) {
  // Scattering, slow heavy particles and merged clusters give residuals a longer tail than a Gaussian's.
  const float misfit = min(chi2 / 2, 1.8F + chi2 / 5);
  return 0.5F * fast_log(square(square(radius) / occupancy) / determinant) - misfit;
}

}  // namespace lorentz::tracking::detail
