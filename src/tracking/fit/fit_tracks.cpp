#include "lorentz/core/error.hpp"
#include "lorentz/tracking/stages.hpp"

#include "core/allot.hpp"
#include "core/warp.hpp"
#include "tracking/candidate_check.hpp"
#include "tracking/fit/fitter.hpp"
#include "tracking/hits_check.hpp"

namespace lorentz::tracking {
namespace {

using namespace lorentz::detail;

FittedTracks enqueue(const ExecutionSpace& space, const GeometryView& geometry, const Hits& hits,
                     const List<const Candidate>& candidates, Workspace& workspace, const FitOptions& options) {
  const auto tracks = workspace.array<Track>(space, "lorentz::tracking::tracks", candidates.capacity());
  const auto track_hits = workspace.list<TrackHit>(space, "lorentz::tracking::track_hits", hits.points.capacity());
  const int places = track_hits.capacity();
  const auto predicted = workspace.array<TrackState>(space, "lorentz::tracking::predicted_states", places);
  const auto states =
      workspace.array<Parameters>(space, "lorentz::tracking::smoothed_states", options.smoothed_states ? places : 0);
  const detail::CandidateCheck check(workspace);

  allot(
      space, "lorentz::tracking::place_track_hits", candidates.extent, track_hits.extent, workspace,
      KOKKOS_LAMBDA(int i) { return clamp(candidates[i].size, 0, max_track_size); },
      KOKKOS_LAMBDA(int i, int first) { tracks(i).first_hit = first; });
  for_each_batch(
      space, "lorentz::tracking::fit_tracks", candidates.extent, workspace, KOKKOS_LAMBDA(int first, int count) {
        if (track_hits.extent.overflowed()) return;
        const Spacepoint* points = hits.points.items.data();
        detail::FitJob jobs[batch_size];
        const Warp warp;
        for (int task = 0; task < count; ++task) {
          const Candidate& candidate = candidates[first + task];
          detail::FitJob& job = jobs[task];
          job.list.size = 0;
          if (!check.passes(candidate, first + task, hits.points.size())) continue;
          job.track.first_hit = candidate.size > 0 ? tracks(first + task).first_hit : 0;
          job.predicted = predicted.data() + job.track.first_hit;
          job.states = options.smoothed_states ? states.data() + job.track.first_hit : nullptr;
          job.prepare(geometry, points, candidate, options.mass);
        }
        warp.rejoin();
        detail::run_passes(geometry, points, options, jobs, count);
        warp.rejoin();
        for (int task = 0; task < count; ++task) {
          detail::FitJob& job = jobs[task];
          job.conclude();
          tracks(first + task) = job.track;
          for (int k = 0; k < job.list.size; ++k)
            track_hits[job.track.first_hit + k] = {hits.measurements[job.list.hits[k]].source, job.is_outlier(k)};
        }
      });
  return {{tracks, candidates.extent}, track_hits, {states, options.smoothed_states ? track_hits.extent : Extent{}}};
}

}  // namespace

FittedTracks fit_tracks(const ExecutionSpace& space, const Detector& detector, const Hits& hits,
                        const List<const Candidate>& candidates, Workspace& workspace, const FitOptions& options) {
  require(options.outlier_chi2 > 0 && options.mass >= 0,
          "the fit needs a positive outlier_chi2 and a mass that is not negative");
  detail::require_sound(space, detector.view(), hits, workspace);
  return workspace.complete(space,
                            [&] { return enqueue(space, detector.view(), hits, candidates, workspace, options); });
}

}  // namespace lorentz::tracking
