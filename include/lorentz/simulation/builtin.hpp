#pragma once

#include "lorentz/tracking/field.hpp"
#include "lorentz/tracking/module.hpp"

namespace lorentz::simulation {

/// A silicon tracker of the TrackML challenge's size and make: pixels, short strips and long strips on 10 cylinders
/// and 38 discs, out to |eta| = 4.
tracking::Layout builtin_detector();

/// The field that fits the TrackML throughput phase's tracks: a 2 T solenoid, 150 mm off centre in x, y and z.
tracking::Field trackml_field();

}  // namespace lorentz::simulation
