#pragma once

#include "lorentz/tracking/field.hpp"
#include "lorentz/tracking/track.hpp"

#include "tracking/navigation/helix.hpp"

namespace lorentz::tracking::detail {

/// The change of direction per mm and per unit of qop.
LORENTZ_INLINE Vec3 bending(Vec3 direction, Vec3 field) { return curvature_per_tesla * cross(direction, field); }

/// Moves a state along the helix of a uniform field, by a path of either sign that turns it by a radian at most.
/// Returns the Jacobian between the planes across the track at the two ends, less qop's trivial row.
///
/// The state's axes turn with the helix. That leaves the direction's own block an identity, and no direction singular.
LORENTZ_INLINE Matrix<4, 5> helix_step(TrackState& state, Vec3 field, float path) {
  const Vec3 axis_v = state.axis_v();
  const Vec3 axis_u = state.axis_u;
  const Vec3 direction = state.direction;
  const auto to_global = [&](Vec3 a) { return a.x * axis_u + a.y * axis_v + a.z * direction; };

  // In the state's own frame, the direction turns about `unit` times qop for each mm.
  const Vec3 unit = -curvature_per_tesla * Vec3{dot(field, axis_u), dot(field, axis_v), dot(field, direction)};
  const Vec3 rate = state.qop * unit;
  const Vec3 w = path * rate;
  const float angle_squared = dot(w, w);
  const Turn turn(angle_squared);

  // w × e and w × (w × e), for each axis e.
  const Vec3 once[3] = {{0, w.z, -w.y}, {-w.z, 0, w.x}, {w.y, -w.x, 0}};
  const Vec3 twice[3] = {{-square(w.y) - square(w.z), w.x * w.y, w.x * w.z},
                         {w.x * w.y, -square(w.x) - square(w.z), w.y * w.z},
                         {w.x * w.z, w.y * w.z, -square(w.x) - square(w.y)}};
  const Vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  const auto turned = [&](int i, float way) { return axes[i] + (way * turn.first) * once[i] + turn.second * twice[i]; };
  const auto swept = [&](int i, float way) {
    return path * (axes[i] + (way * turn.second) * once[i] + turn.third * twice[i]);
  };

  // How far each parameter moves the end point, in the end's frame.
  const Vec3 kick = path * Vec3{unit.y, -unit.x, 0};
  const Vec3 moved[5] = {turned(0, -1), turned(1, -1), swept(0, -1), swept(1, -1),
                         path * (turn.second * kick - turn.third * cross(w, kick))};
  const float turns[2][5] = {{0, 0, 1, 0, kick.x}, {0, 0, 0, 1, kick.y}};
  Matrix<4, 5> jacobian;
  LORENTZ_UNROLL
  for (int i = 0; i < 5; ++i) {
    jacobian(0, i) = moved[i].x;
    jacobian(1, i) = moved[i].y;
    // A point that lands beyond the plane has turned too far.
    jacobian(2, i) = turns[0][i] - moved[i].z * rate.y;
    jacobian(3, i) = turns[1][i] + moved[i].z * rate.x;
  }

  state.position = state.position + to_global(swept(2, 1));
  state.direction = to_global(turned(2, 1));
  state.axis_u = to_global(turned(0, 1));
  return jacobian;
}

LORENTZ_INLINE void transport_covariance(Symmetric<5>& covariance, const Matrix<4, 5>& jacobian) {
  const Matrix<4, 5> product = jacobian * covariance;
  const Symmetric<4> block = symmetric_product(product, jacobian);
  LORENTZ_UNROLL
  for (int i = 0; i < Symmetric<4>::size; ++i) covariance.values[i] = block.values[i];
  LORENTZ_UNROLL
  for (int i = 0; i < 4; ++i) {
    covariance(4, i) = product(i, 4);
    covariance(i, i) *= 1 + 5e-7F;  // rounds up, so that strong correlations leave the matrix positive
  }
}

/// Moves a state and its covariance by a path of either sign. `field` is the field at the state, before and after.
///
/// Each step is a helix in the mean of the field at two Gauss points, turned and displaced for their difference (a
/// Magnus step). It is exact where the field is uniform. The covariance ignores the field's gradient.
LORENTZ_INLINE void propagate(TrackState& state, Vec3& field, const FieldView& map, float path) {
  constexpr float max_angle = 0.6F;
  constexpr float max_step = 600;
  constexpr float max_steps = 16;
  constexpr float gauss = 0.28867513F;  // 1 / sqrt(12)
  const float steps_per_mm = max(curvature_per_tesla * std::fabs(state.qop * field.z) / max_angle, 1 / max_step);
  const int steps = 1 + static_cast<int>(clamp(std::fabs(path) * steps_per_mm, 0.0F, max_steps));
  const float step = path / static_cast<float>(steps);
  for (int i = 0; i < steps; ++i) {
    const Vec3 bend = state.qop * bending(state.direction, field);
    const auto sample = [&](float s) { return map.at(state.position + s * state.direction + (s * s / 2) * bend); };
    const Vec3 early = sample((0.5F - gauss) * step);
    const Vec3 late = sample((0.5F + gauss) * step);
    const Vec3 mean = 0.5F * (early + late);
    const Vec3 twist = (curvature_per_tesla * state.qop * step * gauss / 2) * cross(early, late);
    const Vec3 heading = state.direction + (step / 2) * bend;
    transport_covariance(state.covariance, helix_step(state, mean + twist, step));
    state.position = state.position - (state.qop * square(step) * gauss / 2) * bending(heading, late - early);
    field = mean + (0.25F / gauss) * (late - early);
  }
}

/// The path, of either sign, to where a state comes nearest to a point on its way.
LORENTZ_INLINE float path_to(const TrackState& state, Vec3 field, Vec3 point) {
  const Vec3 chord = point - state.position;
  const float ahead = dot(chord, state.direction);
  const Vec3 bend = state.qop * bending(state.direction, field);
  // For a point far off, the chord's length is the better guide; for one beside the track, its projection is.
  const float length = norm(chord);
  return std::fabs(ahead) > 0.5F * length && length > 20 ? std::copysign(arc(length, norm(bend)), ahead) : ahead;
}

}  // namespace lorentz::tracking::detail
