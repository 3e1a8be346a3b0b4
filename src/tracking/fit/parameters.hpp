#pragma once

// From the filter's states to the parameters that users get.

#include "lorentz/tracking/geometry.hpp"

#include "tracking/kalman/propagate.hpp"

namespace lorentz::tracking::detail {

/// The parameters of a state that is on a surface. The first two are its offsets from `origin` along two axes; a change
/// of the state's parameter i moves it off the surface, and it takes a path of slide[i] to get back.
LORENTZ_INLINE Parameters parameters_on(const TrackState& state, Vec3 field, Vec3 origin, Vec3 first, Vec3 second,
                                        const float (&slide)[5]) {
  const Vec3 t = state.direction;
  const float sin_theta = transverse(t);
  const Vec3 along_phi = (1 / square(sin_theta)) * Vec3{-t.y, t.x, 0};
  const Vec3 along_theta{t.z * t.x / sin_theta, t.z * t.y / sin_theta, -sin_theta};
  const Vec3 bend = state.qop * bending(t, field);
  const Vec3 axes[2] = {state.axis_u, state.axis_v()};

  Matrix<5, 5> jacobian;
  LORENTZ_UNROLL
  for (int i = 0; i < 5; ++i) {
    const Vec3 moved = slide[i] * t + (i < 2 ? axes[i % 2] : Vec3{});
    const Vec3 turned = slide[i] * bend + (i == 2 || i == 3 ? axes[i % 2] : Vec3{});
    jacobian(0, i) = dot(moved, first);
    jacobian(1, i) = dot(moved, second);
    jacobian(2, i) = dot(turned, along_phi);
    jacobian(3, i) = dot(turned, along_theta);
    jacobian(4, i) = i == 4 ? 1 : 0;
  }
  const Vec3 offset = state.position - origin;
  return {{dot(offset, first), dot(offset, second), std::atan2(t.y, t.x), std::atan2(sin_theta, t.z), state.qop},
          transform(jacobian, state.covariance)};
}

/// For a state at its nearest to the z axis.
LORENTZ_INLINE Parameters perigee_parameters(const TrackState& state, Vec3 field) {
  // There, the position and the direction are at right angles across the beam.
  const auto across = [](Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y; };
  const Vec3 t = state.direction;
  const Vec3 x = state.position;
  const Vec3 axis_v = state.axis_v();
  const float scale = -1 / (across(t, t) + state.qop * across(x, bending(t, field)));
  const float slide[5] = {scale * across(state.axis_u, t), scale * across(axis_v, t), scale * across(state.axis_u, x),
                          scale * across(axis_v, x), 0};
  return parameters_on(state, field, {}, normalized(Vec3{-t.y, t.x, 0}), {0, 0, 1}, slide);
}

/// For a state in a module's plane.
LORENTZ_INLINE Parameters module_parameters(const TrackState& state, Vec3 field, const Sensor& sensor) {
  const Vec3 normal = cross(sensor.axis_u, sensor.axis_v);
  const float scale = -1 / dot(state.direction, normal);
  const float slide[5] = {scale * dot(state.axis_u, normal), scale * dot(state.axis_v(), normal), 0, 0, 0};
  return parameters_on(state, field, sensor.centre, sensor.axis_u, sensor.axis_v, slide);
}

/// Finite, with a positive definite covariance.
LORENTZ_INLINE bool is_sound(const Parameters& parameters) {
  float sum = 0;
  LORENTZ_UNROLL
  for (const float value : parameters.values) sum += value;
  return is_finite(sum) && Cholesky<5>(parameters.covariance).positive();
}

}  // namespace lorentz::tracking::detail
