#pragma once

#include "tracking/kalman/update.hpp"

namespace lorentz::tracking::detail {

/// The weighted mean of two independent estimates of one track, at nearly the same place, in the frame of the first.
template <class R>
LORENTZ_INLINE StateOf<R> combine(StateOf<R> first, StateOf<R> second, Vector3<R> field) {
  const R path = dot(first.position - second.position, first.direction) / dot(second.direction, first.direction);
  transport_covariance(second.covariance, helix_step(second, field, path));

  const Vector3<R> axes[2] = {first.axis_u, first.axis_v()};
  const Vector3<R> own_axes[2] = {second.axis_u, second.axis_v()};
  Matrix<4, 5, R> rotation{};
  R difference[5];
  LORENTZ_UNROLL
  for (int i = 0; i < 2; ++i) {
    LORENTZ_UNROLL
    for (int j = 0; j < 2; ++j) rotation(i, j) = rotation(i + 2, j + 2) = dot(axes[i], own_axes[j]);
    difference[i] = dot(second.position - first.position, axes[i]);
    difference[i + 2] = dot(second.direction, axes[i]);
  }
  difference[4] = second.qop - first.qop;
  transport_covariance(second.covariance, rotation);

  const Matrix<5, 5, R> gain =
      Cholesky<5, R>(first.covariance + second.covariance).template divide<5>(first.covariance);
  Matrix<5, 5, R> rest;
  R change[5] = {};
  LORENTZ_UNROLL
  for (int i = 0; i < 5; ++i) {
    LORENTZ_UNROLL
    for (int k = 0; k < 5; ++k) {
      change[i] += gain(i, k) * difference[k];
      rest(i, k) = R(i == k ? 1.0F : 0.0F) - gain(i, k);
    }
  }
  // Joseph's form stays positive whatever the rounding in the gain, which is large when one estimate is far the better.
  first.covariance = transform(rest, first.covariance) + transform(gain, second.covariance);
  displace(first, change);
  return first;
}

}  // namespace lorentz::tracking::detail
