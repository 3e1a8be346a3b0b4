#include "tracking/finding/follow_seeds.hpp"

#include "tracking/finding/follow.hpp"
#include "tracking/kalman/estimate.hpp"

namespace lorentz::tracking::detail {
namespace {

/// Seeds that one thread follows, with a place for the candidate of each.
struct SeedBatch {
  const FindContext& context;
  const Seed* seeds;
  const TrackState* states;
  Candidate* found;
  Leg outer[batch_size] = {};

  LORENTZ_INLINE bool start(Sense sense, int task, Follower& follower, int lane) {
    constexpr int kept_for_inwards = 4;
    const Hits& hits = context.hits;
    Candidate& candidate = found[task];
    const int index = seeds[task].middle;
    if (sense == outwards) candidate.size = 0;
    if (index < 0 || index >= hits.points.size()) return false;
    const Spacepoint middle = hits.points[index];
    if (sense == outwards) {
      follower.start(lane, states[task], {.layer = middle.layer, .choice = index}, max_track_size - kept_for_inwards);
      return true;
    }

    const Leg& leg = outer[task];
    int next = 0;
    while (next < leg.size && hits.points[candidate.hits[next]].layer == middle.layer) ++next;
    if (next == leg.size || !(leg.score > 0) || !is_finite(leg.qop)) return false;
    // The momentum is that at the far end, so its error allows for the energy lost on the way.
    const Momentum momentum{leg.qop, leg.qop_variance + square(0.02F * leg.qop)};
    const TrackState state = estimate_state(context.geometry, middle, hits.points[candidate.hits[next]], outwards,
                                            momentum, context.options.mass, 1.5F);
    follower.start(lane, state, {.layer = middle.layer, .holes = leg.holes}, max_track_size - leg.size);
    return true;
  }

  LORENTZ_INLINE void finish(Sense sense, int task, const Leg& leg, const int* leg_hits) {
    Candidate& candidate = found[task];
    if (sense == outwards) {
      outer[task] = leg;
      for (int i = 0; i < leg.size; ++i) candidate.hits[i] = leg_hits[i];
      return;
    }
    const int size = outer[task].size + leg.size;
    const float score = outer[task].score + leg.score;
    if (size < context.options.min_hits || !(score > context.options.min_score)) return;
    for (int i = size - 1; i >= 0; --i)
      candidate.hits[i] = i >= leg.size ? candidate.hits[i - leg.size] : leg_hits[leg.size - 1 - i];
    candidate.size = size;
    candidate.score = score;
    candidate.qop = outer[task].qop;
  }

  LORENTZ_INLINE void follow(int count) {
    Trail trails[lane_count];
    // One loop for both legs, so that the kernel holds one copy of the search.
    LORENTZ_NO_UNROLL
    for (int leg = 0; leg < 2; ++leg) {
      const Sense sense = leg == 0 ? outwards : inwards;
      Follower follower(context, sense, trails);
      run_in_lockstep(
          count, [&](int task, int lane) { return start(sense, task, follower, lane); },
          [&](Mask busy) { return follower.step(busy); },
          [&](int task, int lane) { finish(sense, task, follower.best(lane), trails[lane].best_hits); });
    }
  }
};

}  // namespace

void follow_seeds(const ExecutionSpace& space, const GeometryView& geometry, const Hits& hits,
                  const List<const Seed>& seeds, const List<const TrackState>& states, const FindOptions& options,
                  const Span<Candidate>& found, Workspace& workspace) {
  const Fault unknown = workspace.fault("seed", "names a hit that the event does not have");
  for_each_batch(
      space, "lorentz::tracking::follow_seeds", seeds.extent, workspace, KOKKOS_LAMBDA(int first, int count) {
        for (int i = first; i < first + count; ++i) {
          if (seeds[i].middle < 0 || seeds[i].middle >= hits.points.size()) unknown.raise(i);
        }
        const FindContext context{geometry, hits, options, occupancy(geometry, hits)};
        SeedBatch{context, &seeds[first], &states[first], &found(first)}.follow(count);
      });
}

}  // namespace lorentz::tracking::detail
