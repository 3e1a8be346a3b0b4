#pragma once

#include "lorentz/ewald/system.hpp"

#include "cli/device/runtime.hpp"

namespace lorentz::cli {

ewald::Solution evaluate(const Runtime& runtime, const ewald::System& system, const ewald::Options& options,
                         bool single);

enum class StepKind : std::uint8_t { forces, energy_and_virial, two_states };

/// Means over the steps, the sorts among them included.
struct EwaldTimes {
  double device = 0, wall = 0;  ///< seconds
  std::size_t atom_bytes = 0, grid_bytes = 0;
};

EwaldTimes time_ewald(const Runtime& runtime, const ewald::System& system, const ewald::Options& options, bool single,
                      StepKind kind, int steps);

}  // namespace lorentz::cli
