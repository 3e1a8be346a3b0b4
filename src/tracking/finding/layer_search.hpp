#pragma once

// What the combinatorial Kalman filter does on one layer.

#include "tracking/kalman/material.hpp"
#include "tracking/kalman/update.hpp"
#include "tracking/navigation/window.hpp"

namespace lorentz::tracking::detail {

struct FindContext {
  const GeometryView& geometry;
  const Hits& hits;
  const FindOptions& options;
  float occupancy;

  [[nodiscard]] LORENTZ_INLINE Residual residual(const Probe& probe, const Spacepoint& point, float noise) const {
    return {probe, point, geometry.sensors[point.module], noise};
  }

  /// Minus infinity, in effect, for a hit that fails the cut.
  [[nodiscard]] LORENTZ_INLINE float score(const Residual& residual, const Spacepoint& point) const {
    const float chi2 = residual.chi2();
    const bool passes = chi2 >= 0 && chi2 < options.max_chi2 && residual.determinant() > 0;
    return passes ? hit_score(chi2, residual.determinant(), point.radius, occupancy) : -unreachable;
  }
};

/// The best few hits of a layer, the best first.
struct Matches {
  static constexpr int capacity = 4;
  int hits[capacity] = {-1, -1, -1, -1};
  float scores[capacity] = {-unreachable, -unreachable, -unreachable, -unreachable};

  LORENTZ_INLINE void insert(int hit, float score) {
    LORENTZ_UNROLL
    for (int i = 0; i < capacity; ++i) {
      const bool better = score > scores[i];
      const int displaced_hit = hits[i];
      const float displaced_score = scores[i];
      hits[i] = better ? hit : displaced_hit;
      scores[i] = better ? score : displaced_score;
      hit = better ? displaced_hit : hit;
      score = better ? displaced_score : score;
    }
  }

  /// Drops the first. Fixed indices keep the arrays in registers.
  LORENTZ_INLINE void pop() {
    LORENTZ_UNROLL
    for (int i = 0; i + 1 < capacity; ++i) {
      hits[i] = hits[i + 1];
      scores[i] = scores[i + 1];
    }
    hits[capacity - 1] = -1;
    scores[capacity - 1] = -unreachable;
  }
};

/// The hits that fit a state which has been propagated to their layer.
LORENTZ_INLINE Matches match_hits(const FindContext& context, const Layer& layer, const TrackState& state, Vec3 field,
                                  float noise) {
  constexpr float coarsest = 3;  // a cluster's variance can be this many times its pitch's
  constexpr float max_half_width = 60;
  const Probe probe(state, field);
  const Helix helix = helix_of(state, field);
  const Symmetric<5>& c = state.covariance;

  // The state's spread across the beam and in the plane of the beam, at the far side of the layer.
  const float depth = layer.half_thickness * obliquity(layer.is_disc, state.position, state.direction);
  const Vec3 level{-helix.ty, helix.tx, 0};
  const float cosine = dot(level, state.axis_u);
  const float sine = dot(level, probe.axis_v);
  const auto spread = [&](float u, float v) {
    return u * u * (c(0, 0) + square(depth) * c(2, 2)) + 2 * u * v * c(0, 1) +
           v * v * (c(1, 1) + square(depth) * c(3, 3));
  };
  const float secant_squared = 1 + square(helix.cot_theta);
  const float max_chi2 = context.options.max_chi2;
  // On a disc, a track that is not radial sees a share of each pitch in each direction.
  const float slant = layer.is_disc ? square(helix.sideways()) / square(transverse(state.position)) : 0;
  const float aside = spread(cosine, sine) + noise + coarsest * layer.variance_phi + slant * layer.variance_along;
  const float along = layer.variance_along * (layer.is_disc ? square(helix.cot_theta) : 1);
  const float z = (spread(-sine, cosine) + noise) * secant_squared + along;
  const float half_aside = min(std::sqrt(max_chi2 * aside) + 0.1F, max_half_width);
  const float half_z = min(std::sqrt(max_chi2 * z) + 0.3F * std::sqrt(secant_squared), max_half_width * secant_squared);

  Matches matches;
  for_each_hit(context.hits.bin_start.data(), layer, window_on(layer, helix, half_aside, half_z), [&](int index) {
    const Offset offset = probe.offset_of(context.hits.points[index].position);
    if (std::fabs(cosine * offset.u + sine * offset.v) > half_aside ||
        square(cosine * offset.v - sine * offset.u) * secant_squared > square(half_z)) {
      return;
    }
    const Spacepoint point = context.hits.points[index];
    matches.insert(index, context.score(context.residual(probe, point, noise), point));
  });
  return matches;
}

}  // namespace lorentz::tracking::detail
