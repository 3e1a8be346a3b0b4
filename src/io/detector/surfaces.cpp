#include <algorithm>

#include <fmt/format.h>

#include "lorentz/core/error.hpp"

#include "io/detector/formats.hpp"

namespace lorentz::io::detail {
namespace {

constexpr float typical_thickness = 0.2F;

/// An annulus's arcs are not round its focus; it is taken as the sector about the focus that holds it.
void shape_annulus(const Surface& surface, tracking::Module& module, Readout& readout) {
  const auto [inner, outer, first, last, zero, middle_x, middle_y] = surface.bounds;
  const auto reach = [x = middle_x, y = middle_y](double arc, double angle) {
    const double along = x * std::cos(angle) + y * std::sin(angle);
    return along + std::sqrt(square(along) - square(x) - square(y) + square(arc));
  };
  const double low = min(reach(inner, first), reach(inner, last));
  const double high = max(reach(outer, first), reach(outer, last));
  const double radius = (low + high) / 2;
  const double angle = zero + (first + last) / 2;
  const Vec3d outwards = std::cos(angle) * surface.axis_x + std::sin(angle) * surface.axis_y;
  module.centre = (surface.centre + radius * outwards).as<float>();
  module.axis_u = (std::cos(angle) * surface.axis_y - std::sin(angle) * surface.axis_x).as<float>();
  module.axis_v = outwards.as<float>();
  module.half_u_low = module.half_u_high = static_cast<float>(radius * (last - first) / 2);
  module.half_v = static_cast<float>((high - low) / 2);
  module.fan = static_cast<float>(1 / radius);
  module.pitch_u = module.pitch_v = 0;
  readout.swap_locals = readout.swap_channels = true;
  readout.scale_u = readout.origin_v = radius;
  readout.origin_u = angle;
}

void shape_polygon(const Surface& surface, tracking::Module& module, Readout& readout) {
  const auto& b = surface.bounds;
  const bool is_rectangle = surface.shape == Surface::Shape::rectangle;
  readout.origin_u = is_rectangle ? (b[0] + b[2]) / 2 : 0;
  readout.origin_v = is_rectangle ? (b[1] + b[3]) / 2 : 0;
  module.centre = (surface.centre + readout.origin_u * surface.axis_x + readout.origin_v * surface.axis_y).as<float>();
  module.axis_u = surface.axis_x.as<float>();
  module.axis_v = surface.axis_y.as<float>();
  module.half_u_low = static_cast<float>(is_rectangle ? (b[2] - b[0]) / 2 : b[0]);
  module.half_u_high = is_rectangle ? module.half_u_low : static_cast<float>(b[1]);
  module.half_v = static_cast<float>(is_rectangle ? (b[3] - b[1]) / 2 : b[2]);
}

}  // namespace

DetectorFile detector_of(std::vector<Surface> surfaces) {
  require(!surfaces.empty(), "the file lists no modules");
  std::ranges::sort(surfaces, {}, &Surface::name);
  if (const auto twice = std::ranges::adjacent_find(surfaces, {}, &Surface::name); twice != surfaces.end())
    throw InputError(describe(twice->name) + " is there twice");
  DetectorFile detector;
  for (const Surface& surface : surfaces) {
    tracking::Module& module = detector.layout.modules.emplace_back();
    module.thickness = surface.thickness > 0 ? surface.thickness : typical_thickness;
    module.pitch_u = max(surface.pitch_x, 0.0F);
    module.pitch_v = max(surface.pitch_y, 0.0F);
    (surface.shape == Surface::Shape::annulus ? shape_annulus : shape_polygon)(
        surface, module, detector.readouts.emplace_back(Readout{surface.id}));
    detector.layout.names.push_back(surface.name);
  }
  return detector;
}

tracking::ModuleName name_of(std::uint64_t id) {
  return {static_cast<int>(id >> 56), static_cast<int>(id >> 36 & 0xfff), static_cast<int>(id >> 8 & 0xfffff)};
}

std::uint64_t geometry_id_of(tracking::ModuleName name) {
  const auto field = [](int value, int shift) { return static_cast<std::uint64_t>(value) << shift; };
  return field(name.volume, 56) | field(name.layer, 36) | field(name.module, 8);
}

std::string describe(tracking::ModuleName name) {
  return fmt::format("volume {}, layer {}, module {}", name.volume, name.layer, name.module);
}

}  // namespace lorentz::io::detail
