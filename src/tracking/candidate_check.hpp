#pragma once

#include "lorentz/core/workspace.hpp"
#include "lorentz/tracking/track.hpp"

namespace lorentz::tracking::detail {

/// Threads that share the hits of one candidate.
inline constexpr int hit_lanes = runs_on_host ? 1 : 16;

/// A copy that is read before any of it is written, so that a GPU waits for memory once and not for each word.
LORENTZ_INLINE Candidate read_whole(const Candidate& candidate) {
  Candidate copy{candidate.size, candidate.score, candidate.qop};
  LORENTZ_UNROLL
  for (int k = 0; k < max_track_size; ++k) copy.hits[k] = k < candidate.size ? candidate.hits[k] : 0;
  return copy;
}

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

  /// Calls visit(hit) for one lane's share of the hits, in iteration `i` of a loop with `hit_lanes` for each candidate.
  template <class Visit>
  LORENTZ_INLINE void for_each_hit(const Candidate& candidate, int i, int hit_count, const Visit& visit) const {
    if (candidate.size < 0 || candidate.size > max_track_size) return fault_.raise(i / hit_lanes);
    for (int k = i % hit_lanes; k < candidate.size; k += hit_lanes) {
      const int hit = candidate.hits[k];
      hit >= 0 && hit < hit_count ? visit(hit) : fault_.raise(i / hit_lanes);
    }
  }

 private:
  Fault fault_;
};

}  // namespace lorentz::tracking::detail
