#pragma once

// A cheap path for navigation and seeding: a circle across the beam and a straight line along it.

#include "lorentz/tracking/field.hpp"
#include "lorentz/tracking/track.hpp"

#include "core/wide.hpp"

namespace lorentz::tracking::detail {

using namespace lorentz::detail;

/// The path to a surface that is never reached.
inline constexpr float unreachable = 1e30F;

/// sin(a) / a, (1 - cos(a)) / a² and (a - sin(a)) / a³, from a². Good to 1e-6 up to a = 1, and to 2e-3 up to a = 2.
template <class R>
struct Turn {
  R first, second, third;

  LORENTZ_INLINE explicit Turn(R a2)
      : second(0.5F - a2 * (1.0F / 24 - a2 * (1.0F / 720 - a2 * (1.0F / 40320)))),
        third(1.0F / 6 - a2 * (1.0F / 120 - a2 * (1.0F / 5040 - a2 * (1.0F / 362880)))) {
    first = 1 - a2 * third;
  }
};

/// asin(x) / x, from x². Good to 2e-5 up to x = 0.4, and to 1% up to x = 0.8.
template <class R>
LORENTZ_INLINE R arc_per_chord(R x2) {
  return 1 + x2 * (1.0F / 6 + x2 * (3.0F / 40 + x2 * (15.0F / 336 + x2 * 0.05F)));
}

/// The length of the arc over a chord.
template <class R>
LORENTZ_INLINE R arc(R chord, R curvature) {
  return chord * arc_per_chord(square(chord * curvature / 2));
}

/// Paths on a Helix are measured across the beam.
template <class R>
struct HelixOf {
  Vector3<R> position;
  R tx = 0, ty = 0;  ///< the direction across the beam; a unit vector
  R cot_theta = 0;
  R curvature = 0;  ///< positive if it turns anticlockwise

  [[nodiscard]] LORENTZ_INLINE HelixOf after(R path) const {
    const R angle = curvature * path;
    const Turn<R> turn(square(angle));
    const R ahead = path * turn.first;
    const R aside = path * angle * turn.second;
    const R cosine = 1 - curvature * aside;
    const R sine = curvature * ahead;
    return {position + Vector3<R>{ahead * tx - aside * ty, ahead * ty + aside * tx, path * cot_theta},
            cosine * tx - sine * ty, cosine * ty + sine * tx, cot_theta, curvature};
  }

  /// The whole path for each unit of path across the beam.
  [[nodiscard]] LORENTZ_INLINE R secant() const { return sqrt(1 + square(cot_theta)); }

  /// r times the cosine and the sine of the angle from the radial direction to the helix's.
  [[nodiscard]] LORENTZ_INLINE R outward() const { return position.x * tx + position.y * ty; }
  [[nodiscard]] LORENTZ_INLINE R sideways() const { return position.x * ty - position.y * tx; }

  /// The path, of either sign, to where it crosses this radius on its way out; `unreachable` if it does not.
  [[nodiscard]] LORENTZ_INLINE R path_to_radius(R radius) const {
    // In tau = 2 tan(curvature path / 2) / curvature the condition is a quadratic, and holds for a straight line too.
    const R gap = square(radius) - square(position.x) - square(position.y);
    const R leading = 1 - curvature * (sideways() + gap * curvature / 4);
    const R discriminant = square(outward()) + leading * gap;
    return choose<R>(discriminant > 0, path_of(gap / (outward() + sqrt(max(discriminant, 0.0F)))), float{unreachable});
  }

  /// The path, of either sign, to its point nearest to the beam.
  [[nodiscard]] LORENTZ_INLINE R path_to_perigee() const {
    const R toward = 1 - curvature * sideways();
    return path_of(-2 * outward() / (toward + sqrt(square(toward) + square(curvature * outward()))));
  }

 private:
  [[nodiscard]] LORENTZ_INLINE R path_of(R tau) const {
    const R x2 = square(curvature * tau / 2);
    return tau * (105 + 55 * x2) / (105 + x2 * (90 + 9 * x2));  // a Padé form of atan(x) / x
  }
};
using Helix = HelixOf<float>;

/// The helix that a state follows in the field's z component.
template <class R>
LORENTZ_INLINE HelixOf<R> helix_of(const StateOf<R>& state, const Vector3<R>& field) {
  const R per_sin_theta = 1 / max(transverse(state.direction), 1e-6F);
  return {state.position, state.direction.x * per_sin_theta, state.direction.y * per_sin_theta,
          state.direction.z * per_sin_theta, -curvature_per_tesla * field.z * state.qop * per_sin_theta};
}

}  // namespace lorentz::tracking::detail
