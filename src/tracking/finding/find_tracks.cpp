#include "lorentz/core/error.hpp"
#include "lorentz/tracking/stages.hpp"

#include "core/allot.hpp"
#include "tracking/candidate_check.hpp"
#include "tracking/finding/follow_seeds.hpp"
#include "tracking/hits_check.hpp"

namespace lorentz::tracking {
namespace {

using namespace detail;
using namespace lorentz::detail;

/// The known candidates, then the new ones, as one sequence with gaps.
struct Joined {
  List<const Candidate> known, found;

  [[nodiscard]] LORENTZ_INLINE int capacity() const { return known.capacity() + found.capacity(); }

  /// Null in a gap.
  [[nodiscard]] LORENTZ_INLINE const Candidate* at(int i) const {
    const int k = i - known.capacity();
    if (k < 0) return i < known.size() ? &known[i] : nullptr;
    return k < found.size() && found[k].size > 0 ? &found[k] : nullptr;
  }
};

/// Each hit goes to the best candidate that has it, and a candidate that loses most of its hits to one other is
/// dropped.
void drop_duplicates(const ExecutionSpace& space, const Joined& all, int hit_count, const List<Candidate>& kept,
                     Workspace& workspace) {
  const auto claim = workspace.array<std::uint64_t>(space, "lorentz::tracking::track_claims", hit_count);
  const auto keep = workspace.array<std::uint8_t>(space, "lorentz::tracking::kept_candidates", all.capacity());
  const CandidateCheck check(workspace);
  clear(space, claim);
  for_each<LightPolicy, hit_lanes>(
      space, "lorentz::tracking::claim_track_hits", {all.capacity()}, KOKKOS_LAMBDA(int i) {
        const Candidate* candidate = all.at(i / hit_lanes);
        if (candidate == nullptr) return;
        const std::uint64_t bid =
            static_cast<std::uint64_t>(sort_key(candidate->score)) << 32 | ~static_cast<unsigned>(i / hit_lanes);
        check.for_each_hit(*candidate, i, hit_count, [&](int hit) { Kokkos::atomic_max(&claim(hit), bid); });
      });
  for_each<UnevenPolicy>(
      space, "lorentz::tracking::drop_duplicate_tracks", {all.capacity()}, KOKKOS_LAMBDA(int i) {
        const Candidate* candidate = all.at(i);
        keep(i) = 0;
        if (candidate == nullptr || candidate->size > max_track_size) return;
        const Candidate own = read_whole(*candidate);
        int owners[max_track_size];
        LORENTZ_UNROLL
        for (int k = 0; k < max_track_size; ++k) {
          // A hit that is not the event's has raised the fault.
          const bool there = k < own.size && own.hits[k] >= 0 && own.hits[k] < hit_count;
          owners[k] = there ? static_cast<int>(~static_cast<unsigned>(claim(own.hits[k]))) : -1;
        }
        int leader = i;  // by Boyer and Moore's majority vote
        int votes = 0;
        LORENTZ_UNROLL
        for (const int owner : owners) {
          if (votes == 0 && owner >= 0) leader = owner;
          votes += owner < 0 ? 0 : owner == leader ? 1 : -1;
        }
        int lost = 0;
        LORENTZ_UNROLL
        for (const int owner : owners) lost += owner == leader && leader != i ? 1 : 0;
        keep(i) = 2 * lost > candidate->size ? 0 : 1;
      });
  allot(
      space, "lorentz::tracking::collect_candidates", {all.capacity()}, kept.extent, workspace,
      KOKKOS_LAMBDA(int i) { return static_cast<int>(keep(i)); },
      KOKKOS_LAMBDA(int i, int place) { kept[place] = read_whole(*all.at(i)); });
}

}  // namespace

List<Candidate> find_tracks(const ExecutionSpace& space, const Detector& detector, const Hits& hits,
                            const List<const Seed>& seeds, const List<const TrackState>& states, Workspace& workspace,
                            const FindOptions& options, const List<const Candidate>& known) {
  require(states.capacity() >= seeds.capacity(), "track finding needs a state for each seed");
  require(
      options.max_chi2 > 0 && options.max_branches > 0 && options.mass >= 0 && options.branch_margin >= 0,
      "track finding needs a positive max_chi2 and max_branches, and a mass and branch_margin that are not negative");
  require_sound(space, detector.view(), hits, workspace);
  return workspace.complete(space, [&] {
    const auto found = workspace.array<Candidate>(space, "lorentz::tracking::followed_seeds", seeds.capacity());
    follow_seeds(space, detector.view(), hits, seeds, states, options, found, workspace);

    // The known candidates may be this stage's last result, so it takes turns between two lists.
    const char* label = "lorentz::tracking::candidates";
    if (workspace.holds(label, known.items.data())) label = "lorentz::tracking::more_candidates";
    const auto kept = workspace.list<Candidate>(space, label, hits.points.capacity() / 10);
    drop_duplicates(space, {known, {found, seeds.extent}}, hits.points.capacity(), kept, workspace);
    return kept;
  });
}

}  // namespace lorentz::tracking
