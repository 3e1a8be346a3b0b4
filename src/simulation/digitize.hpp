#pragma once

#include <vector>

#include "lorentz/tracking/event.hpp"
#include "lorentz/tracking/module.hpp"

#include "simulation/random.hpp"

namespace lorentz::simulation::detail {

/// The cells that a particle lights on its way through a sensor, given where it crosses the middle plane.
///
/// Charge is spread along the path and drifts sideways as it is collected. Pixels report their share of it, in mm of
/// path; strips report 1.
std::vector<tracking::Cell> digitize(const tracking::Module& module, int index, Vec3d position, Vec3d direction,
                                     Random& random);

}  // namespace lorentz::simulation::detail
