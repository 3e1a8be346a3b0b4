#include "lorentz/tracking/geometry.hpp"

#include <utility>

#include "lorentz/core/error.hpp"

namespace lorentz::tracking {
namespace {

FieldTable tabulate(const Field& field, const std::vector<Layer>& layers) {
  float radius = 0;
  float half_length = 0;
  for (const Layer& layer : layers) {
    const float across = std::fabs(layer.position) + layer.half_thickness;
    const float along = max(-layer.low, layer.high);
    radius = max(radius, layer.is_disc ? along : across);
    half_length = max(half_length, layer.is_disc ? across : along);
  }
  return {field, radius, half_length};
}

float eta_span(const Layer& layer) {
  const auto eta = [&](float along) {
    return std::asinh(layer.is_disc ? layer.position / max(along, 1.0F) : along / layer.position);
  };
  return std::fabs(eta(layer.high) - eta(layer.low));
}

}  // namespace

Geometry::Geometry(Layout layout, const Field& field)
    : layout_(std::move(layout)), layers_(derive_layers(layout_.modules)), field_(tabulate(field, layers_.layers)) {
  float innermost = 1e9F;
  for (const Layer& layer : layers()) {
    innermost = min(innermost, layer.is_disc ? layer.low : layer.position - layer.half_thickness);
    sizes_.eta_coverage += eta_span(layer);
  }
  require(transverse(layout_.beam) <= 0.3F * innermost && std::fabs(layout_.beam.z) <= 1000,
          "the beam must be within 0.3 of the innermost module's radius of the z axis, and within 1000 mm of z = 0");
  require(layout_.slant_factor >= 0 && layout_.slant_factor <= 1, "the slant factor must be from 0 to 1");
  sensors_.reserve(layout_.modules.size());
  for (const Module& m : layout_.modules) {
    sizes_.has_strips_or_fans = sizes_.has_strips_or_fans || m.has_strips() || m.fan != 0;
    require(m.cluster_errors < std::ssize(layout_.cluster_errors),
            "a module names cluster errors that the layout lacks");
    sensors_.push_back({.axis_u = m.axis_u,
                        .axis_v = m.axis_v,
                        .layer = layers_.layer_of_module[sensors_.size()],
                        .channels_u = m.channels_u(),
                        .channels_v = m.channels_v(),
                        .centre = m.centre,
                        .origin_u = m.pitch_u / 2 - m.grid_half_u() + m.shift_u,
                        .origin_v = m.pitch_v / 2 - m.grid_half_v() + m.shift_v,
                        .pitch_u = m.pitch_u,
                        .pitch_v = m.pitch_v,
                        .fan = m.fan,
                        .cluster_errors = m.cluster_errors});
  }
  sizes_.sensor_count = static_cast<int>(sensors_.size());
  sizes_.layer_count = static_cast<int>(layers().size());
  sizes_.cylinders = layers_.cylinders;
  sizes_.bins = layers_.bins;
  sizes_.beam = layout_.beam;
  sizes_.slant_factor = layout_.slant_factor;
  add_walls();
  add_neighbours();
}

}  // namespace lorentz::tracking
