#pragma once

#include <cstdint>
#include <vector>

#include "lorentz/tracking/event.hpp"

namespace lorentz::simulation {

/// The cells that one particle, or noise, left on one module.
struct Hit {
  std::int64_t id = 0;
  int module = 0;
  Vec3 position;
};

/// What the detector recorded.
struct Event {
  std::vector<Hit> hits;
  std::vector<tracking::Cell> cells;
  std::vector<int> hit_of_cell;                       ///< index in `hits`
  std::vector<tracking::Measurement> measurements{};  ///< one for each hit, if the files state them
};

struct Particle {
  std::int64_t id = 0;  ///< not 0
  int type = 0;         ///< its PDG code
  Vec3 vertex, momentum;
  int charge = 0;
  int hits = 0;
};

/// A particle where it crossed a module.
struct HitTruth {
  std::int64_t particle = 0;  ///< its id; 0 for noise
  Vec3 position, momentum;
};

/// What really happened.
struct Truth {
  std::vector<Particle> particles;
  std::vector<HitTruth> hits;  ///< one for each of the Event's
};

}  // namespace lorentz::simulation
