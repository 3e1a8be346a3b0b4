#pragma once

// First estimates of a track from two or three of its hits.

#include "tracking/kalman/material.hpp"
#include "tracking/kalman/update.hpp"

namespace lorentz::tracking::detail {

struct Momentum {
  float qop = 0, variance = 0;

  /// What scattering is to be expected at, given the error.
  [[nodiscard]] LORENTZ_INLINE float qop_squared() const { return square(qop) + variance; }
};

/// The scattering of a particle that crosses a hit's layer.
LORENTZ_INLINE float scattering_at(const GeometryView& geometry, const Spacepoint& point, Vec3 direction,
                                   float qop_squared, float mass) {
  const Layer& layer = geometry.layers[point.layer];
  return scattering_variance(geometry.thickness(layer.material + layer.wall_material, layer.is_disc,
                                                obliquity(layer.is_disc, point.position, direction)),
                             qop_squared, mass);
}

/// The momentum from the kink between the two chords through three hits, in the order of flight.
LORENTZ_INLINE Momentum estimate_momentum(const GeometryView& geometry, const Spacepoint& first,
                                          const Spacepoint& middle, const Spacepoint& last, float mass) {
  const Vec3 before = middle.position - first.position;
  const Vec3 after = last.position - middle.position;
  const float per_before = 1 / norm(before);
  const float per_after = 1 / norm(after);
  const Vec3 kink = per_after * after - per_before * before;
  const Vec3 direction = normalized(square(per_before) * before + square(per_after) * after);
  const Vec3 field = geometry.field.at((1.0F / 3) * (first.position + middle.position + last.position));
  const Vec3 bend = (norm(before) + norm(after)) / 2 * bending(direction, field);
  const float per_bend = 1 / max(norm(bend), 1e-9F);
  const Vec3 aside = per_bend * bend;
  const float qop = dot(kink, aside) * per_bend;

  const auto variance = [&](const Spacepoint& point) {
    return projected_covariance(hit_of(geometry, &point, 0), aside, aside)(0, 0);
  };
  const float measured = variance(first) * square(per_before) + variance(middle) * square(per_before + per_after) +
                         variance(last) * square(per_after);
  const float scattered = scattering_at(geometry, middle, direction, square(qop) + measured * square(per_bend), mass);
  return {qop, (measured + scattered) * square(per_bend)};
}

/// The state at a hit, of a track of known momentum that also goes through another hit, which lies `towards` from it.
/// Its covariance has no correlations between position, direction and momentum, and is multiplied by `inflation`.
LORENTZ_INLINE TrackState estimate_state(const GeometryView& geometry, const Spacepoint& at, const Spacepoint& other,
                                         Sense towards, Momentum momentum, float mass, float inflation) {
  const Vec3 chord = other.position - at.position;
  const float length = norm(chord);
  const Vec3 field = geometry.field.at(at.position + (1.0F / 3) * chord);

  // The chord has the direction that the helix has half way, but for a slightly different dip.
  TrackState state{.position = at.position, .direction = (static_cast<float>(towards) / length) * chord};
  const float path = arc(length, momentum.qop * norm(bending(state.direction, field)));
  const Vec3 axial = (dot(state.direction, field) / max(dot(field, field), 1e-12F)) * field;
  const float half_turn = min(square(curvature_per_tesla * momentum.qop * path / 2) * dot(field, field), 2.0F);
  state.direction = normalized(Turn(half_turn).first * axial + (state.direction - axial));
  state.axis_u = normalized(Vec3{-state.direction.y, state.direction.x + 1e-12F, 0});
  state.qop = momentum.qop;
  helix_step(state, field, -static_cast<float>(towards) * path / 2);
  state.position = at.position;

  const Vec3 axis_v = state.axis_v();
  const Symmetric<2> here = projected_covariance(hit_of(geometry, &at, 0), state.axis_u, axis_v);
  const Symmetric<2> both = here + projected_covariance(hit_of(geometry, &other, 0), state.axis_u, axis_v);
  const Vec3 bend = (length / 2) * bending(state.direction, field);
  const float scattering = scattering_at(geometry, at, state.direction, momentum.qop_squared(), mass);
  Symmetric<5>& c = state.covariance;
  c(0, 0) = here(0, 0);
  c(0, 1) = here(0, 1);
  c(1, 1) = here(1, 1);
  c(2, 2) = both(0, 0) / square(length) + scattering + momentum.variance * square(dot(bend, state.axis_u));
  c(2, 3) = both(0, 1) / square(length);
  c(3, 3) = both(1, 1) / square(length) + scattering + momentum.variance * square(dot(bend, axis_v));
  c(4, 4) = momentum.variance;
  LORENTZ_UNROLL
  for (float& value : c.values) value *= inflation;
  return state;
}

}  // namespace lorentz::tracking::detail
