#include "tracking/seeding/triplet_fit.hpp"

namespace lorentz::tracking::detail {

void choose_confirmed(const ExecutionSpace& space, const SeedSearch& search, const Span<std::uint64_t>& best,
                      Workspace& workspace) {
  // Triplets grow as the cube of the hits, so a large event goes through the queue a slice at a time.
  constexpr double hits_per_slice = 400000;
  const int slices = 1 + static_cast<int>(square(search.hits.points.capacity() / hits_per_slice));
  for (int slice = 0; slice < slices; ++slice) {
    const Queue<Triplet> queue = find_triplets(space, search, slice, slices, workspace);
    for_each_triplet(
        space, "lorentz::tracking::confirm_triplets", queue,
        KOKKOS_LAMBDA(int first, const RowOf<Triplet>& triplets, Mask held) {
          const FittedTriplet fit = fit_triplet(search, triplets, held);
          if (!any(fit.good)) return;
          // The best so far spares work, but has no say in which triplet wins.
          Real to_beat = search.options.min_score;
          for_lanes(fit.good, [&](int lane) {
            const TripletKey rival{peek(&best(queue[first + lane].middle))};
            set_lane(to_beat, lane, max(lane_of(to_beat, lane), rival.least_rival()));
          });
          const Real score =
              fit.score + fourth_hit_score(search, triplets, fit.curvature, to_beat - fit.score, fit.good);
          for_lanes(fit.good && score > search.options.min_score, [&](int lane) {
            const Triplet& triplet = queue[first + lane];
            Kokkos::atomic_max(&best(triplet.middle),
                               TripletKey::of(lane_of(score, lane), triplet.inner, triplet.outer).bits);
          });
        });
  }
}

}  // namespace lorentz::tracking::detail
