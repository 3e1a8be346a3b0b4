#pragma once

// A plain track in double precision, moved by small Runge-Kutta steps, for checking the library's.

#include <array>
#include <functional>

#include "lorentz/tracking/field.hpp"
#include "lorentz/tracking/track.hpp"

namespace lorentz::test {

using Five = std::array<double, 5>;
using FieldFunction = std::function<Vec3d(Vec3d)>;

struct ReferenceTrack {
  Vec3d position, direction;
  double qop = 0;

  /// A state with its five parameters changed.
  static ReferenceTrack of(const tracking::TrackState& state, const Five& change = {}) {
    const Vec3d u = state.axis_u.as<double>();
    const Vec3d v = state.axis_v().as<double>();
    return {state.position.as<double>() + change[0] * u + change[1] * v,
            normalized(state.direction.as<double>() + change[2] * u + change[3] * v), state.qop + change[4]};
  }

  static ReferenceTrack at_perigee(const Five& p) {
    return {{-p[0] * std::sin(p[2]), p[0] * std::cos(p[2]), p[1]},
            {std::sin(p[3]) * std::cos(p[2]), std::sin(p[3]) * std::sin(p[2]), std::cos(p[3])},
            p[4]};
  }

  void move(double path, const FieldFunction& field) {
    const int steps = 1 + static_cast<int>(std::fabs(path) / 10);
    const double h = path / steps;
    const auto bend = [&](Vec3d x, Vec3d t) { return (0.000299792458 * qop) * cross(t, field(x)); };
    for (int i = 0; i < steps; ++i) {
      const Vec3d t1 = direction;
      const Vec3d k1 = bend(position, t1);
      const Vec3d t2 = t1 + h / 2 * k1;
      const Vec3d k2 = bend(position + h / 2 * t1, t2);
      const Vec3d t3 = t1 + h / 2 * k2;
      const Vec3d k3 = bend(position + h / 2 * t2, t3);
      const Vec3d t4 = t1 + h * k3;
      const Vec3d k4 = bend(position + h * t3, t4);
      position = position + h / 6 * (t1 + 2.0 * (t2 + t3) + t4);
      direction = normalized(t1 + h / 6 * (k1 + 2.0 * (k2 + k3) + k4));
    }
  }

  void move_to_plane(Vec3d origin, Vec3d normal, const FieldFunction& field) {
    for (int i = 0; i < 8; ++i) move(dot(origin - position, normal) / dot(direction, normal), field);
  }

  void move_to_perigee(const FieldFunction& field) {
    for (int i = 0; i < 12; ++i)
      move(-(position.x * direction.x + position.y * direction.y) / square(transverse(direction)), field);
  }

  /// Offsets along two axes, phi, theta and qop.
  [[nodiscard]] Five parameters(Vec3d origin, Vec3d first, Vec3d second) const {
    return {dot(position - origin, first), dot(position - origin, second), std::atan2(direction.y, direction.x),
            std::acos(direction.z), qop};
  }

  [[nodiscard]] Five perigee() const {
    return parameters({}, normalized(Vec3d{-direction.y, direction.x, 0}), {0, 0, 1});
  }
};

/// Central differences of a function of a change of the five parameters: result[row][column].
inline std::array<Five, 5> finite_differences(const std::function<Five(const Five&)>& function) {
  constexpr double step = 1e-5;
  std::array<Five, 5> jacobian{};
  for (int column = 0; column < 5; ++column) {
    Five change{};
    change[column] = step;
    const Five above = function(change);
    change[column] = -step;
    const Five below = function(change);
    for (int row = 0; row < 5; ++row) jacobian[row][column] = (above[row] - below[row]) / (2 * step);
  }
  return jacobian;
}

}  // namespace lorentz::test
