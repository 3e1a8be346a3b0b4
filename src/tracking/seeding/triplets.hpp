#pragma once

// The three steps of the search: doublets, triplets, and a fourth hit that confirms a triplet.

#include "core/warp.hpp"
#include "tracking/seeding/extension.hpp"

namespace lorentz::tracking::detail {

/// A triplet's score and its inner and outer hits, in one word whose maximum is the best. Zero is none.
struct TripletKey {
  std::uint64_t bits = 0;

  LORENTZ_INLINE static TripletKey of(float score, int inner, int outer) {
    const auto rank = static_cast<std::uint64_t>(clamp(score * 512 + 32768, 1.0F, 65535.0F));
    return {rank << 48 | static_cast<std::uint64_t>(inner) << 24 | static_cast<std::uint64_t>(outer)};
  }
  [[nodiscard]] LORENTZ_INLINE int inner() const { return static_cast<int>(bits >> 24) & max_event_size; }
  [[nodiscard]] LORENTZ_INLINE int outer() const { return static_cast<int>(bits & max_event_size); }
};

/// The layers on which a middle hit's outer partner can lie, each once.
struct OuterLayers {
  static constexpr int capacity = 12;
  std::int16_t layers[capacity];
  int size = 0;

  /// Follows straight lines through the hit from both ends and the middle of the luminous region.
  LORENTZ_INLINE OuterLayers(const SeedContext& context, const Spacepoint& middle) {
    const GeometryView& geometry = context.geometry;
    bool has_inner = false;
    for (int end = -1; end <= 1; ++end) {
      const float cot_theta = (middle.position.z - static_cast<float>(end) * context.options.max_z0) / middle.radius;
      const Helix line{middle.position, middle.position.x / middle.radius, middle.position.y / middle.radius, cot_theta,
                       0};
      has_inner =
          has_inner ||
          Navigator(geometry, middle.layer, middle.position, cot_theta > 0, inwards).next(geometry, line).layer >= 0;
      Navigator navigator(geometry, middle.layer, middle.position, cot_theta > 0, outwards);
      for (int crossed = 0; crossed <= context.options.skipped_layers;) {
        const Crossing crossing = navigator.next(geometry, line);
        if (crossing.layer < 0 || geometry.layers[crossing.layer].pitch > context.options.max_pitch) break;
        add(crossing.layer);
        if (crossing.inside) ++crossed;
      }
    }
    if (!has_inner) size = 0;
  }

