#pragma once

// The stages of the chain, each callable alone. A stage puts its work on the given instance and returns when that is
// done, with a result that lives in the workspace until the same stage uses it again. Input that a stage cannot use
// is refused with an InputError.

#include <cstdint>

#include "lorentz/core/workspace.hpp"
#include "lorentz/tracking/detector.hpp"
#include "lorentz/tracking/event.hpp"
#include "lorentz/tracking/options.hpp"
#include "lorentz/tracking/track.hpp"

namespace lorentz::tracking {

struct Clusters {
  List<Measurement> measurements;  ///< in the order of their first cells
  Span<int> source_of_cell;        ///< each cell's Measurement::source
};

/// Joins cells that touch by side or corner. They may come in any order; of repeated ones the largest value counts.
Clusters clusterize(const ExecutionSpace& space, const Detector& detector, const Span<const Cell>& cells,
                    Workspace& workspace, const ClusterOptions& options = {});

struct SortedMeasurements {
  List<Measurement> measurements;
  Span<int> bin_start;         ///< the first measurement of each of the layers' bins, and the total
  Span<int> index_of_input{};  ///< where each measurement went
};

/// Orders measurements by layer, bin, module and position: an order that does not depend on the one they came in.
SortedMeasurements sort_measurements(const ExecutionSpace& space, const Detector& detector,
                                     const List<const Measurement>& measurements, Workspace& workspace);

/// The sorted event. Seeds and candidates name its hits by index.
struct Hits {
  List<const Measurement> measurements;
  List<const Spacepoint> points;
  Span<const int> bin_start;
  Span<const int> index_of_input{};
};

/// Places each measurement in the global frame. Measurements that are not in their bins are refused.
Hits form_spacepoints(const ExecutionSpace& space, const Detector& detector, const SortedMeasurements& sorted,
                      Workspace& workspace);

/// Crosses each strip with those of the module behind it, as seen from the beam spot.
List<StereoPoint> form_stereo_points(const ExecutionSpace& space, const Detector& detector, const Hits& hits,
                                     Workspace& workspace, const StereoOptions& options = {});

/// Your own seeds or lists of hits, which name measurements by their places in the input to `sort_measurements`, with
/// their indices in the sorted event instead.
List<Seed> adopt_seeds(const ExecutionSpace& space, const Hits& hits, const List<const Seed>& seeds,
                       Workspace& workspace);
List<Candidate> adopt_candidates(const ExecutionSpace& space, const Hits& hits, const List<const Candidate>& candidates,
                                 Workspace& workspace);

/// Finds about one triplet for each particle, by the options' seeder. No hit of a `known` track is part of one.
List<Seed> find_seeds(const ExecutionSpace& space, const Detector& detector, const Hits& hits, Workspace& workspace,
                      const SeedOptions& options = {}, const List<const Candidate>& known = {});

/// The helix through each seed, at its middle hit.
List<TrackState> estimate_seed_states(const ExecutionSpace& space, const Detector& detector, const Hits& hits,
                                      const List<const Seed>& seeds, Workspace& workspace, float mass = pion_mass);

/// A combinatorial or progressive Kalman filter: follows each seed outwards and inwards from its middle hit and keeps
/// the best branch. Returns these and the `known` candidates, less any that has most of its hits on a better one.
List<Candidate> find_tracks(const ExecutionSpace& space, const Detector& detector, const Hits& hits,
                            const List<const Seed>& seeds, const List<const TrackState>& states, Workspace& workspace,
                            const FindOptions& options = {}, const List<const Candidate>& known = {});

/// The most candidates that `resolve_ambiguities` takes.
inline constexpr int max_candidates = 1 << 21;

/// Gives exactly the result of this serial rule, in the input's order. Drop candidates with too few hits. While any
/// shares more hits than allowed, remove the one of those that shares the largest fraction of its hits; ties go
/// against the lower score, then the later candidate. Hit indices must be below `hit_count`.
List<Candidate> resolve_ambiguities(const ExecutionSpace& space, const List<const Candidate>& candidates, int hit_count,
                                    Workspace& workspace, const AmbiguityOptions& options = {});

struct FittedTracks {
  List<Track> tracks;  ///< one for each candidate
  List<TrackHit> hits;
  List<Parameters> states;  ///< on request, the smoothed state on the module of each TrackHit
};

/// Fits each candidate with a Kalman filter, and uses a two-filter smoother to find and drop outliers. Hits that are
/// not in the order of flight are put in it, and the repeats of a hit count as outliers.
FittedTracks fit_tracks(const ExecutionSpace& space, const Detector& detector, const Hits& hits,
                        const List<const Candidate>& candidates, Workspace& workspace, const FitOptions& options = {});

}  // namespace lorentz::tracking
