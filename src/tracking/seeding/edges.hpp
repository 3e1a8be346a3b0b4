#pragma once

// The search for triplets: the edges from a middle hit to outer hits are listed, and those from inner hits are tried
// against the list, a run of hits across the lanes at a time.

#include "core/lockstep.hpp"
#include "tracking/seeding/search.hpp"

namespace lorentz::tracking::detail {

/// A range of slopes dz / ds, where s is the path across the beam.
struct Slopes {
  float low, high;

  [[nodiscard]] LORENTZ_INLINE bool empty() const { return !(low < high); }
  [[nodiscard]] LORENTZ_INLINE Slopes within(Slopes other) const { return {max(low, other.low), min(high, other.high)}; }
};

/// The helix from the beam through a middle hit and another.
struct Edge {
  Real slope, curvature;
  Real per_length;  ///< of the chord across the beam
  Real radius;      ///< of the other hit; NaN if it is not there
};

struct OuterEdges {
  static constexpr int capacity = lane_count == 1 ? 8 : 128;
  int hit[capacity];
  float slope[capacity], curvature[capacity];
  float per_length[capacity];
  float slope_tolerance[capacity], bend_tolerance[capacity];  ///< squared
};

class MiddleHit {
 public:
  LORENTZ_INLINE MiddleHit(const SeedSearch& search, int index)
      : search_(search),
        index_(index),
        point_(search.hits.points[index]),
        from_beam_(point_.position - Vec3{search.geometry.beam.x, search.geometry.beam.y, 0}),
        layer_(search.geometry.layers[point_.layer]),
        per_radius_(1 / point_.radius),
        phi_(fast_atan2(point_.position.y, point_.position.x)),
        curvature_at_1_gev_(curvature_per_tesla * max(fabs(search.geometry.field.at(point_.position).z), 0.01F)),
        max_curvature_(curvature_at_1_gev_ / search.options.min_pt),
        straightness_(1 / arc_per_chord(square(min(max_curvature_ * point_.radius / 2, 0.9F)))) {
    const float kink = search.kink_variance(Row<Layer>{&layer_}, layer_.is_disc, point_.position.z * per_radius_,
                                            Curvature<float>{max_curvature_}, curvature_at_1_gev_);
    max_d0_ = search.options.max_d0 + 2 * miss_per_kink * point_.radius * sqrt(kink);
    const int zone = layer_.row(layer_.along(point_.position)) * Neighbour::zones / layer_.rows;
    neighbours_ = search.geometry.first_neighbour + 2 * (point_.layer * Neighbour::zones + zone);
  }

  /// Calls found(triplet) for its triplets. `Threads` threads can share them, each taking some ranges of slope.
  template <int Threads, class Found>
  LORENTZ_INLINE void find_triplets(int thread, const Found& found) const {
    constexpr float hits_per_run = 24;  // narrower ranges pair fewer edges in vain, but leave lanes empty
    const GeometryView& geometry = search_.geometry;
    const float max_z0 = search_.options.max_z0;
    const Slopes luminous = slopes_from(geometry.beam.z - max_z0, geometry.beam.z + max_z0);
    const float runs_per_eta = occupancy(geometry, search_.hits) / (Layer::columns * hits_per_run * Threads);
    for (int k = neighbours_[1]; k < neighbours_[2] && neighbours_[0] < neighbours_[1]; ++k) {
      const Layer& outer = geometry.layers[geometry.neighbours[k].layer];
      const Slopes all = slopes_to(geometry.neighbours[k], luminous);
      if (all.empty()) continue;
      const float eta_span = (all.high - all.low) / (1 + fabs(all.low + all.high) / 2);
      const int parts = Threads * (1 + static_cast<int>(min(runs_per_eta * eta_span, 16.0F)));
      const float width = (all.high - all.low) / static_cast<float>(parts);
      for (int part = thread; part < parts; part += Threads) {
        search_part(outer, {all.low + width * static_cast<float>(part), all.low + width * static_cast<float>(part + 1)}, found);
      }
    }
  }

 private:
  /// Of the helices through it that meet the beam between two values of z.
  [[nodiscard]] LORENTZ_INLINE Slopes slopes_from(float low_z, float high_z) const {
    const float low = (point_.position.z - high_z) * per_radius_;
    const float high = (point_.position.z - low_z) * per_radius_;
    return {min(low, low * straightness_), max(high, high * straightness_)};
  }

  /// Those of some slopes for which a layer is one to pair with.
  [[nodiscard]] LORENTZ_INLINE Slopes slopes_to(const Neighbour& neighbour, Slopes wanted) const {
    const int skipped = search_.options.skipped_layers;
    const bool usable = neighbour.low[skipped] < neighbour.high[skipped] &&
                        search_.geometry.layers[neighbour.layer].pitch <= search_.options.max_pitch;
    return usable ? wanted.within(slopes_from(neighbour.low[skipped], neighbour.high[skipped])) : Slopes{0, 0};
  }

