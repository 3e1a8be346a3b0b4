#pragma once

// Guards for the stages that index by a sorted event, which a user may have put together. What this workspace's own
// stages made passes at no cost; anything else is checked on the device, with a wait.

#include "lorentz/tracking/stages.hpp"

namespace lorentz::tracking::detail {

/// Throws an InputError unless the bins are the detector's, and rise from 0 to the number of hits.
void require_sound_bins(const ExecutionSpace& space, const GeometryView& geometry, const Span<const int>& bin_start,
                        const Extent& hits, const Workspace& workspace);

/// Likewise, and unless each point is finite, on a module of the detector and in its bin.
void require_sound(const ExecutionSpace& space, const GeometryView& geometry, const Hits& hits,
                   const Workspace& workspace);

}  // namespace lorentz::tracking::detail
