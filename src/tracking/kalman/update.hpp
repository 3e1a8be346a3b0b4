#pragma once

#include "tracking/kalman/hit.hpp"

namespace lorentz::tracking::detail {

/// Moves a state by a change of its five parameters.
template <class R>
LORENTZ_INLINE void displace(StateOf<R>& state, const R (&change)[5]) {
  const Vector3<R> axis_v = state.axis_v();
  state.position = state.position + change[0] * state.axis_u + change[1] * axis_v;
  state.direction = normalized(state.direction + change[2] * state.axis_u + change[3] * axis_v);
  state.axis_u = normalized(cross(axis_v, state.direction));
  state.qop += change[4];
}

/// A hit against a predicted state, within some centimetres along it.
///
/// The hit is taken as a point in space with no extent off its module, and is compared with the track in the plane
/// across the track. So the state never has to be moved to a module, and all hits of a layer update it in one place.
/// A strip is compared in the one direction that is across both it and the track.
template <class R>
class Residual {
 public:
  /// `noise` is a variance to add in both directions.
  LORENTZ_INLINE Residual(const StateOf<R>& state, const Vector3<R>& field, const HitOf<R>& hit, R noise = 0) {
    const MaskOf<R> is_strip = hit.reach > 0;
    Vector3<R> axes[2] = {state.axis_u, state.axis_v()};
    Vector3<R> d = hit.position - state.position;
    R place = 0;
    if (any(is_strip)) {
      place = place_on_strip(hit, state, field);
      d = choose(is_strip, d + place * hit.axis_v, d);
    }

    const Symmetric<5, R>& c = state.covariance;
    const R path = dot(d, state.direction);
    const R sag = curvature_per_tesla / 2 * square(path);
    const R sag_u = -sag * dot(field, axes[1]);
    const R sag_v = sag * dot(field, axes[0]);
    offset_u_ = dot(d, axes[0]) - state.qop * sag_u;
    offset_v_ = dot(d, axes[1]) - state.qop * sag_v;
    LORENTZ_UNROLL
    for (int i = 0; i < 5; ++i) {
      cross_u_[i] = c(i, 0) + path * c(i, 2) + sag_u * c(i, 4);
      cross_v_[i] = c(i, 1) + path * c(i, 3) + sag_v * c(i, 4);
    }
    Symmetric<2, R> spread{{noise + cross_u_[0] + path * cross_u_[2] + sag_u * cross_u_[4],
                            cross_v_[0] + path * cross_v_[2] + sag_u * cross_v_[4],
                            noise + cross_v_[1] + path * cross_v_[3] + sag_v * cross_v_[4]}};
    if (any(is_strip)) {
      const R foreshortening = turn_to_strip(is_strip, hit.axis_v, axes, spread);
      overshoot_ = choose<R>(is_strip, square(max(fabs(place) - hit.reach, 0.0F) * foreshortening) / spread(1, 1), 0);
    }

    // An update that shrank a variance by more than this would leave rounding errors only.
    constexpr float least_share = 3e-6F;
    spread(0, 0) *= 1 + least_share;
    spread(1, 1) *= 1 + least_share;
    // The inverse is kept as L D Lᵀ, which loses no digits on a long, slanted cell.
    const Symmetric<2, R> total = spread + projected_covariance(hit, axes[0], axes[1]);
    weight_u_ = 1 / total(0, 0);
    slope_ = total(0, 1) * weight_u_;
    const R rest = total(1, 1) - slope_ * total(0, 1);
    determinant_ = total(0, 0) * rest;
    weight_v_ = choose<R>(is_strip, 0, 1 / rest);
  }

  /// Not finite, or negative, if the state's covariance has broken down.
  [[nodiscard]] LORENTZ_INLINE R chi2() const { return weight_u_ * square(offset_u_) + weight_v_ * square(rest()); }

  /// The chi2 of the distance by which the track misses the end of a strip.
  [[nodiscard]] LORENTZ_INLINE R overshoot() const { return overshoot_; }

  /// Of the residual's covariance; a strip's length counts as an error here.
  [[nodiscard]] LORENTZ_INLINE R determinant() const { return determinant_; }

  /// The Kalman update of the state that it was made from.
  LORENTZ_INLINE void update(StateOf<R>& state, MaskOf<R> wanted = true) const {
    StateOf<R> updated = state;
    R cross_rest[5];
    R change[5];
    LORENTZ_UNROLL
    for (int i = 0; i < 5; ++i) {
      cross_rest[i] = cross_v_[i] - slope_ * cross_u_[i];
      const R gain_u = weight_u_ * cross_u_[i];
      const R gain_v = weight_v_ * cross_rest[i];
      change[i] = gain_u * offset_u_ + gain_v * rest();
      LORENTZ_UNROLL
      for (int j = 0; j < 5; ++j) {
        if (j <= i) updated.covariance(i, j) -= gain_u * cross_u_[j] + gain_v * cross_rest[j];
      }
    }
    displace(updated, change);
    state = choose(wanted, updated, state);
  }

 private:
  [[nodiscard]] LORENTZ_INLINE R rest() const { return offset_v_ - slope_ * offset_u_; }

  /// Turns the two directions of comparison until the second runs along the strip. Returns how much shorter the strip
  /// looks along the track than it is.
  LORENTZ_INLINE R turn_to_strip(MaskOf<R> is_strip, const Vector3<R>& strip, Vector3<R> (&axes)[2],
                                 Symmetric<2, R>& spread) {
    const R along_u = dot(strip, axes[0]);
    const R along_v = dot(strip, axes[1]);
    const R length = sqrt(square(along_u) + square(along_v));
    const R cosine = choose<R>(is_strip, along_v / length, 1);
    const R sine = choose<R>(is_strip, along_u / length, 0);
    const auto turn = [&](auto& u, auto& v) LORENTZ_INLINE_LAMBDA {
      const auto across = cosine * u - sine * v;
      v = sine * u + cosine * v;
      u = across;
    };
    turn(axes[0], axes[1]);
    turn(offset_u_, offset_v_);
    LORENTZ_UNROLL
    for (int i = 0; i < 5; ++i) turn(cross_u_[i], cross_v_[i]);
    spread = transform(Matrix<2, 2, R>{{{cosine, -sine}, {sine, cosine}}}, spread);
    return length;
  }

  R offset_u_, offset_v_;
  R cross_u_[5], cross_v_[5];  // the covariance of the state with the predicted offsets
  R slope_, weight_u_, weight_v_, determinant_;
  R overshoot_ = 0;
};

}  // namespace lorentz::tracking::detail
