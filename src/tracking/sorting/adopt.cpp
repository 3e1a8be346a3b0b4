#include "lorentz/tracking/stages.hpp"

#include "core/parallel.hpp"

namespace lorentz::tracking {
namespace {

/// From places in the input to indices in the sorted event.
struct Renumbering {
  Span<const int> index_of_input;
  Fault unknown;

  /// A hit that is not there raises the fault, and becomes one that later stages pass over.
  LORENTZ_INLINE int operator()(int place, int item) const {
    const int index = place >= 0 && place < index_of_input.extent_int(0) ? index_of_input(place) : -1;
    if (index < 0) unknown.raise(item);
    return index;
  }
};

List<Seed> enqueue(const ExecutionSpace& space, const Hits& hits, const List<const Seed>& seeds, Workspace& workspace) {
  const Renumbering index{hits.index_of_input, workspace.fault("seed", "names a hit that the event does not have")};
  const auto adopted = workspace.array<Seed>(space, "lorentz::tracking::adopted_seeds", seeds.capacity());
  lorentz::detail::for_each(
      space, "lorentz::tracking::adopt_seeds", seeds.extent, KOKKOS_LAMBDA(int i) {
        adopted(i) = {index(seeds[i].inner, i), index(seeds[i].middle, i), index(seeds[i].outer, i)};
      });
  return {adopted, seeds.extent};
}

List<Candidate> enqueue(const ExecutionSpace& space, const Hits& hits, const List<const Candidate>& candidates,
                        Workspace& workspace) {
  const Renumbering index{hits.index_of_input,
                          workspace.fault("candidate", "has too many hits, or names one that the event does not have")};
  const auto adopted =
      workspace.array<Candidate>(space, "lorentz::tracking::adopted_candidates", candidates.capacity());
  lorentz::detail::for_each(
      space, "lorentz::tracking::adopt_candidates", candidates.extent, KOKKOS_LAMBDA(int i) {
        Candidate& candidate = adopted(i) = candidates[i];
        if (candidate.size < 0 || candidate.size > max_track_size) return index.unknown.raise(i);
        for (int k = 0; k < candidate.size; ++k) candidate.hits[k] = index(candidate.hits[k], i);
      });
  return {adopted, candidates.extent};
}

}  // namespace

List<Seed> adopt_seeds(const ExecutionSpace& space, const Hits& hits, const List<const Seed>& seeds,
                       Workspace& workspace) {
  return workspace.complete(space, [&] { return enqueue(space, hits, seeds, workspace); });
}

List<Candidate> adopt_candidates(const ExecutionSpace& space, const Hits& hits, const List<const Candidate>& candidates,
                                 Workspace& workspace) {
  return workspace.complete(space, [&] { return enqueue(space, hits, candidates, workspace); });
}

}  // namespace lorentz::tracking
