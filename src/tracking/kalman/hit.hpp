#pragma once

#include "lorentz/tracking/event.hpp"
#include "lorentz/tracking/geometry.hpp"

#include "tracking/kalman/propagate.hpp"

namespace lorentz::tracking::detail {

/// A spacepoint with the directions of its errors.
template <class R>
struct HitOf {
  Vector3<R> position, axis_u, axis_v;
  R variance_u, variance_v;
  R reach = 0;  ///< half the length of a strip, which runs along axis_v; 0 for a hit that has both coordinates
};

template <class I>
LORENTZ_INLINE auto hit_of(const GeometryView& geometry, const Spacepoint* points, I index) {
  using R = decltype(to_real(index));
  const auto point = row_of(points, index);
  const auto sensor = row_of(geometry.sensors, point(&Spacepoint::module));
  HitOf<R> hit{point(&Spacepoint::position), sensor(&Sensor::axis_u), sensor(&Sensor::axis_v),
               point(&Spacepoint::variance_u), point(&Spacepoint::variance_v)};
  if (!geometry.has_strips_or_fans) return hit;
  hit.reach = choose<R>(sensor(&Sensor::channels_v) == 1, sqrt(3 * hit.variance_v), 0);
  const Vector3<R> normal = cross(hit.axis_u, hit.axis_v);
  hit.axis_v = normalized(hit.axis_v + sensor(&Sensor::fan) * (hit.position - sensor(&Sensor::centre)));
  hit.axis_u = cross(hit.axis_v, normal);
  return hit;
}

/// A hit's covariance as seen along a track: projected on two axes across it.
template <class R>
LORENTZ_INLINE Symmetric<2, R> projected_covariance(const HitOf<R>& hit, const Vector3<R>& axis_u,
                                                    const Vector3<R>& axis_v) {
  const R uu = dot(axis_u, hit.axis_u);
  const R uv = dot(axis_u, hit.axis_v);
  const R vu = dot(axis_v, hit.axis_u);
  const R vv = dot(axis_v, hit.axis_v);
  return {{uu * uu * hit.variance_u + uv * uv * hit.variance_v, uu * vu * hit.variance_u + uv * vv * hit.variance_v,
           vu * vu * hit.variance_u + vv * vv * hit.variance_v}};
}

/// How far along a strip a track crosses its module; 0 for any other hit.
template <class R>
LORENTZ_INLINE R place_on_strip(const HitOf<R>& hit, const StateOf<R>& state, const Vector3<R>& field) {
  const Vector3<R> normal = cross(hit.axis_u, hit.axis_v);
  const Vector3<R> bend = state.qop * bending(state.direction, field);
  const R per_slope = 1 / dot(state.direction, normal);
  const R straight = dot(hit.position - state.position, normal) * per_slope;
  const R path = 2 * straight / (1 + sqrt(max(1 + 2 * straight * dot(bend, normal) * per_slope, 0.0F)));
  const R place = dot(point_ahead(state, bend, path) - hit.position, hit.axis_v);
  return choose<R>(hit.reach > 0, clamp(place, -3 * hit.reach, 3 * hit.reach), 0);
}

}  // namespace lorentz::tracking::detail
