#pragma once

#include <compare>
#include <vector>

#include "lorentz/core/vector.hpp"

// Throughout tracking, lengths are in mm, momenta in GeV, angles in rad and fields in tesla. The beam runs along z.

namespace lorentz::tracking {

inline constexpr float silicon_radiation_length = 93.7F;
inline constexpr float max_pixel_pitch = 0.3F;

/// A flat sensor: a rectangle or trapezoid, read out on a Cartesian grid that covers its bounding box.
struct Module {
  Vec3 centre;
  Vec3 axis_u, axis_v;             ///< the local axes: orthogonal unit vectors
  float half_u_low = 0;            ///< half the width at v = -half_v
  float half_u_high = 0;           ///< and at v = +half_v
  float half_v = 0;                ///< half the length
  float thickness = 0;             ///< of the sensor
  float pitch_u = 0, pitch_v = 0;  ///< of channel0 and channel1
  float shift_u = 0, shift_v = 0;  ///< added to a cluster's centroid to undo the Lorentz drift
  float material = 0;              ///< in radiation lengths, with its share of supports and services

  [[nodiscard]] float half_u() const { return max(half_u_low, half_u_high); }
  [[nodiscard]] bool has_pixels() const { return max(pitch_u, pitch_v) <= max_pixel_pitch; }
  [[nodiscard]] Vec3 normal() const { return cross(axis_u, axis_v); }
  [[nodiscard]] Vec3 to_global(float u, float v) const { return centre + u * axis_u + v * axis_v; }
  [[nodiscard]] int channels_u() const { return channels(half_u(), pitch_u); }
  [[nodiscard]] int channels_v() const { return channels(half_v, pitch_v); }

 private:
  static int channels(float half_length, float pitch) {
    constexpr float rounding = 0.01F;
    return static_cast<int>(clamp(std::ceil(2 * half_length / pitch - rounding), 1.0F, 1e9F));
  }
};

inline constexpr int max_channels = 1 << 16;

/// A passive cylinder inside the innermost layer.
struct BeamPipe {
  float radius = 0;
  float material = 0;  ///< in radiation lengths
};

/// What a detector's own files call a module.
struct ModuleName {
  int volume = 0, layer = 0, module = 0;

  auto operator<=>(const ModuleName&) const = default;
};

/// All that Lorentz needs to know of a detector. A module's index in the list is its identity.
struct Layout {
  std::vector<Module> modules;
  BeamPipe beam_pipe{};
  /// How much of the longer path of a slanted track through a cylinder counts as material. It is 1 in nature; some
  /// simulations leave it out.
  float slant_factor = 1;
  std::vector<ModuleName> names{};  ///< one for each module; only files use them
};

/// For detectors that do not state their material: with supports and services, 3.5 times the sensor's radiation lengths
/// for pixels and 4.3 times for strips.
inline float typical_material(const Module& module) {
  return (module.has_pixels() ? 3.5F : 4.3F) * module.thickness / silicon_radiation_length;
}

/// Likewise: 0.6 mm of beryllium, at 0.6 of the radius of the innermost module.
BeamPipe typical_beam_pipe(const std::vector<Module>& modules);

/// What is wrong with a module, or null if nothing is.
const char* defect_of(const Module& module);

}  // namespace lorentz::tracking
