#pragma once

#include <vector>

#include "lorentz/tracking/field.hpp"
#include "lorentz/tracking/layer.hpp"

namespace lorentz::tracking {

/// A module as kernels read it.
struct alignas(16) Sensor {
  Vec3 axis_u, axis_v;
  int layer = 0;
  int channels_u = 0, channels_v = 0;
  Vec3 centre;
  float origin_u = 0, origin_v = 0;  ///< where channel 0 is, Lorentz shift included
  float pitch_u = 0, pitch_v = 0;

  [[nodiscard]] LORENTZ_INLINE Vec3 to_global(float u, float v) const { return centre + u * axis_u + v * axis_v; }
};

/// A detector and its field as kernels read them. It owns nothing.
struct GeometryView {
  const Sensor* sensors = nullptr;
  const Layer* layers = nullptr;
  int sensor_count = 0, layer_count = 0, cylinders = 0, bins = 0;
  float eta_coverage = 0;  ///< the layers' spans in pseudorapidity, summed
  BeamPipe beam_pipe;
  float slant_factor = 1;
  FieldView field;

  /// The radiation lengths that a track meets in a layer, given the secant of its angle to the layer's normal.
  [[nodiscard]] LORENTZ_INLINE float thickness(float material, bool is_disc, float secant) const {
    return material * (is_disc ? secant : 1 + slant_factor * (secant - 1));
  }
};

/// A detector in its field, with all that is derived from the two, on the host.
class Geometry {
 public:
  /// Throws an InputError if the modules form no layers.
  Geometry(Layout layout, const Field& field);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const std::vector<Layer>& layers() const { return layers_.layers; }
  [[nodiscard]] const std::vector<Sensor>& sensors() const { return sensors_; }
  [[nodiscard]] const FieldTable& field() const { return field_; }

  /// For host code.
  [[nodiscard]] GeometryView view() const;

 private:
  Layout layout_;
  Layers layers_;
  FieldTable field_;
  std::vector<Sensor> sensors_;
};

}  // namespace lorentz::tracking
