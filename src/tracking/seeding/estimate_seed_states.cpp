#include "lorentz/tracking/stages.hpp"

#include "core/parallel.hpp"
#include "tracking/hits_check.hpp"
#include "tracking/kalman/estimate.hpp"

namespace lorentz::tracking {
namespace {

List<TrackState> enqueue(const ExecutionSpace& space, const GeometryView& geometry, const Hits& hits,
                         const List<const Seed>& seeds, Workspace& workspace, float mass) {
  // The filter meets the seed's hits again, so the estimate from them must not weigh much.
  constexpr float inflation = 4;
  const auto states = workspace.array<TrackState>(space, "lorentz::tracking::seed_states", seeds.capacity());
  const Fault unknown = workspace.fault("seed", "names a hit that the event does not have");
  lorentz::detail::for_each(
      space, "lorentz::tracking::estimate_seed_states", seeds.extent, KOKKOS_LAMBDA(int i) {
        const Seed seed = seeds[i];
        for (const int hit : {seed.inner, seed.middle, seed.outer}) {
          if (hit < 0 || hit >= hits.points.size()) return unknown.raise(i);
        }
        // The three are taken by their radii, whatever the seed calls them.
        int order[3] = {seed.inner, seed.middle, seed.outer};
        LORENTZ_UNROLL
        for (const int k : {0, 1, 0}) {
          if (hits.points[order[k]].radius > hits.points[order[k + 1]].radius)
            Kokkos::kokkos_swap(order[k], order[k + 1]);
        }
        const detail::Momentum momentum = detail::estimate_momentum(geometry, hits.points[order[0]],
                                                                    hits.points[order[1]], hits.points[order[2]], mass);
        const int other = seed.middle == order[1] ? order[2] : order[1];
        states(i) = detail::estimate_state(geometry, hits.points[seed.middle], hits.points[other],
                                           seed.middle == order[2] ? detail::inwards : detail::outwards, momentum, mass,
                                           inflation);
      });
  return {states, seeds.extent};
}

}  // namespace

List<TrackState> estimate_seed_states(const ExecutionSpace& space, const Detector& detector, const Hits& hits,
                                      const List<const Seed>& seeds, Workspace& workspace, float mass) {
  detail::require_sound(space, detector.view(), hits, workspace);
  return workspace.complete(space, [&] { return enqueue(space, detector.view(), hits, seeds, workspace, mass); });
}

}  // namespace lorentz::tracking
