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
    if (!(helix.outward() > 0)) return {};
    // Inwards, the path ends at the beam.
    const float reach = min(max_turn / max(std::fabs(helix.curvature), 1e-9F),
                            sense == inwards ? 1.2F * helix.outward() : unreachable);
    const float per_cot = 1 / helix.cot_theta;
    while (true) {
      const bool cylinders_left = cylinder >= 0 && cylinder < geometry.cylinders;
      const float to_cylinder = cylinders_left ? helix.path_to_radius(geometry.layers[cylinder].position) : unreachable;
      const float limit = to_cylinder == unreachable ? reach : min(reach, way * to_cylinder);

      // A track that is nearly across the beam may have changed its mind about z; it meets no disc.
      const bool heads_on = helix.cot_theta * static_cast<float>(disc_step) * way > 0;
      while (heads_on && disc >= geometry.cylinders && disc < geometry.layer_count) {
        const Layer& layer = geometry.layers[disc];
        const float path = (layer.position - helix.position.z) * per_cot;
        if (!(way * path <= limit)) break;
        const int index = disc;
        disc = static_cast<std::int16_t>(disc + disc_step);
        const float slack = margin * std::fabs(path) + layer.half_thickness * std::fabs(per_cot);
        const float depth = depth_in(layer, transverse(helix.after(path).position));
        if (depth > -slack) return {index, path, depth > slack};
      }

      if (to_cylinder == unreachable || !(way * to_cylinder <= reach)) return {};
      const int index = cylinder;
      const Layer& layer = geometry.layers[index];
      cylinder = static_cast<std::int16_t>(cylinder + sense);
      const float slack = margin * std::fabs(to_cylinder) * (1 + std::fabs(helix.cot_theta)) +
                          layer.half_thickness * std::fabs(helix.cot_theta);
      const float depth = depth_in(layer, helix.position.z + to_cylinder * helix.cot_theta);
      if (depth > -slack) return {index, to_cylinder, depth > slack};
    }
  }

 private:
  LORENTZ_INLINE static float depth_in(const Layer& layer, float along) {
    return min(along - layer.low, layer.high - along);
  }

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
