#pragma once

// The search for triplets: the edges from a middle hit to outer hits are listed, and those from inner hits are tried
// against the list, a run of hits across the lanes at a time.

#include "tracking/seeding/middle_hit.hpp"

namespace lorentz::tracking::detail {

/// The helix from the beam through a middle hit and another.
struct Edge {
  Real slope, curvature;
  Real per_length;  ///< of the chord across the beam
  Real radius;      ///< of the other hit; NaN if it is not there
};

/// Some of the edges between a middle hit and one layer. A GPU takes them one at a time.
struct EdgeList {
  static constexpr int capacity = lane_count == 1 ? 1 : 128;
  int node[capacity];
  float slope[capacity], curvature[capacity], per_length[capacity], radius[capacity];
  int count;

  [[nodiscard]] LORENTZ_INLINE int size() const { return capacity == 1 ? 1 : count; }

  /// Lanes beyond the end have an edge that links with none.
  [[nodiscard]] LORENTZ_INLINE Edge from(int first) const {
    const Mask there = lane_numbers() < size() - first;
    const auto load = [&](const float* values, float otherwise)
                          LORENTZ_INLINE_LAMBDA { return choose<Real>(there, load_lanes(values + first), otherwise); };
    return {load(slope, 0), load(curvature, 0), load(per_length, 0), load(radius, NAN)};
  }
};

struct alignas(16) OuterEdges {
  int middle, layer;
  EdgeList list;
};

/// How far an inner edge may differ from each of them, squared.
struct Tolerances {
  float slope[EdgeList::capacity];
  float bend[EdgeList::capacity];  ///< of the curvature times the inner radius
};

class EdgeSearch : MiddleHit {
 public:
  using MiddleHit::MiddleHit;

  /// The threads that share a middle hit, each taking some ranges of slope.
  static constexpr int threads = runs_on_host ? 1 : 4;

  /// Calls found(edges) for one thread's share of the outer edges.
  template <class Found>
  LORENTZ_INLINE void find_edges(int thread, const Found& found) const {
    constexpr float hits_per_run = 24;  // narrower ranges pair fewer edges in vain, but leave lanes empty
    const GeometryView& geometry = search_.geometry;
    const float max_z0 = search_.options.max_z0;
    const Range luminous = slopes_from(geometry.beam.z - max_z0, geometry.beam.z + max_z0);
    const float runs_per_eta = occupancy(geometry, search_.hits) / (Layer::columns * hits_per_run * threads);
    for (int k = neighbours_[1]; k < neighbours_[2]; ++k) {
      const Range all = slopes_to(geometry.neighbours[k], luminous);
      if (all.empty()) continue;
      const float eta_span = (all.high - all.low) / (1 + fabs(all.low + all.high) / 2);
      const int parts = threads * (1 + static_cast<int>(min(runs_per_eta * eta_span, 16.0F)));
      const float width = (all.high - all.low) / static_cast<float>(parts);
      for (int part = thread; part < parts; part += threads) {
        search_part(geometry.neighbours[k].layer,
                    {all.low + width * static_cast<float>(part), all.low + width * static_cast<float>(part + 1)},
                    found);
      }
    }
  }

  /// Calls found(triplet) for each inner edge that goes on into one of these.
  template <class Found>
  LORENTZ_INLINE void link(const OuterEdges& outer, const Found& found) const {
    const EdgeList& edges = outer.list;
    constexpr float margin = 1.5F;  // for the inner edge's own noise
    Tolerances tolerances;
    set_tolerances(edges, search_.geometry.layers[outer.layer], tolerances);
    Range slopes{unreachable, -unreachable};
    Range curvatures = slopes;
    float widest[2] = {0, 0};
    for (int j = 0; j < edges.size(); ++j) {
      slopes = slopes.with(edges.slope[j]);
      curvatures = curvatures.with(edges.curvature[j]);
      widest[0] = max(widest[0], tolerances.slope[j]);
      widest[1] = max(widest[1], tolerances.bend[j]);
    }
    slopes = slopes.widened(margin * sqrt(widest[0]));

    for (int k = neighbours_[0]; k < neighbours_[1]; ++k) {
      const Neighbour& neighbour = search_.geometry.neighbours[k];
      const Range wanted = slopes_to(neighbour, slopes);
      if (wanted.empty()) continue;
      const Layer& inner = search_.geometry.layers[neighbour.layer];
      EdgeList inner_edges;
      gather(
          reach(inner, inwards, wanted, curvatures, margin * sqrt(widest[1])), inwards, inner_edges,
          [&](const Edge& edge) LORENTZ_INLINE_LAMBDA {
            return edge.radius < radius_ && edge.slope > slopes.low && edge.slope < slopes.high &&
                   (fabs(edge.curvature) - 1.3F * max_curvature_) * edge.radius < 2 * site_.max_d0 * per_radius_;
          },
          [&] { pair_up(inner, inner_edges, edges, tolerances, found); });
    }
  }

