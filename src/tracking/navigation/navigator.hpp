#pragma once

#include "lorentz/tracking/geometry.hpp"

#include "tracking/navigation/helix.hpp"

namespace lorentz::tracking::detail {

/// Along the flight or against it.
enum Sense : std::int8_t { inwards = -1, outwards = 1 };

struct Crossing {
  int layer = -1;  ///< -1: there are no more
  float path = 0;
  bool inside = false;  ///< well clear of the layer's edges, so that a hit is to be expected
};

/// Walks through the layers that a track crosses. It merges the cylinders, by radius, with the discs, by z, so that it
/// looks at each layer once, and it stops where the track turns back towards the beam.
struct Navigator {
  std::int16_t cylinder = 0, disc = 0;  ///< the next of each to look at
  Sense sense = outwards;
  std::int8_t disc_step = 1;

  Navigator() = default;

  /// Starts at a point of a layer, which is then behind it.
  LORENTZ_INLINE Navigator(const GeometryView& geometry, int layer, Vec3 point, bool towards_positive_z, Sense way)
      : sense(way), disc_step(static_cast<std::int8_t>(towards_positive_z ? way : -way)) {
    const bool on_disc = layer >= geometry.cylinders;
    const int above = on_disc ? first_above(geometry, 0, geometry.cylinders, transverse(point))
                              : first_above(geometry, geometry.cylinders, geometry.layer_count, point.z);
    cylinder = static_cast<std::int16_t>(on_disc ? above - (sense < 0 ? 1 : 0) : layer + sense);
    disc = static_cast<std::int16_t>(on_disc ? layer + disc_step : above - (disc_step < 0 ? 1 : 0));
  }

  /// The next layer that the helix crosses, or passes within `margin` times the path of.
  LORENTZ_INLINE Crossing next(const GeometryView& geometry, const Helix& helix, float margin = 0.02F) {
    constexpr float max_turn = 1.6F;
    const auto way = static_cast<float>(sense);
    // Inwards, the path ends at the beam.
    const float reach =
        min(max_turn / max(std::fabs(helix.curvature), 1e-9F), sense == inwards ? 1.2F * helix.outward() : 1e9F);
    const float per_cot = 1 / helix.cot_theta;
    // A track that is nearly across the beam may have changed its mind about z; it meets no disc.
    const bool heads_on = helix.cot_theta * static_cast<float>(disc_step) * way > 0;
    const auto path_to_cylinder = [&] {
      return cylinder >= 0 && cylinder < geometry.cylinders ? helix.path_to_radius(geometry.layers[cylinder].position)
                                                            : unreachable;
    };

    // One loop with one way out, so that a warp's threads leave it together.
    Crossing crossing;
    float to_cylinder = path_to_cylinder();
    for (bool more = helix.outward() > 0; more;) {
      const float limit = to_cylinder == unreachable ? unreachable : way * to_cylinder;
      const bool discs_left = heads_on && disc >= geometry.cylinders && disc < geometry.layer_count;
      const float to_disc =
          discs_left ? (geometry.layers[disc].position - helix.position.z) * per_cot : way * unreachable;
      const bool is_disc = way * to_disc < limit;
      const float path = is_disc ? to_disc : to_cylinder;
      more = (is_disc ? way * to_disc : limit) <= reach;
      if (more) {
        const int index = is_disc ? disc : cylinder;
        const Layer& layer = geometry.layers[index];
        const float along =
            is_disc ? transverse(helix.after(path).position) : helix.position.z + path * helix.cot_theta;
        const float slope = std::fabs(is_disc ? per_cot : helix.cot_theta);
        const float slack = margin * std::fabs(path) * (is_disc ? 1 : 1 + slope) + layer.half_thickness * slope;
        const float depth = min(along - layer.low, layer.high - along);
        disc = static_cast<std::int16_t>(disc + (is_disc ? disc_step : 0));
        cylinder = static_cast<std::int16_t>(cylinder + (is_disc ? 0 : sense));
        more = !(depth > -slack);
        if (!more) crossing = {index, path, depth > slack};
        if (more && !is_disc) to_cylinder = path_to_cylinder();
      }
    }
    return crossing;
  }

 private:
  LORENTZ_INLINE static int first_above(const GeometryView& geometry, int begin, int end, float position) {
    while (begin < end) {
      const int middle = (begin + end) / 2;
      const bool above = geometry.layers[middle].position > position;
      begin = above ? begin : middle + 1;
      end = above ? middle : end;
    }
    return begin;
  }
};

}  // namespace lorentz::tracking::detail
