#pragma once

#include <array>
#include <span>

#include "lorentz/tracking/track.hpp"

namespace lorentz::tracking {

inline constexpr std::array<const char*, 8> stage_names = {"upload",  "clusters",    "sorting", "seeding",
                                                           "finding", "ambiguities", "fit",     "download"};
using StageSeconds = std::array<double, stage_names.size()>;

/// One event's tracks, in host memory that lasts until the pipeline's next event.
struct Result {
  std::span<const Track> tracks;
  std::span<const TrackHit> hits;
  std::span<const Parameters> states;   ///< one for each hit, with FitOptions::smoothed_states
  std::span<const int> source_of_cell;  ///< with PipelineOptions::cluster_labels
  int measurements = 0;

  [[nodiscard]] std::span<const TrackHit> hits_of(const Track& track) const {
    return hits.subspan(track.first_hit, track.hit_count);
  }
};

}  // namespace lorentz::tracking
