#include "tracking/seeding/edges.hpp"

namespace lorentz::tracking::detail {

Queue<Triplet> find_triplets(const ExecutionSpace& space, const SeedSearch& search, int slice, int slices,
                             Workspace& workspace) {
  constexpr int threads = runs_on_host ? 1 : 4;  // that share one middle hit
  const int capacity = search.hits.points.capacity();
  const Queue<Triplet> triplets(space, workspace, "lorentz::tracking::triplets", "lorentz::tracking::triplet_counts", capacity);
  for_each<UnevenPolicy, threads>(
      space, "lorentz::tracking::find_triplets", {capacity / slices + 1}, KOKKOS_LAMBDA(int i) {
        const int index = i / threads * slices + slice;
        if (index >= search.hits.points.size() || !(search.nodes.radius[index] > 0)) return;
        if (search.geometry.layers[search.hits.points[index].layer].pitch > search.options.max_pitch) return;
        MiddleHit(search, index).find_triplets<threads>(i % threads, [&](const Triplet& triplet) { triplets.push(i, triplet); });
      });
  return triplets;
}

}  // namespace lorentz::tracking::detail
