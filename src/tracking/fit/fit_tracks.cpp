#include "lorentz/core/error.hpp"
#include "lorentz/tracking/stages.hpp"

#include "core/parallel.hpp"
#include "tracking/candidate_check.hpp"
#include "tracking/fit/fitter.hpp"

namespace lorentz::tracking {
namespace {

using namespace lorentz::detail;

FittedTracks enqueue(const ExecutionSpace& space, const GeometryView& geometry, const Hits& hits,
                     const List<const Candidate>& candidates, Workspace& workspace, const FitOptions& options) {
  const auto tracks = workspace.array<Track>(space, "lorentz::tracking::tracks", candidates.capacity());
  const auto track_hits = workspace.list<TrackHit>(space, "lorentz::tracking::track_hits", hits.points.capacity() / 2);
  const int places = track_hits.capacity();
  const auto predicted = workspace.array<TrackState>(space, "lorentz::tracking::predicted_states", places);
  const auto states =
      workspace.array<Parameters>(space, "lorentz::tracking::smoothed_states", options.smoothed_states ? places : 0);
  const detail::CandidateCheck check(workspace);

  allot(
      space, "lorentz::tracking::place_track_hits", candidates.extent, track_hits.extent,
      KOKKOS_LAMBDA(int i) { return clamp(candidates[i].size, 0, max_track_size); },
      KOKKOS_LAMBDA(int i, int first) { tracks(i).first_hit = first; });
  for_each<HeavyPolicy>(
      space, "lorentz::tracking::fit_tracks", candidates.extent, KOKKOS_LAMBDA(int i) {
        const Candidate& candidate = candidates[i];
        const Warp warp;
        const bool usable = check.passes(candidate, i, hits.points.size());
        warp.rejoin();
        if (track_hits.extent.overflowed() || !usable) return;
        Track track{.first_hit = candidate.size > 0 ? tracks(i).first_hit : 0, .hit_count = candidate.size};
        Parameters* smoothed = options.smoothed_states ? states.data() + track.first_hit : nullptr;
        detail::Fitter fitter(geometry, hits.points, options, candidate, predicted.data() + track.first_hit, smoothed);
        fitter.fit(track);
        const bool fitted = track.status == FitStatus::ok;
        for (int k = 0; k < candidate.size; ++k) {
          track_hits[track.first_hit + k] = {hits.measurements[candidate.hits[k]].source,
                                             fitted && fitter.is_outlier(k)};
          if (smoothed != nullptr && !fitted) smoothed[k] = {};
        }
        tracks(i) = track;
      });
  return {{tracks, candidates.extent}, track_hits, {states, options.smoothed_states ? track_hits.extent : Extent{}}};
}

}  // namespace

FittedTracks fit_tracks(const ExecutionSpace& space, const Detector& detector, const Hits& hits,
                        const List<const Candidate>& candidates, Workspace& workspace, const FitOptions& options) {
  require(options.outlier_chi2 > 0 && options.mass >= 0,
          "the fit needs a positive outlier_chi2 and a mass that is not negative");
  return workspace.complete(space,
                            [&] { return enqueue(space, detector.view(), hits, candidates, workspace, options); });
}

}  // namespace lorentz::tracking
