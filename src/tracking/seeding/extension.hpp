#pragma once

// Seeding's one step: from a pair of hits to the hits that continue it.

#include "tracking/kalman/material.hpp"
#include "tracking/navigation/navigator.hpp"
#include "tracking/navigation/window.hpp"

namespace lorentz::tracking::detail {

/// The curvature across the beam, with its error.
struct Curvature {
  float value = 0, variance = 0;
};

/// Two hits of a would-be track.
struct Pair {
  float chord_x, chord_y;  ///< from the inner to the outer; a unit vector
  float length;            ///< of that chord
  float rise;              ///< in z
};

/// What all the seeds of one middle hit have in common.
struct SeedContext {
  const GeometryView& geometry;
  const Hits& hits;
  const Span<const std::uint8_t>& used;
  const SeedOptions& options;
  float curvature_at_1_gev;
  float max_curvature = curvature_at_1_gev / options.min_pt;
  float occupancy = detail::occupancy(geometry, hits);

  /// The variance of the kink across the beam where a helix crosses a layer.
  [[nodiscard]] LORENTZ_INLINE float kink_variance(const Layer& layer, float cot_theta, Curvature curvature) const {
    constexpr float log_term = 0.9F;  // Highland's correction for thin layers, and a margin for slow particles
    constexpr float stiffest = 0.3F;  // 1 / GeV: below this, the approximations here outweigh scattering
    const float inverse_pt_squared =
        min(square(curvature.value) + curvature.variance, square(max_curvature)) / square(curvature_at_1_gev);
    const float secant = std::sqrt(1 + square(cot_theta));
    const float obliquity = layer.is_disc ? secant / max(std::fabs(cot_theta), 0.3F) : secant;
    return square(highland_momentum * log_term) * geometry.thickness(layer.material, layer.is_disc, obliquity) *
           (inverse_pt_squared + square(stiffest));
  }
};

/// The variance in z, at a given radius, that a layer's pitch leaves a track with.
LORENTZ_INLINE float z_variance(const Layer& layer, float cot_theta) {
  return layer.variance_along * (layer.is_disc ? square(cot_theta) : 1);
}

/// Calls found(index, score, curvature) for each free hit that continues a pair beyond its end `near`, on the next
/// layers that the navigator finds. It goes on to a further layer only if one has no such hit, and the options allow.
template <class Found>
LORENTZ_INLINE void extend(const SeedContext& context, const Pair& pair, Vec3 near, const Layer& near_layer,
                           Curvature curvature, Navigator navigator, const Found& found) {
  const float sine = clamp(static_cast<float>(navigator.sense) * curvature.value * pair.length / 2, -0.9F, 0.9F);
  const float cosine = std::sqrt(1 - square(sine));
  const float base = pair.length * arc_per_chord(square(sine));
  const float per_base = 1 / base;
  const Helix helix{near, cosine * pair.chord_x - sine * pair.chord_y, cosine * pair.chord_y + sine * pair.chord_x,
                    pair.rise * per_base, curvature.value};
  const float secant_squared = 1 + square(helix.cot_theta);
  const float max_chi2 = context.options.max_chi2;
  float kink = context.kink_variance(near_layer, helix.cot_theta, curvature);

  for (int missed = 0; missed <= context.options.skipped_layers;) {
    const Crossing crossing = navigator.next(context.geometry, helix);
    if (crossing.layer < 0) return;
    const Layer& layer = context.geometry.layers[crossing.layer];
    const Helix there = helix.after(crossing.path);

    const float path = std::fabs(crossing.path);
    const float lever = square(1 + path * per_base) + square(path * per_base);
    const float sag = path * (path + base) / 2;  // the shift for a unit change of curvature
    const float noise = kink * square(path) + near_layer.variance_phi * lever + layer.variance_phi;
    const float variance_aside = noise + curvature.variance * square(sag);
    const float variance_z = kink * square(path) * secant_squared + z_variance(near_layer, helix.cot_theta) * lever +
                             z_variance(layer, helix.cot_theta);
    const float weight_aside = 1 / variance_aside;
    const float weight_z = 1 / variance_z;

    bool any = false;
    const Window window =
        window_on(layer, there, std::sqrt(max_chi2 * variance_aside), std::sqrt(max_chi2 * variance_z));
    for_each_hit(context.hits.bin_start.data(), layer, window, [&](int index) {
      const Spacepoint& point = context.hits.points[index];
      const Vec3 d = point.position - there.position;
      const float ahead = d.x * there.tx + d.y * there.ty;
      const float aside = d.y * there.tx - d.x * there.ty;
      // A track that is off to one side has come a little further, or less far, to draw level.
      const float detour = aside * (0.5F * aside / crossing.path + curvature.value * crossing.path / 6);
      const float chi2 = weight_aside * square(aside) + weight_z * square(d.z - helix.cot_theta * (ahead + detour));
      if (!(chi2 < max_chi2) || context.used(index) != 0) return;
      any = true;
      const float gain = curvature.variance * sag * weight_aside;
      found(index, hit_score(chi2, variance_aside * variance_z / secant_squared, point.radius, context.occupancy),
            Curvature{curvature.value + gain * aside, curvature.variance * noise * weight_aside});
    });
    if (any && navigator.sense == outwards) return;
    if (crossing.inside) ++missed;
    kink *= 1.3F;  // for the layer just crossed
  }
}

}  // namespace lorentz::tracking::detail