 private:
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
    return {(load_lanes(nodes.z + first) - from_beam_.z) * per_length * chord_per_arc, curvature, fabs(per_length),
            radius};
  }

  /// Lists the edges to those of a window's hits that pass a test, and calls flush() for each listful.
  template <class Test, class Flush>
  LORENTZ_INLINE void gather(WindowHits run, Sense sense, EdgeList& list, const Test& test, const Flush& flush) const {
    for (bool more = run.has_more(); more;) {
      int count = 0;
      // A CPU goes on without waiting to see which passed. A GPU's list is full at once, and it tries each hit in turn.
      do {
        const Int nodes = run.begin + lane_numbers();
        const Edge edge = edges_to(run, sense);
        const unsigned passed = lane_bits(test(edge));
        store_packed(list.node + count, nodes, passed);
        store_packed(list.slope + count, edge.slope, passed);
        store_packed(list.curvature + count, edge.curvature, passed);
        store_packed(list.per_length + count, edge.per_length, passed);
        store_packed(list.radius + count, edge.radius, passed);
        count += count_lanes(passed);
        more = run.has_more();
      } while (EdgeList::capacity > 1 && more && count + lane_count <= EdgeList::capacity);
      list.count = count;
      if (count > 0) flush();
    }
  }

  template <class Found>
  LORENTZ_INLINE void search_part(int layer, Range slopes, const Found& found) const {
    OuterEdges edges;
    edges.middle = node_;
    edges.layer = layer;
    gather(
        reach(search_.geometry.layers[layer], outwards, slopes, {-unreachable, unreachable}, 0), outwards, edges.list,
        [&](const Edge& edge) LORENTZ_INLINE_LAMBDA {
          const Real bend = min(fabs(edge.curvature), max_curvature_);
          const Real z0 = from_beam_.z - search_.geometry.beam.z - edge.slope * arc<Real>(radius_, bend);
          return edge.radius > radius_ && edge.slope >= slopes.low && edge.slope < slopes.high &&
                 (fabs(edge.curvature) - max_curvature_) * edge.radius < 2 * site_.max_d0 * per_radius_ &&
                 fabs(z0) < search_.options.max_z0;
        },
        [&] { found(edges); });
  }

  template <class Found>
  LORENTZ_INLINE void pair_up(const Layer& layer, const EdgeList& inner, const EdgeList& outer,
                              const Tolerances& tolerances, const Found& found) const {
    const int* hits = search_.nodes.hit;
    const float max_chi2 = search_.options.max_chi2;
    for (int first = 0; first < inner.size(); first += lane_count) {
      const Edge edge = inner.from(first);
      const Real own_slope = max_chi2 * slope_noise(layer, edge.slope, edge.per_length);
      const Real own_bend = 4 * max_chi2 * angle_noise(layer, edge.per_length);
      for (int j = 0; j < outer.size(); ++j) {
        const Mask linked = square(edge.slope - outer.slope[j]) - own_slope < tolerances.slope[j] &&
                            square((edge.curvature - outer.curvature[j]) * edge.radius) - own_bend < tolerances.bend[j];
        for_lanes(linked, [&](int lane) {
          found(Triplet{hits[inner.node[first + lane]], hits[node_], hits[outer.node[j]], site_.curvature_at_1_gev});
        });
      }
    }
  }

  /// An edge's share of the variances of a triplet's two kinks, from the pitches of its ends.
  LORENTZ_INLINE Real slope_noise(const Layer& other, Real slope, Real per_length) const {
    return (z_variance(Row<Layer>{&other}, other.is_disc, slope) +
            2 * z_variance(Row<Layer>{&layer_}, layer_.is_disc, slope)) *
           square(per_length);
  }
  LORENTZ_INLINE Real angle_noise(const Layer& other, Real per_length) const {
    return (other.variance_phi + 2 * layer_.variance_phi) * square(per_length);
  }

  LORENTZ_INLINE void set_tolerances(const EdgeList& edges, const Layer& outer, Tolerances& tolerances) const {
    const float max_chi2 = search_.options.max_chi2;
    const float stray = 2 * search_.options.max_d0 * square(per_radius_);  // of the curvature, for a displaced track
    for (int j = 0; j < edges.size(); j += lane_count) {
      const auto [slope, curvature, per_length, radius] = edges.from(j);
      const Real kink =
          search_.kink_variance(Row<Layer>{&layer_}, layer_.is_disc, slope,
                                Curvature<Real>{curvature, square(stray) / max_chi2}, Real(site_.curvature_at_1_gev));
      store_lanes(tolerances.slope + j,
                  max_chi2 * (kink * (1 + square(slope)) + slope_noise(outer, slope, per_length)));
      store_lanes(tolerances.bend + j, 4 * max_chi2 *
                                           (kink + angle_noise(outer, per_length) +
                                            search_.miss_variance<Real>(kink, radius_) * square(per_radius_)));
    }
  }
};

}  // namespace lorentz::tracking::detail