 private:
  LORENTZ_INLINE void add(int layer) {
    for (int i = 0; i < size; ++i) {
      if (layers[i] == layer) return;
    }
    if (size < capacity) layers[size++] = static_cast<std::int16_t>(layer);
  }
};

/// Where on a layer the tracks from the luminous region through a middle hit arrive. `max_d0` includes scattering.
LORENTZ_INLINE Window outer_window(const SeedContext& context, const Spacepoint& middle, const Layer& layer,
                                   float max_d0) {
  const float z = middle.position.z;
  const float max_z0 = context.options.max_z0;
  const float half_curvature = context.max_curvature / 2;
  const auto turn = [&](float radius) {
    const float sine = min(half_curvature * radius, 0.95F);
    return sine * arc_per_chord(square(sine));
  };

  Window window{fast_atan2(middle.position.y, middle.position.x)};
  float radius = layer.position + layer.half_thickness;
  if (layer.is_disc) {
    const float way = layer.position > 0 ? 1.0F : -1.0F;
    const float gap = std::fabs(layer.position - z);
    const float nearest = middle.radius * (1 + (gap - layer.half_thickness) / max(way * z + max_z0, 1.0F));
    window.low = nearest * (1 - square(turn(nearest)) / 6);
    window.high = middle.radius * (1 + (gap + layer.half_thickness) / max(way * z - max_z0, 1.0F));
    radius = min(window.high, layer.high);
  } else {
    const float least = (layer.position - layer.half_thickness) / middle.radius - 1;
    const float most = turn(radius) / turn(middle.radius) - 1;
    window.low = z + min((z - max_z0) * least, (z - max_z0) * most);
    window.high = z + max((z + max_z0) * least, (z + max_z0) * most);
  }
  window.half_phi = turn(radius) - turn(middle.radius) + max_d0 * (1 / middle.radius - 1 / radius);
  return window;
}

LORENTZ_INLINE Pair pair_of(Vec3 inner, Vec3 outer) {
  const Vec3 chord = outer - inner;
  const float length = transverse(chord);
  return {chord.x / length, chord.y / length, length, chord.z};
}

/// The curvature of the circle from the beam through a pair.
LORENTZ_INLINE float curvature_from_beam(const Pair& pair, Vec3 inner, float inner_radius, float outer_radius) {
  return 2 * (inner.x * pair.chord_y - inner.y * pair.chord_x) / (inner_radius * outer_radius);
}

/// A middle hit and an outer one that point at the luminous region.
struct Doublet {
  int middle, outer;
  float curvature_at_1_gev;
  Navigator inward;
};

struct Triplet {
  int doublet, inner;
  float score;
  Curvature curvature;
};

/// Scattering further in makes a track seem to miss the beam, by about this share of the radius for each unit of kink.
inline constexpr float miss_per_kink = 0.6F;

/// Calls found(doublet) for a middle hit's doublets: all, or one lane's share of them.
template <int Lanes, class Found>
LORENTZ_INLINE void find_doublets(const SeedContext& context, int index, int lane, const Found& found) {
  const GeometryView& geometry = context.geometry;
  const Spacepoint middle = context.hits.points[index];
  const lorentz::detail::Warp warp;
  const OuterLayers outer_layers(context, middle);
  warp.rejoin();
  if (outer_layers.size == 0) return;
  const Navigator inward[2] = {{geometry, middle.layer, middle.position, false, inwards},
                               {geometry, middle.layer, middle.position, true, inwards}};
  const float kink =
      context.kink_variance(geometry.layers[middle.layer], middle.position.z / middle.radius, {context.max_curvature});
  const float max_d0 = context.options.max_d0 + 2 * miss_per_kink * middle.radius * std::sqrt(kink);

  const auto try_outer = [&](int outer_index) {
    const Spacepoint& outer = context.hits.points[outer_index];
    const Pair pair = pair_of(middle.position, outer.position);
    const float curvature = curvature_from_beam(pair, middle.position, middle.radius, outer.radius);
    const float z0 = middle.position.z - pair.rise * arc(middle.radius, curvature) / arc(pair.length, curvature);
    if ((std::fabs(curvature) - context.max_curvature) * middle.radius * outer.radius < 2 * max_d0 &&
        std::fabs(z0) < context.options.max_z0 && outer.radius > middle.radius && context.used(outer_index) == 0) {
      found(Doublet{index, outer_index, context.curvature_at_1_gev, pair.rise > 0 ? inward[1] : inward[0]});
    }
  };
  for (int i = 0; i < outer_layers.size; ++i) {
    const Layer& layer = geometry.layers[outer_layers.layers[i]];
    for_each_hit<Lanes>(context.hits.bin_start.data(), layer, outer_window(context, middle, layer, max_d0), try_outer,
                        lane);
  }
}

/// Calls found(inner, score, curvature) for each hit further in that continues a doublet.
template <class Found>
LORENTZ_INLINE void find_triplets(const SeedContext& context, const Doublet& doublet, const Found& found) {
  const Spacepoint& middle = context.hits.points[doublet.middle];
  const Spacepoint& outer = context.hits.points[doublet.outer];
  const Layer& layer = context.geometry.layers[middle.layer];
  const Pair pair = pair_of(middle.position, outer.position);

  // The curvature is only known for as far as the track's distance from the beam is.
  Curvature curvature{curvature_from_beam(pair, middle.position, middle.radius, outer.radius)};
  const float d0_variance =
      square(context.options.max_d0) / context.options.max_chi2 +
      context.kink_variance(layer, pair.rise / pair.length, curvature) * square(miss_per_kink * middle.radius) +
      2 * layer.variance_phi * square(middle.radius / pair.length);
  curvature.variance = d0_variance * square(2 / (middle.radius * outer.radius));
  extend(context, pair, middle.position, layer, curvature, doublet.inward,
         [&](int inner, float score, Curvature refined) {
           const float excess = std::fabs(refined.value) - context.max_curvature;
           if (excess < 0 || square(excess) < refined.variance) found(inner, score, refined);
         });
}

/// A triplet's score with that of its best fourth hit; very low if it has none.
LORENTZ_INLINE float confirm(const SeedContext& context, const Doublet& doublet, const Triplet& triplet) {
  const Spacepoint& outer = context.hits.points[doublet.outer];
  const Pair pair = pair_of(context.hits.points[doublet.middle].position, outer.position);
  float best = -unreachable;
  extend(context, pair, outer.position, context.geometry.layers[outer.layer], triplet.curvature,
         Navigator(context.geometry, outer.layer, outer.position, pair.rise > 0, outwards),
         [&](int, float score, Curvature) { best = max(best, score); });
  return triplet.score + best;
}

}  // namespace lorentz::tracking::detail
