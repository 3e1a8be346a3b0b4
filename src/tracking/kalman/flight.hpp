#pragma once

// A track on its way through the detector, as finding and fitting both carry it.

#include "core/lockstep.hpp"
#include "tracking/kalman/material.hpp"
#include "tracking/kalman/propagate.hpp"

namespace lorentz::tracking::detail {

/// The next shells of walls that a track can reach.
template <class R>
struct ShellsAhead {
  IntOf<R> cylinder = 0, ring = 0, ring_step = 1;
};

template <class R>
struct FlightOf {
  StateOf<R> state;
  Vector3<R> field;  ///< at the state
  NavigatorOf<R> navigator;
  ShellsAhead<R> shells;
};
using Flight = FlightOf<float>;

/// Sets out from a state on a layer.
LORENTZ_INLINE Flight start_flight(const GeometryView& geometry, const TrackState& state, int layer, Sense sense) {
  const Navigator navigator(geometry, layer, state.position, state.direction.z > 0, sense);
  const int cylinder = first_above(geometry.shells, 0, geometry.cylinder_shells, transverse(state.position));
  const int ring = first_above(geometry.shells, geometry.cylinder_shells, geometry.shell_count, state.position.z);
  return {state,
          geometry.field.at(state.position),
          navigator,
          {cylinder - (sense < 0 ? 1 : 0), ring - (navigator.disc_step < 0 ? 1 : 0), navigator.disc_step}};
}

/// The wall of a shell at a place along it; an empty one in a gap.
LORENTZ_INLINE Wall wall_at(const GeometryView& geometry, const Shell& shell, float along) {
  const Wall* wall = geometry.walls + shell.first_wall;
  for (int count = shell.wall_count; count > 1; count -= count / 2) {
    if (wall[count / 2].low <= along) wall += count / 2;
  }
  return along >= wall->low && along < wall->high ? *wall : Wall{};
}

/// Adds the effects of the walls that lie between a point and a state, which has come from there by `path`.
template <class R>
LORENTZ_INLINE void cross_walls(const GeometryView& geometry, const Vector3<R>& from, R path, MaskOf<R> moved,
                                R qop_squared, float mass, Sense sense, FlightOf<R>& flight) {
  StateOf<R>& state = flight.state;
  const R radii[2] = {transverse(from), transverse(state.position)};
  const R heights[2] = {from.z, state.position.z};
  const auto cross = [&](bool is_ring, IntOf<R>& next, IntOf<R> step, const R(&across)[2],
                         const R(&along)[2]) LORENTZ_INLINE_LAMBDA {
    const int begin = is_ring ? geometry.cylinder_shells : 0;
    const int end = is_ring ? geometry.shell_count : geometry.cylinder_shells;
    for (MaskOf<R> more = moved && next >= begin && next < end; any(more); more = more && next >= begin && next < end) {
      const R position = row_of(geometry.shells, clamp(next, begin, end - 1))(&Shell::position);
      more = more && to_real(step) * (across[1] - position) > 0;
      if (!any(more)) continue;
      const R left = clamp((across[1] - position) / (across[1] - across[0]), 0.0F, 1.0F);
      const R place = along[1] - left * (along[1] - along[0]);
      R material = 0;
      R ionization = 0;
      for_lanes(more, [&](int lane) {
        const Wall wall = wall_at(geometry, geometry.shells[lane_of(next, lane)], lane_of(place, lane));
        set_lane(material, lane, wall.material);
        set_lane(ionization, lane, wall.ionization);
      });
      const R slant = clamp(fabs(path / (across[1] - across[0])), 1.0F, max_obliquity);
      const R thickness = geometry.thickness(material, is_ring, slant);
      // The kink lies behind the state, which it has therefore moved too.
      const R kink = scattering_variance(thickness, qop_squared, mass);
      const R lever = left * path;
      StateOf<R> crossed = state;
      LORENTZ_UNROLL
      for (int i = 0; i < 2; ++i) {
        crossed.covariance(i, i) += kink * square(lever);
        crossed.covariance(i, i + 2) += kink * lever;
        crossed.covariance(i + 2, i + 2) += kink;
      }
      lose_energy(crossed, ionization * thickness, qop_squared, mass, sense);
      state = choose(more, crossed, state);
      next = choose(more, next + step, next);
    }
  };
  cross(false, flight.shells.cylinder, int{sense}, radii, heights);
  cross(true, flight.shells.ring, flight.shells.ring_step, heights, radii);
}

/// Moves some lanes by a path of either sign. Walls on the way are crossed at the momentum that `qop_squared` gives.
LORENTZ_INLINE void fly(const GeometryView& geometry, FlightOf<Real>& flight, Real path, Mask moving, Real qop_squared,
                        float mass, Sense sense) {
  const Vector3<Real> from = flight.state.position;
  propagate(flight.state, flight.field, geometry.field, path, moving);
  cross_walls(geometry, from, path, moving, qop_squared, mass, sense, flight);
}

}  // namespace lorentz::tracking::detail
