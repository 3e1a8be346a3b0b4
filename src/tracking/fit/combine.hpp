#pragma once

#include "tracking/kalman/update.hpp"

namespace lorentz::tracking::detail {

/// The weighted mean of two independent estimates of one track, at nearly the same place, in the frame of the first.
LORENTZ_INLINE TrackState combine(TrackState first, TrackState second, Vec3 field) {
  const float path = dot(first.position - second.position, first.direction) / dot(second.direction, first.direction);
  transport_covariance(second.covariance, helix_step(second, field, path));

  const Vec3 axes[2] = {first.axis_u, first.axis_v()};
  const Vec3 own_axes[2] = {second.axis_u, second.axis_v()};
  Matrix<4, 5> rotation{};
  Matrix<1, 5> difference;
  LORENTZ_UNROLL
  for (int i = 0; i < 2; ++i) {
    LORENTZ_UNROLL
    for (int j = 0; j < 2; ++j) rotation(i, j) = rotation(i + 2, j + 2) = dot(axes[i], own_axes[j]);
    difference(0, i) = dot(second.position - first.position, axes[i]);
    difference(0, i + 2) = dot(second.direction, axes[i]);
  }
  difference(0, 4) = second.qop - first.qop;
  transport_covariance(second.covariance, rotation);

  // A (A + B)⁻¹ B has no difference in it, so it keeps its digits when one estimate is far better than the other.
  const Cholesky<5> sum(first.covariance + second.covariance);
  const Matrix<5, 5> a = sum.whiten<5>(first.covariance);
  const Matrix<5, 5> b = sum.whiten<5>(second.covariance);
  const Matrix<1, 5> d = sum.whiten<1>(difference);
  float change[5] = {};
  LORENTZ_UNROLL
  for (int i = 0; i < 5; ++i) {
    LORENTZ_UNROLL
    for (int k = 0; k < 5; ++k) change[i] += a(i, k) * d(0, k);
  }
  first.covariance = symmetric_product(a, b);
  displace(first, change);
  return first;
}

}  // namespace lorentz::tracking::detail
