#pragma once

#include <cstdint>

#include "lorentz/core/vector.hpp"

namespace lorentz::tracking {

/// The most cells or measurements in one event: some forty times those of pile-up 200.
inline constexpr int max_event_size = (1 << 24) - 1;

/// One channel that fired.
struct Cell {
  std::int32_t module = 0;  ///< index in Layout::modules
  std::uint16_t channel0 = 0, channel1 = 0;
  float value = 0;  ///< its charge in any unit; not negative
};

/// Where a particle crossed a module, in the module's frame. On strips, v and its variance are not read.
struct Measurement {
  std::int32_t module = 0;
  float u = 0, v = 0;
  float variance_u = 0, variance_v = 0;
  std::int32_t source = 0;  ///< the caller's name for it; for a cluster, the index of its first cell
};

/// A measurement in the global frame. Its variances stay along the module's axes. A strip's is at its middle.
struct alignas(16) Spacepoint {
  Vec3 position;
  float radius = 0;  ///< from the beam
  float variance_u = 0, variance_v = 0;
  std::int32_t module = 0;
  std::int32_t layer = 0;
};

/// Where a particle from the beam would have crossed two strips of a stereo pair of modules.
struct StereoPoint {
  Vec3 position;                     ///< on the strip that it met first
  float variance_along = 0;          ///< that strip
  std::int32_t front = 0, back = 0;  ///< the strips' indices in the sorted event
};

}  // namespace lorentz::tracking