  /// The hits of a layer that tracks with these slopes can reach.
  [[nodiscard]] LORENTZ_INLINE WindowHits reach(const Layer& layer, Slopes slopes, Sense sense) const {
    const float off_axis = fabs(search_.geometry.beam.x) + fabs(search_.geometry.beam.y);
    const auto way = static_cast<float>(sense);
    const float r = point_.radius;
    const float z = point_.position.z;
    const auto sine_at = [&](float radius) { return min(max_curvature_ * radius / 2 + max_d0_ / radius, 0.95F); };
    Window window{phi_};
    float radius = layer.position + way * (layer.half_thickness + off_axis);
    float cosine = 0;  // the least of the angle between the track and the radial direction
    if (layer.is_disc) {
      const float gap = fabs(layer.position - z);
      const float steepest = way * (layer.position - z) > 0 ? slopes.high : -slopes.low;
      const float flattest = way * (layer.position - z) > 0 ? slopes.low : -slopes.high;
      radius = r + way * ((gap + layer.half_thickness) / max(flattest, 1e-3F) + off_axis);
      radius = clamp(radius, max(layer.low, 1.0F), layer.high);
      cosine = sqrt(1 - square(max(sine_at(r), sine_at(radius))));
      const float nearest = r + way * (cosine * (gap - layer.half_thickness) / max(steepest, 1e-3F) - off_axis);
      if (!(way * (radius - nearest) > 0)) return {};
      window.low = min(nearest, radius);
      window.high = max(nearest, radius);
    } else {
      cosine = sqrt(1 - square(max(sine_at(r), sine_at(radius))));
      const float longest = (radius - r) / cosine;
      const float shortest = radius - r - 2 * way * (layer.half_thickness + off_axis);
      const float least = sense == outwards ? slopes.low : slopes.high;
      const float most = sense == outwards ? slopes.high : slopes.low;
      window.low = z + min(least * shortest, least * longest);
      window.high = z + max(most * shortest, most * longest);
      if (window.low > layer.high || window.high < layer.low) return {};
    }
    window.half_phi = fabs(radius - r) * (max_curvature_ / 2 + (max_d0_ + off_axis) * per_radius_ / radius) * 2 / (1 + cosine);
    return {search_.hits.bin_start.data(), layer, window};
  }

  /// To the next hits of a run, which it then leaves behind.
  LORENTZ_INLINE Edge edges_to(WindowHits& run, Sense sense) const {
    const Nodes& nodes = search_.nodes;
    const int first = run.begin;
    const Real radius = choose<Real>(lane_numbers() < run.end - first, load_lanes(nodes.radius + first), NAN);
    run.begin += lane_count;
    const Real dx = load_lanes(nodes.x + first) - from_beam_.x;
    const Real dy = load_lanes(nodes.y + first) - from_beam_.y;
    const Real length = sqrt(dx * dx + dy * dy);
    const Real scale = static_cast<float>(sense) / (length * radius);
    const Real curvature = (from_beam_.x * dy - from_beam_.y * dx) * scale * (2 * per_radius_);
    const Real x2 = square(min(fabs(curvature), max_curvature_) * length) * 0.25F;
    const Real chord_per_arc = 1 - x2 * (1.0F / 6 + x2 * 0.056F);
    const Real per_length = scale * radius;
    return {(load_lanes(nodes.z + first) - from_beam_.z) * per_length * chord_per_arc, curvature, fabs(per_length), radius};
  }

  template <class Found>
  LORENTZ_INLINE void search_part(const Layer& outer, Slopes slopes, const Found& found) const {
    OuterEdges edges;
    WindowHits run = reach(outer, slopes, outwards);
    for (bool more = true; more;) {
      int count = 0;
      while (count + lane_count <= OuterEdges::capacity && (more = run.has_more())) {
        const int first = run.begin;
        const Edge edge = edges_to(run, outwards);
        const Real bend = min(fabs(edge.curvature), max_curvature_);
        const Real z0 = from_beam_.z - search_.geometry.beam.z - edge.slope * arc<Real>(point_.radius, bend);
        const Mask good = edge.radius > point_.radius && edge.slope >= slopes.low && edge.slope < slopes.high &&
                          (fabs(edge.curvature) - max_curvature_) * edge.radius < 2 * max_d0_ * per_radius_ &&
                          fabs(z0) < search_.options.max_z0;
        for_lanes(good, [&](int lane) {
          edges.hit[count] = first + lane;
          edges.slope[count] = lane_of(edge.slope, lane);
          edges.curvature[count] = lane_of(edge.curvature, lane);
          edges.per_length[count++] = lane_of(edge.per_length, lane);
        });
      }
      if (count > 0) link(edges, count, set_tolerances(edges, count, outer), found);
    }
  }

