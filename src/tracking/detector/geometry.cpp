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
  const BeamPipe pipe = layout_.beam_pipe;
  require(pipe.radius >= 0 && pipe.material >= 0 && is_finite(pipe.radius + pipe.material),
          "the beam pipe's radius and material must not be negative");
  require(layout_.slant_factor >= 0 && layout_.slant_factor <= 1, "the slant factor must be from 0 to 1");
  sensors_.reserve(layout_.modules.size());
  for (const Module& m : layout_.modules) {
    sensors_.push_back({.axis_u = m.axis_u,
                        .axis_v = m.axis_v,
                        .layer = layers_.layer_of_module[sensors_.size()],
                        .channels_u = m.channels_u(),
                        .channels_v = m.channels_v(),
                        .centre = m.centre,
                        .origin_u = m.pitch_u / 2 - m.half_u() + m.shift_u,
                        .origin_v = m.pitch_v / 2 - m.half_v + m.shift_v,
                        .pitch_u = m.pitch_u,
                        .pitch_v = m.pitch_v});
  }
}

GeometryView Geometry::view() const {
  float eta_coverage = 0;
  for (const Layer& layer : layers()) eta_coverage += eta_span(layer);
  return {.sensors = sensors_.data(),
          .layers = layers().data(),
          .sensor_count = static_cast<int>(sensors_.size()),
          .layer_count = static_cast<int>(layers().size()),
          .cylinders = layers_.cylinders,
          .bins = layers_.bins,
          .eta_coverage = eta_coverage,
          .beam_pipe = layout_.beam_pipe,
          .slant_factor = layout_.slant_factor,
          .field = field_.view(field_.nodes().data())};
}

}  // namespace lorentz::tracking
