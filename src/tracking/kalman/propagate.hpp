#pragma once

#include "lorentz/tracking/field.hpp"
#include "lorentz/tracking/track.hpp"

#include "tracking/navigation/helix.hpp"

namespace lorentz::tracking::detail {

/// The change of direction per mm and per unit of qop.
template <class R>
LORENTZ_INLINE Vector3<R> bending(Vector3<R> direction, Vector3<R> field) {
  return curvature_per_tesla * cross(direction, field);
}

/// The parabola that follows a state for a short path. `bend` is its change of direction per mm.
template <class R>
LORENTZ_INLINE Vector3<R> point_ahead(const StateOf<R>& state, const Vector3<R>& bend, R path) {
  return state.position + path * state.direction + (path * path / 2) * bend;
}

/// Moves a state along the helix of a uniform field, by a path of either sign that turns it by a radian at most.
/// Returns the Jacobian between the planes across the track at the two ends, less qop's trivial row.
///
/// The state's axes turn with the helix. That leaves the direction's own block an identity, and no direction singular.
template <class R>
LORENTZ_INLINE Matrix<4, 5, R> helix_step(StateOf<R>& state, const Vector3<R>& field, R path) {
  const Vector3<R> axis_v = state.axis_v();
  const Vector3<R> axis_u = state.axis_u;
  const Vector3<R> direction = state.direction;
  const auto to_global = [&](const Vector3<R>& a)
                             LORENTZ_INLINE_LAMBDA { return a.x * axis_u + a.y * axis_v + a.z * direction; };

  // In the state's own frame, the direction turns about `unit` times qop for each mm.
  const Vector3<R> unit =
      -curvature_per_tesla * Vector3<R>{dot(field, axis_u), dot(field, axis_v), dot(field, direction)};
  const Vector3<R> rate = state.qop * unit;
  const Vector3<R> w = path * rate;
  const R angle_squared = dot(w, w);
  const Turn<R> turn(angle_squared);

  // w × e and w × (w × e), for each axis e.
  const Vector3<R> once[3] = {{0, w.z, -w.y}, {-w.z, 0, w.x}, {w.y, -w.x, 0}};
  const Vector3<R> twice[3] = {{-square(w.y) - square(w.z), w.x * w.y, w.x * w.z},
                               {w.x * w.y, -square(w.x) - square(w.z), w.y * w.z},
                               {w.x * w.z, w.y * w.z, -square(w.x) - square(w.y)}};
  const Vector3<R> axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  const auto turned = [&](int i, float way) LORENTZ_INLINE_LAMBDA {
    return axes[i] + (way * turn.first) * once[i] + turn.second * twice[i];
  };
  const auto swept = [&](int i, float way) LORENTZ_INLINE_LAMBDA {
    return path * (axes[i] + (way * turn.second) * once[i] + turn.third * twice[i]);
  };

  // How far each parameter moves the end point, in the end's frame.
  const Vector3<R> kick = path * Vector3<R>{unit.y, -unit.x, 0};
  const Vector3<R> moved[5] = {turned(0, -1), turned(1, -1), swept(0, -1), swept(1, -1),
                               path * (turn.second * kick - turn.third * cross(w, kick))};
  const R turns[2][5] = {{0, 0, 1, 0, kick.x}, {0, 0, 0, 1, kick.y}};
  Matrix<4, 5, R> jacobian;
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

template <class R>
LORENTZ_INLINE void transport_covariance(Symmetric<5, R>& covariance, const Matrix<4, 5, R>& jacobian) {
  const Matrix<4, 5, R> product = jacobian * covariance;
  const Symmetric<4, R> block = symmetric_product(product, jacobian);
  LORENTZ_UNROLL
  for (int i = 0; i < Symmetric<4, R>::size; ++i) covariance.values[i] = block.values[i];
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
template <class R>
LORENTZ_INLINE void propagate(StateOf<R>& state, Vector3<R>& field, const FieldView& map, R path,
                              MaskOf<R> moving = true) {
  constexpr float max_angle = 0.6F;
  constexpr float max_step = 600;
  constexpr float max_steps = 16;
  constexpr float gauss = 0.28867513F;  // 1 / sqrt(12)
  const R steps_per_mm = max(curvature_per_tesla * fabs(state.qop * field.z) / max_angle, 1 / max_step);
  const IntOf<R> steps = choose<IntOf<R>>(moving, 1 + to_int(clamp(fabs(path) * steps_per_mm, 0.0F, max_steps)), 0);
  const R step = path / to_real(max(steps, 1));
  for (int i = 0; any(steps > i); ++i) {
    const Vector3<R> bend = state.qop * bending(state.direction, field);
    const Vector3<R> early = map.at(point_ahead(state, bend, (0.5F - gauss) * step));
    const Vector3<R> late = map.at(point_ahead(state, bend, (0.5F + gauss) * step));
    const Vector3<R> mean = 0.5F * (early + late);
    const Vector3<R> twist = (curvature_per_tesla * state.qop * step * gauss / 2) * cross(early, late);
    const Vector3<R> heading = state.direction + (step / 2) * bend;
    StateOf<R> moved = state;
    transport_covariance(moved.covariance, helix_step(moved, mean + twist, step));
    moved.position = moved.position - (state.qop * square(step) * gauss / 2) * bending(heading, late - early);
    state = choose(steps > i, moved, state);
    field = choose(steps > i, mean + (0.25F / gauss) * (late - early), field);
  }
}

/// The path, of either sign, to where a state comes nearest to a point on its way.
template <class R>
LORENTZ_INLINE R path_to(const StateOf<R>& state, Vector3<R> field, Vector3<R> point) {
  const Vector3<R> chord = point - state.position;
  const R ahead = dot(chord, state.direction);
  const Vector3<R> bend = state.qop * bending(state.direction, field);
  // For a point far off, the chord's length is the better guide; for one beside the track, its projection is.
  const R length = norm(chord);
  return choose(fabs(ahead) > 0.5F * length && length > 20, copysign(arc(length, norm(bend)), ahead), ahead);
}

}  // namespace lorentz::tracking::detail
