#include "lorentz/core/error.hpp"
#include "lorentz/tracking/stages.hpp"

#include "core/parallel.hpp"
#include "tracking/candidate_check.hpp"
#include "tracking/finding/follow.hpp"
#include "tracking/kalman/estimate.hpp"

namespace lorentz::tracking {
namespace {

using namespace detail;
using namespace lorentz::detail;

/// Follows a seed outwards, then inwards with the momentum found. A candidate that fails is left with size 0.
LORENTZ_INLINE void follow_seed(const FindContext& context, const Seed& seed, const TrackState& start,
                                Candidate& result) {
  const GeometryView& geometry = context.geometry;
  const FindOptions& options = context.options;
  const Spacepoint middle = context.hits.points[seed.middle];
  result.size = 0;

  Follower follower(context);
  int hits[2][max_track_size];
  int sizes[2] = {0, 0};
  float score = 0;
  float qop = 0;
  Branch branch{.state = start, .layer = middle.layer, .choice = seed.middle};
  // One loop for both legs, so that the kernel holds one copy of the search.
  for (int leg = 0; leg < 2; ++leg) {
    branch.field = geometry.field.at(middle.position);
    branch.navigator =
        Navigator(geometry, middle.layer, middle.position, start.direction.z > 0, leg == 0 ? outwards : inwards);
    const Leg found = follower.follow(branch, hits[leg], leg == 0 ? max_track_size - 4 : max_track_size - sizes[0]);
    sizes[leg] = found.size;
    score += found.score;
    if (leg == 1) break;

    int next = 0;
    while (next < found.size && context.hits.points[hits[0][next]].layer == middle.layer) ++next;
    if (next == found.size || !(found.score > 0)) return;
    qop = found.qop;
    // The momentum is that at the far end, so its error allows for the energy lost on the way.
    const Momentum momentum{found.qop, found.qop_variance + square(0.02F * found.qop)};
    branch = {.state = estimate_state(geometry, middle, context.hits.points[hits[0][next]], outwards, momentum, 1.5F),
              .holes = static_cast<std::uint8_t>(found.holes)};
  }

  if (sizes[0] + sizes[1] < options.min_hits || !(score > options.min_score) || !is_finite(qop)) return;
  for (int i = 0; i < sizes[1]; ++i) result.hits[i] = hits[1][sizes[1] - 1 - i];
  for (int i = 0; i < sizes[0]; ++i) result.hits[sizes[1] + i] = hits[0][i];
  result.size = sizes[0] + sizes[1];
  result.score = score;
  result.qop = qop;
}

void follow_seeds(const ExecutionSpace& space, const GeometryView& geometry, const Hits& hits,
                  const List<const Seed>& seeds, const List<const TrackState>& states, const FindOptions& options,
                  const Span<Candidate>& found, Workspace& workspace) {
  const Fault unknown = workspace.fault("seed", "names a hit that the event does not have");
  for_each<HeavyPolicy>(
      space, "lorentz::tracking::follow_seeds", seeds.extent, KOKKOS_LAMBDA(int i) {
        if (seeds[i].middle < 0 || seeds[i].middle >= hits.points.size()) {
          found(i).size = 0;
          return unknown.raise(i);
        }
        follow_seed({geometry, hits, options, occupancy(geometry, hits)}, seeds[i], states[i], found(i));
      });
}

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
  for_each(
      space, "lorentz::tracking::claim_track_hits", {all.capacity()}, KOKKOS_LAMBDA(int i) {
        const Candidate* candidate = all.at(i);
        keep(i) = candidate != nullptr && check.passes(*candidate, i, hit_count) ? 1 : 0;
        if (keep(i) == 0) return;
        const std::uint64_t bid =
            static_cast<std::uint64_t>(sort_key(candidate->score)) << 32 | ~static_cast<unsigned>(i);
        for (int k = 0; k < candidate->size; ++k) Kokkos::atomic_max(&claim(candidate->hits[k]), bid);
      });
  for_each(
      space, "lorentz::tracking::drop_duplicate_tracks", {all.capacity()}, KOKKOS_LAMBDA(int i) {
        if (keep(i) == 0) return;
        const Candidate* candidate = all.at(i);
        const auto owner = [&](int k) { return static_cast<int>(~static_cast<unsigned>(claim(candidate->hits[k]))); };
        int leader = i;  // by Boyer and Moore's majority vote
        int votes = 0;
        for (int k = 0; k < candidate->size; ++k) {
          if (votes == 0) leader = owner(k);
          votes += owner(k) == leader ? 1 : -1;
        }
        int lost = 0;
        for (int k = 0; k < candidate->size && leader != i; ++k) lost += owner(k) == leader ? 1 : 0;
        keep(i) = 2 * lost > candidate->size ? 0 : 1;
      });
  allot(
      space, "lorentz::tracking::collect_candidates", {all.capacity()}, kept.extent,
      KOKKOS_LAMBDA(int i) { return static_cast<int>(keep(i)); },
      KOKKOS_LAMBDA(int i, int place) { kept[place] = *all.at(i); });
}

}  // namespace

List<Candidate> find_tracks(const ExecutionSpace& space, const Detector& detector, const Hits& hits,
                            const List<const Seed>& seeds, const List<const TrackState>& states, Workspace& workspace,
                            const FindOptions& options, const List<const Candidate>& known) {
  require(states.capacity() >= seeds.capacity(), "track finding needs a state for each seed");
  require(
      options.max_chi2 > 0 && options.max_branches > 0 && options.mass >= 0 && options.branch_margin >= 0,
      "track finding needs a positive max_chi2 and max_branches, and a mass and branch_margin that are not negative");
  return workspace.complete(space, [&] {
    const auto found = workspace.array<Candidate>(space, "lorentz::tracking::followed_seeds", seeds.capacity());
    follow_seeds(space, detector.view(), hits, seeds, states, options, found, workspace);

    // The known candidates may be this stage's last result, so it takes turns between two lists.
    const char* label = "lorentz::tracking::candidates";
    if (workspace.holds(label, known.items.data())) label = "lorentz::tracking::more_candidates";
    const auto kept = workspace.list<Candidate>(space, label, hits.points.capacity() / 12);
    drop_duplicates(space, {known, {found, seeds.extent}}, hits.points.capacity(), kept, workspace);
    return kept;
  });
}

}  // namespace lorentz::tracking
