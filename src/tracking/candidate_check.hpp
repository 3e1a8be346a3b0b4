#pragma once

#include "lorentz/core/workspace.hpp"
#include "lorentz/tracking/track.hpp"

namespace lorentz::tracking::detail {

/// Guards the kernels that index by the hits of candidates, which may be a user's own.
class CandidateCheck {
 public:
  explicit CandidateCheck(Workspace& workspace)
      : fault_(workspace.fault("candidate", "has too many hits, or names one that the event does not have")) {}

  /// Raises the fault for a candidate that does not pass.
  [[nodiscard]] LORENTZ_INLINE bool passes(const Candidate& candidate, int index, int hit_count) const {
    bool good = candidate.size >= 0 && candidate.size <= max_track_size;
    for (int k = 0; good && k < candidate.size; ++k) good = candidate.hits[k] >= 0 && candidate.hits[k] < hit_count;
    if (!good) fault_.raise(index);
    return good;
  }

 private:
  Fault fault_;
};

}  // namespace lorentz::tracking::detail
