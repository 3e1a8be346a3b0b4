#pragma once

// A cheap path for navigation and seeding: a circle across the beam and a straight line along it.

#include "lorentz/tracking/field.hpp"
#include "lorentz/tracking/track.hpp"

namespace lorentz::tracking::detail {

/// The path to a surface that is never reached.
inline constexpr float unreachable = 1e30F;

/// sin(a) / a, (1 - cos(a)) / a² and (a - sin(a)) / a³, from a². Good to 1e-6 up to a = 1, and to 2e-3 up to a = 2.
struct Turn {
  float first, second, third;

  LORENTZ_INLINE explicit Turn(float a2)
      : second(0.5F - a2 * (1.0F / 24 - a2 * (1.0F / 720 - a2 * (1.0F / 40320)))),
        third(1.0F / 6 - a2 * (1.0F / 120 - a2 * (1.0F / 5040 - a2 * (1.0F / 362880)))) {
    first = 1 - a2 * third;
  }
};

/// asin(x) / x, from x². Good to 2e-5 up to x = 0.4, and to 1% up to x = 0.8.
LORENTZ_INLINE float arc_per_chord(float x2) {
  return 1 + x2 * (1.0F / 6 + x2 * (3.0F / 40 + x2 * (15.0F / 336 + x2 * 0.05F)));
}

/// The length of the arc over a chord.
LORENTZ_INLINE float arc(float chord, float curvature) { return chord * arc_per_chord(square(chord * curvature / 2)); }

/// Paths on a Helix are measured across the beam.
struct Helix {
  Vec3 position;
  float tx = 0, ty = 0;  ///< the direction across the beam; a unit vector
  float cot_theta = 0;
  float curvature = 0;  ///< positive if it turns anticlockwise

  [[nodiscard]] LORENTZ_INLINE Helix after(float path) const {
    const float angle = curvature * path;
    const Turn turn(square(angle));
    const float ahead = path * turn.first;
    const float aside = path * angle * turn.second;
    const float cosine = 1 - curvature * aside;
    const float sine = curvature * ahead;
    return {position + Vec3{ahead * tx - aside * ty, ahead * ty + aside * tx, path * cot_theta},
            cosine * tx - sine * ty, cosine * ty + sine * tx, cot_theta, curvature};
  }

  /// r times the cosine and the sine of the angle from the radial direction to the helix's.
  [[nodiscard]] LORENTZ_INLINE float outward() const { return position.x * tx + position.y * ty; }
  [[nodiscard]] LORENTZ_INLINE float sideways() const { return position.x * ty - position.y * tx; }

  /// The path, of either sign, to where it crosses this radius on its way out; `unreachable` if it does not.
  [[nodiscard]] LORENTZ_INLINE float path_to_radius(float radius) const {
    // In tau = 2 tan(curvature path / 2) / curvature the condition is a quadratic, and holds for a straight line too.
    const float gap = square(radius) - square(position.x) - square(position.y);
    const float leading = 1 - curvature * (sideways() + gap * curvature / 4);
    const float discriminant = square(outward()) + leading * gap;
    if (!(discriminant > 0)) return unreachable;
    return path_of(gap / (outward() + std::sqrt(discriminant)));
  }

  /// The path, of either sign, to its point nearest to the beam.
  [[nodiscard]] LORENTZ_INLINE float path_to_perigee() const {
    const float toward = 1 - curvature * sideways();
    return path_of(-2 * outward() / (toward + std::sqrt(square(toward) + square(curvature * outward()))));
  }

 private:
  [[nodiscard]] LORENTZ_INLINE float path_of(float tau) const {
    const float x2 = square(curvature * tau / 2);
    return tau * (105 + 55 * x2) / (105 + x2 * (90 + 9 * x2));  // a Padé form of atan(x) / x
  }
};

/// The helix that a state follows in the field's z component.
LORENTZ_INLINE Helix helix_of(const TrackState& state, Vec3 field) {
  const float per_sin_theta = 1 / max(transverse(state.direction), 1e-6F);
  return {state.position, state.direction.x * per_sin_theta, state.direction.y * per_sin_theta,
          state.direction.z * per_sin_theta, -curvature_per_tesla * field.z * state.qop * per_sin_theta};
}

}  // namespace lorentz::tracking::detail
