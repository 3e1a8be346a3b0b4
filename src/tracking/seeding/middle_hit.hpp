#pragma once

#include "tracking/seeding/search.hpp"

namespace lorentz::tracking::detail {

/// Of slopes dz / ds, where s is the path across the beam, or of curvatures.
struct Range {
  float low, high;

  [[nodiscard]] LORENTZ_INLINE bool empty() const { return !(low < high); }
  [[nodiscard]] LORENTZ_INLINE Range within(Range other) const { return {max(low, other.low), min(high, other.high)}; }
  [[nodiscard]] LORENTZ_INLINE Range with(float x) const { return {min(low, x), max(high, x)}; }
  [[nodiscard]] LORENTZ_INLINE Range widened(float by) const { return {low - by, high + by}; }
};

/// Where on other layers the partners of a seed's middle hit can be.
class MiddleHit {
 public:
  LORENTZ_INLINE MiddleHit(const SeedSearch& search, int node)
      : search_(search),
        node_(node),
        site_(search.nodes.sites[node]),
        from_beam_{search.nodes.x[node], search.nodes.y[node], search.nodes.z[node]},
        radius_(search.nodes.radius[node]),
        per_radius_(1 / radius_),
        layer_(search.geometry.layers[static_cast<unsigned>(site_.first_neighbour) / (2 * Neighbour::zones)]),
        max_curvature_(site_.curvature_at_1_gev / search.options.min_pt),
        straightness_(1 / arc_per_chord(square(min(max_curvature_ * radius_ / 2, 0.9F)))),
        neighbours_(search.geometry.first_neighbour + site_.first_neighbour) {}

 protected:
  /// Of the helices through it that meet the beam between two values of z.
  [[nodiscard]] LORENTZ_INLINE Range slopes_from(float low_z, float high_z) const {
    const float low = (from_beam_.z - high_z) * per_radius_;
    const float high = (from_beam_.z - low_z) * per_radius_;
    return {min(low, low * straightness_), max(high, high * straightness_)};
  }

  /// Those of some slopes for which a layer is one to pair with.
  [[nodiscard]] LORENTZ_INLINE Range slopes_to(const Neighbour& neighbour, Range wanted) const {
    const int skipped = search_.options.skipped_layers;
    const bool usable = neighbour.low[skipped] < neighbour.high[skipped] &&
                        search_.geometry.layers[neighbour.layer].pitch <= search_.options.max_pitch;
    return usable ? wanted.within(slopes_from(neighbour.low[skipped], neighbour.high[skipped])) : Range{0, 0};
  }

  /// The hits of a layer that edges with these slopes and curvatures can reach. `slack` over the hit's radius widens
  /// the curvatures.
  [[nodiscard]] LORENTZ_INLINE WindowHits reach(const Layer& layer, Sense sense, Range slopes, Range curvatures,
                                                float slack) const {
    const float off_axis = fabs(search_.geometry.beam.x) + fabs(search_.geometry.beam.y);
    const auto way = static_cast<float>(sense);
    const float r = radius_;
    const float z = from_beam_.z;
    const auto sine_at = [&](float radius) { return min(max_curvature_ * radius / 2 + site_.max_d0 / radius, 0.95F); };
    Window window{site_.phi};
    float radius = layer.position + way * (layer.half_thickness + off_axis);
    float least_step = 0;  // in radius
    float cosine = 0;      // the least of the angle between the track and the radial direction
    if (layer.is_disc) {
      const float gap = fabs(layer.position - z);
      const float steepest = way * (layer.position - z) > 0 ? slopes.high : -slopes.low;
      const float flattest = way * (layer.position - z) > 0 ? slopes.low : -slopes.high;
      radius = r + way * ((gap + layer.half_thickness) / max(flattest, 1e-3F) + off_axis);
      radius = clamp(radius, max(layer.low, 1.0F), layer.high);
      cosine = sqrt(1 - square(max(sine_at(r), sine_at(radius))));
      const float nearest = r + way * (cosine * (gap - layer.half_thickness) / max(steepest, 1e-3F) - off_axis);
      if (!(way * (radius - nearest) > 0)) return {};
      least_step = nearest - r;
      window.low = min(nearest, radius);
      window.high = max(nearest, radius);
    } else {
      cosine = sqrt(1 - square(max(sine_at(r), sine_at(radius))));
      const float longest = (radius - r) / cosine;
      const float shortest = radius - r - 2 * way * (layer.half_thickness + off_axis);
      least_step = shortest;
      const float least = sense == outwards ? slopes.low : slopes.high;
      const float most = sense == outwards ? slopes.high : slopes.low;
      window.low = z + min(least * shortest, least * longest);
      window.high = z + max(most * shortest, most * longest);
      if (window.low > layer.high || window.high < layer.low) return {};
    }
    // Phi changes by half the curvature for each unit of radius, and by more where the track is not radial.
    const float per_other = 1 / radius;
    const float most_step = (radius - r) * 2 / (1 + cosine);
    curvatures = curvatures.widened(slack * per_other)
                     .within(Range{0, 0}.widened(max_curvature_ + 2 * site_.max_d0 * per_radius_ * per_other));
    curvatures = curvatures.widened(2 * off_axis * per_radius_ * per_other);
    const Range turns = Range{least_step * curvatures.low, least_step * curvatures.low}
                            .with(least_step * curvatures.high)
                            .with(most_step * curvatures.low)
                            .with(most_step * curvatures.high);
    window.phi += (turns.low + turns.high) / 4;
    window.half_phi = (turns.high - turns.low) / 4;
    return {search_.nodes.bin_start, layer, window};
  }

  const SeedSearch& search_;
  int node_;
  Site site_;
  Vec3 from_beam_;
  float radius_, per_radius_;
  const Layer& layer_;
  float max_curvature_;
  float straightness_;  // the radius over the longest path to it
  const int* neighbours_;
};

}  // namespace lorentz::tracking::detail
