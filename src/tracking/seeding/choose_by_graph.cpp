// Graph-based track seeding. The edges are pairs of hits, and a triplet is a link between two edges. A cellular
// automaton finds how long a chain each link starts, a quick fit follows the chains, and the paths bid for their hits.

#include "core/warp.hpp"
#include "tracking/seeding/triplet_fit.hpp"

namespace lorentz::tracking::detail {
namespace {

constexpr int max_links = 6;  // on a path

struct Link {
  int level;  ///< the links on the longest chain from it; 0 if its triplet failed
  int next;   ///< with the same middle hit, or -1
  float score, chi2_z, area;
  Curvature<float> with_beam, own;
};

struct Path {
  int size;
  float score;
  int hits[max_links + 2];

  [[nodiscard]] LORENTZ_INLINE std::uint64_t bid() const { return TripletKey::of(score, hits[0], hits[1]).bits; }
};

struct Graph {
  Queue<Triplet> triplets;
  Span<Link> links;     ///< at the places of their triplets
  Span<int> last_link;  ///< of each middle hit, plus one
  float max_chi2;

  [[nodiscard]] LORENTZ_INLINE int level(int link) const { return peek(&links(link).level); }

  /// Calls visit(other, chi2) for the links from this one's outer edge that agree with a curvature.
  template <class Visit>
  LORENTZ_INLINE void for_each_successor(int link, Curvature<float> curvature, const Visit& visit) const {
    for (int other = last_link(triplets[link].outer) - 1; other >= 0; other = links(other).next) {
      if (triplets[other].inner != triplets[link].middle) continue;
      const Curvature<float> own = links(other).own;
      const float chi2 =
          links(other).chi2_z + square(own.value - curvature.value) / (own.variance + curvature.variance);
      if (chi2 < max_chi2) visit(other, chi2);
    }
  }
};

void fit_links(const ExecutionSpace& space, const SeedSearch& search, const Graph& graph) {
  clear(space, graph.last_link);
  for_each_triplet(
      space, "lorentz::tracking::fit_links", graph.triplets,
      KOKKOS_LAMBDA(int first, const RowOf<Triplet>& triplets, Mask held) {
        const FittedTriplet fit = fit_triplet(search, triplets, held);
        for_lanes(held, [&](int lane) {
          const int link = first + lane;
          const bool good = lane_of(fit.good, lane);
          const int next =
              good ? Kokkos::atomic_exchange(&graph.last_link(graph.triplets[link].middle), link + 1) - 1 : -1;
          graph.links(link) = {good ? 1 : 0,
                               next,
                               lane_of(fit.score, lane),
                               lane_of(fit.chi2_z, lane),
                               lane_of(fit.area, lane),
                               extract(fit.curvature, lane),
                               extract(fit.own, lane)};
        });
      });
}

/// In sweep n, a link of level n rises if one that follows it has come as far.
void run_automaton(const ExecutionSpace& space, const Graph& graph) {
  for (int level = 1; level < max_links; ++level) {
    for_each(
        space, "lorentz::tracking::raise_links", graph.triplets.places(), KOKKOS_LAMBDA(int link) {
          if (!graph.triplets.holds(link) || graph.level(link) != level) return;
          bool rises = false;
          graph.for_each_successor(link, graph.links(link).with_beam,
                                   [&](int other, float) { rises = rises || graph.level(other) >= level; });
          if (rises) poke(&graph.links(link).level, level + 1);
        });
  }
}

/// The quick fit: a filter of the curvature, which takes the most promising successor at each step.
LORENTZ_INLINE Path follow(const SeedSearch& search, const Graph& graph, int link) {
  constexpr float promise = 3;  // the score to expect of each link still to come
  Path path{3,
            graph.links(link).score,
            {graph.triplets[link].inner, graph.triplets[link].middle, graph.triplets[link].outer}};
  Curvature<float> curvature = graph.links(link).with_beam;
  while (path.size < max_links + 2) {
    std::uint64_t best = 0;
    int chosen = -1;
    float gain = 0;
    graph.for_each_successor(link, curvature, [&](int other, float chi2) {
      const Link& next = graph.links(other);
      const int hit = graph.triplets[other].outer;
      const float score = hit_score(chi2, next.area * (next.own.variance + curvature.variance),
                                    search.hits.points[hit].radius, occupancy(search.geometry, search.hits));
      const std::uint64_t key = TripletKey::of(score + promise * static_cast<float>(next.level), 0, hit).bits;
      if (key < best) return;
      best = key;
      chosen = other;
      gain = score;
    });
    if (chosen < 0) break;
    link = chosen;
    const Curvature<float> own = graph.links(link).own;
    const float share = curvature.variance / (curvature.variance + own.variance);
    curvature = {curvature.value + share * (own.value - curvature.value), share * own.variance};
    path.score += gain;
    path.hits[path.size++] = graph.triplets[link].outer;
  }
  return path;
}

}  // namespace

void choose_by_graph(const ExecutionSpace& space, const SeedSearch& search, const Span<std::uint64_t>& best,
                     Workspace& workspace) {
  const int capacity = search.hits.points.capacity();
  const Queue<Triplet> triplets = find_triplets(space, search, 0, 1, workspace);
  const Graph graph{triplets, workspace.array<Link>(space, "lorentz::tracking::links", triplets.places().capacity),
                    workspace.array<int>(space, "lorentz::tracking::last_link", capacity), search.options.max_chi2};
  fit_links(space, search, graph);
  run_automaton(space, graph);

  const Queue<Path> paths(space, workspace, "lorentz::tracking::paths", "lorentz::tracking::path_counts", capacity / 2);
  const auto bids = workspace.array<std::uint64_t>(space, "lorentz::tracking::path_bids", capacity);
  clear(space, bids);
  for_each_triplet(
      space, "lorentz::tracking::fit_paths", triplets, KOKKOS_LAMBDA(int first, const RowOf<Triplet>& row, Mask held) {
        const auto offer = [&](int link, const Path& path) {
          if (!(path.score > search.options.min_score)) return;
          paths.push(link, path);
          for (int k = 0; k < path.size; ++k) Kokkos::atomic_max(&bids(path.hits[k]), path.bid());
        };
        Curvature<Real> curvature;
        const Mask alone = lanes_where(held, [&](int lane) {
          const int link = first + lane;
          if (graph.links(link).level > 1) offer(link, follow(search, graph, link));
          insert(curvature, lane, graph.links(link).with_beam);
          return graph.links(link).level == 1 && search.options.skipped_layers > 0;
        });
        if (!any(alone)) return;
        // Where layers may be skipped, a link that nothing follows can still go on to a layer too coarse for nodes.
        const Real fourth = fourth_hit_score(search, row, curvature, -unreachable, alone);
        for_lanes(alone, [&](int lane) {
          const Triplet& triplet = triplets[first + lane];
          offer(first + lane, {3,
                               graph.links(first + lane).score + lane_of(fourth, lane),
                               {triplet.inner, triplet.middle, triplet.outer}});
        });
      });
  for_each(
      space, "lorentz::tracking::settle_bids", paths.places(), KOKKOS_LAMBDA(int i) {
        if (!paths.holds(i)) return;
        const Path& path = paths[i];
        int won = 0;
        for (int k = 0; k < path.size; ++k) won += bids(path.hits[k]) == path.bid() ? 1 : 0;
        if (2 * won >= path.size)
          Kokkos::atomic_max(&best(path.hits[1]), TripletKey::of(path.score, path.hits[0], path.hits[2]).bits);
      });
}

}  // namespace lorentz::tracking::detail