  /// An edge's share of the variances of a triplet's two kinks, from the pitches of its ends.
  LORENTZ_INLINE Real slope_noise(const Layer& other, Real slope, Real per_length) const {
    return (z_variance(Row<Layer>{&other}, other.is_disc, slope) + 2 * z_variance(Row<Layer>{&layer_}, layer_.is_disc, slope)) *
           square(per_length);
  }
  LORENTZ_INLINE Real angle_noise(const Layer& other, Real per_length) const {
    return (other.variance_phi + 2 * layer_.variance_phi) * square(per_length);
  }

  /// Returns the slopes that an inner edge must have to go with any of them, but for its own noise.
  LORENTZ_INLINE Slopes set_tolerances(OuterEdges& edges, int count, const Layer& outer) const {
    const float max_chi2 = search_.options.max_chi2;
    const float stray = 2 * search_.options.max_d0 * square(per_radius_);  // of the curvature, for a displaced track
    for (int j = 0; j < count; j += lane_count) {
      const Mask there = lane_numbers() < count - j;
      const Real slope = choose<Real>(there, load_lanes(edges.slope + j), 0);
      const Real curvature = choose<Real>(there, load_lanes(edges.curvature + j), 0);
      const Real per_length = choose<Real>(there, load_lanes(edges.per_length + j), 0);
      const Real kink = search_.kink_variance(Row<Layer>{&layer_}, layer_.is_disc, slope,
                                              Curvature<Real>{curvature, square(stray) / max_chi2}, Real(curvature_at_1_gev_));
      store_lanes(edges.slope_tolerance + j, max_chi2 * (kink * (1 + square(slope)) + slope_noise(outer, slope, per_length)));
      store_lanes(edges.bend_tolerance + j,
                  4 * max_chi2 * (kink + angle_noise(outer, per_length) +
                                  search_.miss_variance<Real>(kink, point_.radius) * square(per_radius_)));
    }
    Slopes all{unreachable, -unreachable};
    float widest = 0;
    for (int j = 0; j < count; ++j) {
      all = {min(all.low, edges.slope[j]), max(all.high, edges.slope[j])};
      widest = max(widest, edges.slope_tolerance[j]);
    }
    return {all.low - 1.2F * sqrt(widest), all.high + 1.2F * sqrt(widest)};
  }

  template <class Found>
  LORENTZ_INLINE void link(const OuterEdges& edges, int count, Slopes slopes, const Found& found) const {
    const float max_chi2 = search_.options.max_chi2;
    for (int k = neighbours_[0]; k < neighbours_[1]; ++k) {
      const Neighbour& neighbour = search_.geometry.neighbours[k];
      const Slopes wanted = slopes_to(neighbour, slopes);
      if (wanted.empty()) continue;
      const Layer& inner = search_.geometry.layers[neighbour.layer];
      for (WindowHits run = reach(inner, wanted, inwards); run.has_more();) {
        const int first = run.begin;
        const Edge edge = edges_to(run, inwards);
        const Mask good = edge.radius < point_.radius && edge.slope > slopes.low && edge.slope < slopes.high &&
                          (fabs(edge.curvature) - 1.3F * max_curvature_) * edge.radius < 2 * max_d0_ * per_radius_;
        if (!any(good)) continue;
        const Real own_slope = choose<Real>(good, max_chi2 * slope_noise(inner, edge.slope, edge.per_length), -unreachable);
        const Real own_bend = 4 * max_chi2 * angle_noise(inner, edge.per_length);
        for (int j = 0; j < count; ++j) {
          const Mask linked = square(edge.slope - edges.slope[j]) - own_slope < edges.slope_tolerance[j] &&
                              square((edge.curvature - edges.curvature[j]) * edge.radius) - own_bend < edges.bend_tolerance[j];
          for_lanes(linked, [&](int lane) { found(Triplet{first + lane, index_, edges.hit[j], curvature_at_1_gev_}); });
        }
      }
    }
  }

  const SeedSearch& search_;
  int index_;
  Spacepoint point_;
  Vec3 from_beam_;
  const Layer& layer_;
  float per_radius_, phi_;
  float curvature_at_1_gev_, max_curvature_;
  float straightness_;  // the radius over the longest path to it
  float max_d0_;        // scattering included
  const int* neighbours_;
};

}  // namespace lorentz::tracking::detail
