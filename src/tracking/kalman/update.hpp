#pragma once

#include "lorentz/tracking/event.hpp"
#include "lorentz/tracking/geometry.hpp"

#include "tracking/kalman/propagate.hpp"

namespace lorentz::tracking::detail {

/// A hit's covariance as seen along a track: projected on the state's two axes.
LORENTZ_INLINE Symmetric<2> projected_covariance(const Spacepoint& point, const Sensor& sensor, Vec3 axis_u,
                                                 Vec3 axis_v) {
  const float uu = dot(axis_u, sensor.axis_u);
  const float uv = dot(axis_u, sensor.axis_v);
  const float vu = dot(axis_v, sensor.axis_u);
  const float vv = dot(axis_v, sensor.axis_v);
  return {{uu * uu * point.variance_u + uv * uv * point.variance_v,
           uu * vu * point.variance_u + uv * vv * point.variance_v,
           vu * vu * point.variance_u + vv * vv * point.variance_v}};
}

/// Where a point lies from a state, across the track, after the short path that brings the track level with it.
struct Offset {
  float path, u, v;
};

/// A state with what is needed to compare it with hits within some centimetres along it.
struct Probe {
  const TrackState& state;
  Vec3 axis_v;
  float bend_u, bend_v;  ///< per unit of qop

  LORENTZ_INLINE Probe(const TrackState& probed, Vec3 field)
      : state(probed),
        axis_v(probed.axis_v()),
        bend_u(-curvature_per_tesla * dot(field, axis_v)),
        bend_v(curvature_per_tesla * dot(field, probed.axis_u)) {}

  [[nodiscard]] LORENTZ_INLINE Offset offset_of(Vec3 point) const {
    const Vec3 d = point - state.position;
    const float path = dot(d, state.direction);
    const float sag = state.qop * square(path) / 2;
    return {path, dot(d, state.axis_u) - sag * bend_u, dot(d, axis_v) - sag * bend_v};
  }
};

/// Moves a state by a change of its five parameters.
LORENTZ_INLINE void displace(TrackState& state, const float (&change)[5]) {
  const Vec3 axis_v = state.axis_v();
  state.position = state.position + change[0] * state.axis_u + change[1] * axis_v;
  state.direction = normalized(state.direction + change[2] * state.axis_u + change[3] * axis_v);
  state.axis_u = normalized(cross(axis_v, state.direction));
  state.qop += change[4];
}

/// A hit against a predicted state.
///
/// The hit is taken as a point in space with no extent off its module, and is compared with the track in the plane
/// across the track. So the state never has to be moved to a module, and all hits of a layer update it in one place.
class Residual {
 public:
  /// `noise` is a variance to add in both directions.
  LORENTZ_INLINE Residual(const Probe& probe, const Spacepoint& point, const Sensor& sensor, float noise = 0)
      : offset_(probe.offset_of(point.position)) {
    const Symmetric<5>& c = probe.state.covariance;
    const float path = offset_.path;
    const float sag_u = probe.bend_u * square(path) / 2;
    const float sag_v = probe.bend_v * square(path) / 2;
    LORENTZ_UNROLL
    for (int i = 0; i < 5; ++i) {
      cross_u_[i] = c(i, 0) + path * c(i, 2) + sag_u * c(i, 4);
      cross_v_[i] = c(i, 1) + path * c(i, 3) + sag_v * c(i, 4);
    }
    const Symmetric<2> hit = projected_covariance(point, sensor, probe.state.axis_u, probe.axis_v);
    const float uu = hit(0, 0) + noise + cross_u_[0] + path * cross_u_[2] + sag_u * cross_u_[4];
    const float uv = hit(0, 1) + cross_v_[0] + path * cross_v_[2] + sag_u * cross_v_[4];
    const float vv = hit(1, 1) + noise + cross_v_[1] + path * cross_v_[3] + sag_v * cross_v_[4];
    // The inverse is kept as L D Lᵀ, which loses no digits on a long, slanted strip.
    slope_ = uv / uu;
    const float rest = vv - slope_ * uv;
    determinant_ = uu * rest;
    weight_u_ = 1 / uu;
    weight_v_ = 1 / rest;
  }

  /// Not finite, or negative, if the state's covariance has broken down.
  [[nodiscard]] LORENTZ_INLINE float chi2() const { return weight_u_ * square(offset_.u) + weight_v_ * square(rest()); }
  [[nodiscard]] LORENTZ_INLINE float determinant() const { return determinant_; }
  [[nodiscard]] LORENTZ_INLINE float path() const { return offset_.path; }

  /// The Kalman update of the state that was probed.
  LORENTZ_INLINE void update(TrackState& state) const {
    float cross_rest[5];
    float change[5];
    LORENTZ_UNROLL
    for (int i = 0; i < 5; ++i) {
      cross_rest[i] = cross_v_[i] - slope_ * cross_u_[i];
      const float gain_u = weight_u_ * cross_u_[i];
      const float gain_v = weight_v_ * cross_rest[i];
      change[i] = gain_u * offset_.u + gain_v * rest();
      LORENTZ_UNROLL
      for (int j = 0; j < 5; ++j) {
        if (j <= i) state.covariance(i, j) -= gain_u * cross_u_[j] + gain_v * cross_rest[j];
      }
    }
    displace(state, change);
  }

 private:
  [[nodiscard]] LORENTZ_INLINE float rest() const { return offset_.v - slope_ * offset_.u; }

  Offset offset_;
  float cross_u_[5], cross_v_[5];  // the covariance of the state with the predicted offsets
  float slope_, weight_u_, weight_v_, determinant_;
};

}  // namespace lorentz::tracking::detail
