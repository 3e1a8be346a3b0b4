#pragma once

#include "lorentz/tracking/geometry.hpp"

#include "tracking/navigation/helix.hpp"

namespace lorentz::tracking::detail {

/// Along the flight or against it.
enum Sense : std::int8_t { inwards = -1, outwards = 1 };

template <class R>
struct CrossingOf {
  IntOf<R> layer = -1;  ///< -1: there are no more
  R path = 0;
  MaskOf<R> inside = false;  ///< well clear of the layer's edges, so that a hit is to be expected
};
using Crossing = CrossingOf<float>;

/// The first of some layers or shells, which are in order, that lies beyond a position.
template <class Surface>
LORENTZ_INLINE int first_above(const Surface* surfaces, int begin, int end, float position) {
  while (begin < end) {
    const int middle = (begin + end) / 2;
    const bool above = surfaces[middle].position > position;
    begin = above ? begin : middle + 1;
    end = above ? middle : end;
  }
  return begin;
}

/// Walks through the layers that a track crosses. It merges the cylinders, by radius, with the discs, by z, so that it
/// looks at each layer once, and it stops where the track turns back towards the beam.
template <class R>
struct NavigatorOf {
  IntOf<R> cylinder = 0, disc = 0;  ///< the next of each to look at
  IntOf<R> sense = 1, disc_step = 1;

  NavigatorOf() = default;

  /// Starts at a point of a layer, which is then behind it. For one lane.
  LORENTZ_INLINE NavigatorOf(const GeometryView& geometry, int layer, Vec3 point, bool towards_positive_z, Sense way)
      : sense(way), disc_step(towards_positive_z ? int{way} : -way) {
    const bool on_disc = layer >= geometry.cylinders;
    const int above = on_disc ? first_above(geometry.layers, 0, geometry.cylinders, transverse(point))
                              : first_above(geometry.layers, geometry.cylinders, geometry.layer_count, point.z);
    cylinder = above - (sense < 0 ? 1 : 0);
    disc = above - (disc_step < 0 ? 1 : 0);
    pass(geometry, layer, true);
  }

  /// Puts a layer behind it.
  LORENTZ_INLINE void pass(const GeometryView& geometry, IntOf<R> layer, MaskOf<R> passing) {
    cylinder = choose(passing && layer < geometry.cylinders, layer + sense, cylinder);
    disc = choose(passing && layer >= geometry.cylinders, layer + disc_step, disc);
  }

  /// The next layer that the helix crosses, or passes within `margin` times the path of.
  LORENTZ_INLINE CrossingOf<R> next(const GeometryView& geometry, const HelixOf<R>& helix, MaskOf<R> wanted = true,
                                    float margin = 0.02F) {
    using I = IntOf<R>;
    constexpr float max_turn = 1.6F;
    const R way = to_real(sense);
    // Inwards, the path ends at the beam.
    const R reach =
        min(max_turn / max(fabs(helix.curvature), 1e-9F), choose<R>(sense < 0, 1.2F * helix.outward(), 1e9F));
    const R per_cot = 1 / helix.cot_theta;
    // A track that is nearly across the beam may have changed its mind about z; it meets no disc.
    const MaskOf<R> heads_on = helix.cot_theta * to_real(disc_step) * way > 0;
    const auto position_of = [&](I layer) LORENTZ_INLINE_LAMBDA {
      return row_of(geometry.layers, clamp(layer, 0, geometry.layer_count - 1))(&Layer::position);
    };
    const auto distance_to_cylinder = [&]() LORENTZ_INLINE_LAMBDA {
      const R path = helix.path_to_radius(position_of(cylinder));
      return choose<R>(cylinder >= 0 && cylinder < geometry.cylinders && path != unreachable, way * path,
                       float{unreachable});
    };

    // One loop with one way out, so that a warp's threads leave it together.
    CrossingOf<R> crossing;
    R to_cylinder = distance_to_cylinder();
    for (MaskOf<R> more = wanted && helix.outward() > 0; any(more);) {
      const R to_disc = choose<R>(heads_on && disc >= geometry.cylinders && disc < geometry.layer_count,
                                  way * (position_of(disc) - helix.position.z) * per_cot, float{unreachable});
      const MaskOf<R> is_disc = to_disc < to_cylinder;
      const R distance = choose(is_disc, to_disc, to_cylinder);
      more = more && distance <= reach;
      if (!any(more)) continue;
      const I index = choose<I>(more, choose(is_disc, disc, cylinder), 0);
      const auto layer = row_of(geometry.layers, index);
      const R path = choose<R>(more, way * distance, 0);
      const R along =
          choose(is_disc, transverse(helix.after(path).position), helix.position.z + path * helix.cot_theta);
      const R slope = fabs(choose(is_disc, per_cot, helix.cot_theta));
      const R slack = margin * fabs(path) * choose<R>(is_disc, 1, 1 + slope) + layer(&Layer::half_thickness) * slope;
      const R depth = min(along - layer(&Layer::low), layer(&Layer::high) - along);
      pass(geometry, index, more);
      const MaskOf<R> found = more && depth > -slack;
      crossing = choose(found, CrossingOf<R>{index, path, depth > slack}, crossing);
      more = more && !found;
      if (any(more && !is_disc)) to_cylinder = choose(more && !is_disc, distance_to_cylinder(), to_cylinder);
    }
    return crossing;
  }
};
using Navigator = NavigatorOf<float>;

}  // namespace lorentz::tracking::detail
