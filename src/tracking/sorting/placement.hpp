#pragma once

// Where a measurement is in space and in the sorted event.

#include "lorentz/tracking/event.hpp"
#include "lorentz/tracking/geometry.hpp"

namespace lorentz::tracking::detail {

inline constexpr const char* bin_start_label = "lorentz::tracking::bin_start";
inline constexpr const char* spacepoints_label = "lorentz::tracking::spacepoints";

/// A strip's measurement stands at the strip's middle, with the variance of its length.
LORENTZ_INLINE Measurement as_read(Measurement m, const Sensor& sensor) {
  if (sensor.channels_v == 1) {
    m.v = sensor.origin_v;
    m.variance_v = square(sensor.pitch_v) / 12;
  }
  return m;
}

LORENTZ_INLINE bool is_usable(const Measurement& m, const Sensor& sensor) {
  // Some slack, for positions that were smeared or shifted over the edge.
  const auto on_module = [](float x, int channels, float pitch) {
    return std::fabs(x) <= static_cast<float>(channels) * pitch * 0.55F + 2 * pitch;
  };
  return on_module(m.u, sensor.channels_u, sensor.pitch_u) && on_module(m.v, sensor.channels_v, sensor.pitch_v) &&
         m.variance_u > 0 && m.variance_v > 0 && is_finite(m.variance_u + m.variance_v);
}

LORENTZ_INLINE Spacepoint spacepoint_of(const GeometryView& geometry, const Measurement& m) {
  const Sensor& sensor = geometry.sensors[m.module];
  const Vec3 position = sensor.to_global(m.u, m.v);
  return {position,
          transverse(position - geometry.beam),
          m.variance_u * square(1 + sensor.fan * m.v),
          m.variance_v,
          m.module,
          sensor.layer};
}

LORENTZ_INLINE int bin_of(const GeometryView& geometry, const Spacepoint& point) {
  const Layer& layer = geometry.layers[point.layer];
  return layer.bin(Layer::column(fast_atan2(point.position.y, point.position.x)),
                   layer.row(layer.along(point.position)));
}

/// Whether a hit's index is in its bin or, for rounding's sake, in that of a point a hair's breadth from it.
LORENTZ_INLINE bool is_in_its_bin(const GeometryView& geometry, const int* bin_start, const Spacepoint& point,
                                  int index) {
  constexpr float hair = 2e-3F;
  const Layer& layer = geometry.layers[point.layer];
  const float phi = fast_atan2(point.position.y, point.position.x);
  const float along = layer.along(point.position);
  const auto in_column = [&](int column) {
    return index >= bin_start[layer.bin(column, layer.row(along - hair))] &&
           index < bin_start[layer.bin(column, layer.row(along + hair)) + 1];
  };
  return in_column(Layer::column(phi - 0.05F * hair)) || in_column(Layer::column(phi + 0.05F * hair));
}

}  // namespace lorentz::tracking::detail
