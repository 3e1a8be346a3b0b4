#pragma once

// What the Kalman filters that find tracks do on one layer.

#include "tracking/kalman/flight.hpp"
#include "tracking/kalman/update.hpp"
#include "tracking/navigation/window.hpp"

namespace lorentz::tracking::detail {

struct FindContext {
  const GeometryView& geometry;
  const Hits& hits;
  const FindOptions& options;
  float occupancy;

  [[nodiscard]] LORENTZ_INLINE Residual<Real> residual(const FlightOf<Real>& flight, Int hit, Real noise) const {
    return {flight.state, flight.field, hit_of(geometry, hits.points.items.data(), hit), noise};
  }

  /// Minus infinity, in effect, for a hit that fails the cut.
  [[nodiscard]] LORENTZ_INLINE Real score(const Residual<Real>& residual, Real radius) const {
    const Real chi2 = residual.chi2() + residual.overshoot();
    return choose<Real>(chi2 >= 0 && chi2 < options.max_chi2 && residual.determinant() > 0,
                        hit_score(chi2, residual.determinant(), radius, occupancy), -unreachable);
  }
};

/// The best few hits of a layer, the best first.
struct Matches {
  static constexpr int capacity = 4;
  Int hits[capacity] = {-1, -1, -1, -1};
  Real scores[capacity] = {-unreachable, -unreachable, -unreachable, -unreachable};

  LORENTZ_INLINE void insert(Int hit, Real score) {
    LORENTZ_UNROLL
    for (int i = 0; i < capacity; ++i) {
      const Mask better = score > scores[i];
      const Int displaced_hit = hits[i];
      const Real displaced_score = scores[i];
      hits[i] = choose(better, hit, displaced_hit);
      scores[i] = choose(better, score, displaced_score);
      hit = choose(better, displaced_hit, hit);
      score = choose(better, displaced_score, score);
    }
  }

  /// Takes out the first hit of some lanes. Fixed indices keep the arrays in registers.
  LORENTZ_INLINE Int pop(Mask lanes) {
    const Int first = hits[0];
    LORENTZ_UNROLL
    for (int i = 0; i < capacity; ++i)
      hits[i] = choose<Int>(lanes, i + 1 < capacity ? hits[(i + 1) % capacity] : -1, hits[i]);
    return first;
  }
};

/// A quick test of whether a point is near a track.
template <class R>
struct Sieve {
  Vector3<R> origin, direction;
  Vector3<R> level, upright;  ///< across the track, each divided by the distance allowed along it
  R sag;                      ///< along `level`, for a unit of path squared

  [[nodiscard]] LORENTZ_INLINE bool passes(Vec3 point) const {
    const Vec3 d = point - origin;
    return max(fabs(dot(d, level) - sag * square(dot(d, direction))), fabs(dot(d, upright))) < 1;
  }
};

/// The hits that fit the tracks of some lanes, which have been propagated to their layers.
template <class LayerRow>
LORENTZ_INLINE Matches match_hits(const FindContext& context, const FlightOf<Real>& flight, Int layer_index,
                                  const LayerRow& layer, Real depth, Real noise, Mask wanted) {
  constexpr float coarsest = 3;  // a cluster's variance can be this many times its pitch's
  constexpr float max_half_width = 60;
  const GeometryView& geometry = context.geometry;
  const StateOf<Real>& state = flight.state;
  const HelixOf<Real> helix = helix_of(state, flight.field);
  const Symmetric<5, Real>& c = state.covariance;
  const Mask is_disc = layer_index >= geometry.cylinders;

  // The state's spread across the beam and in the plane of the beam, at the far side of the layer.
  const Vector3<Real> level{-helix.ty, helix.tx, 0};
  const Real cosine = dot(level, state.axis_u);
  const Real sine = dot(level, state.axis_v());
  const auto spread = [&](Real u, Real v) LORENTZ_INLINE_LAMBDA {
    return u * u * (c(0, 0) + square(depth) * c(2, 2)) + 2 * u * v * c(0, 1) +
           v * v * (c(1, 1) + square(depth) * c(3, 3));
  };
  const Real secant = helix.secant();
  const Real radius = transverse(state.position);
  const float max_chi2 = context.options.max_chi2;
  // On a disc, a track that is not radial sees a share of each pitch in each direction.
  const Real slant = choose<Real>(is_disc, square(helix.sideways() / radius), 0);
  const Real z_per_along = choose<Real>(is_disc, fabs(helix.cot_theta), 1);
  const Real variance_along = layer(&Layer::variance_along);
  const Real aside = spread(cosine, sine) + noise + coarsest * layer(&Layer::variance_phi) + slant * variance_along;
  const Real z = (spread(-sine, cosine) + noise) * square(secant) + variance_along * square(z_per_along);
  Real half_aside = min(sqrt(max_chi2 * aside) + 0.1F, max_half_width);
  Real max_half_z = max_half_width * square(secant);
  if (geometry.has_strips_or_fans) {
    const Real reach = layer(&Layer::strip_reach);
    half_aside += fabs(helix.curvature) * square(reach) / 2;
    max_half_z += reach * z_per_along;
  }
  const Real half_z = min(sqrt(max_chi2 * z) + 0.3F * secant, max_half_z);

  const WindowOf<Real> window = window_on(layer, is_disc, helix, half_aside, half_z);
  const Vector3<Real> scaled_level = (1 / half_aside) * level;
  const Sieve<Real> sieve{state.position, state.direction, scaled_level,
                          (secant / half_z) * cross(state.direction, level),
                          state.qop * dot(bending(state.direction, flight.field), scaled_level) / 2};
  WindowHits nearby[lane_count];
  open_windows(geometry, context.hits, layer_index, window, wanted, nearby);

  Matches matches;
  while (any(wanted)) {
    Int hit = 0;
    wanted = lanes_where(wanted, [&](int lane) {
      const Sieve<float> own = extract(sieve, lane);
      const int next = nearby[lane].next([&](int index) { return own.passes(context.hits.points[index].position); });
      set_lane(hit, lane, max(next, 0));
      prefetch(geometry.sensors + context.hits.points[max(next, 0)].module);
      return next >= 0;
    });
    if (!any(wanted)) continue;
    matches.insert(hit,
                   choose<Real>(wanted, context.score(context.residual(flight, hit, noise), radius), -unreachable));
  }
  return matches;
}

}  // namespace lorentz::tracking::detail
