#pragma once

#include "lorentz/tracking/stages.hpp"

namespace lorentz::tracking::detail {

/// Follows each seed outwards, then inwards with the momentum found. A candidate that fails is left with size 0.
void follow_seeds(const ExecutionSpace& space, const GeometryView& geometry, const Hits& hits,
                  const List<const Seed>& seeds, const List<const TrackState>& states, const FindOptions& options,
                  const Span<Candidate>& found, Workspace& workspace);

}  // namespace lorentz::tracking::detail
