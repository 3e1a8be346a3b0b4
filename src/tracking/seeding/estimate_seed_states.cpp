#include "lorentz/tracking/stages.hpp"

#include "core/parallel.hpp"
#include "tracking/kalman/estimate.hpp"

namespace lorentz::tracking {
namespace {

List<TrackState> enqueue(const ExecutionSpace& space, const GeometryView& geometry, const Hits& hits,
                         const List<const Seed>& seeds, Workspace& workspace) {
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
        const Spacepoint middle = hits.points[seed.middle];
        const Spacepoint outer = hits.points[seed.outer];
        const detail::Momentum momentum = detail::estimate_momentum(geometry, hits.points[seed.inner], middle, outer);
        states(i) = detail::estimate_state(geometry, middle, outer, detail::outwards, momentum, inflation);
      });
  return {states, seeds.extent};
}

}  // namespace

List<TrackState> estimate_seed_states(const ExecutionSpace& space, const Detector& detector, const Hits& hits,
                                      const List<const Seed>& seeds, Workspace& workspace) {
  return workspace.complete(space, [&] { return enqueue(space, detector.view(), hits, seeds, workspace); });
}

}  // namespace lorentz::tracking
