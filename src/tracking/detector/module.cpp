#include "lorentz/tracking/module.hpp"

namespace lorentz::tracking {

const char* defect_of(const Module& m) {
  constexpr float tolerance = 1e-3F;
  constexpr float max_extent = 1e5F;
  const auto within = [](float x, float low, float high) { return x >= low && x <= high; };
  if (!within(norm(m.centre), 0, max_extent)) return "has a centre that is not within 100 m of the origin";
  if (!(std::fabs(norm(m.axis_u) - 1) + std::fabs(norm(m.axis_v) - 1) + std::fabs(dot(m.axis_u, m.axis_v)) <
        tolerance)) {
    return "has axes that are not orthogonal unit vectors";
  }
  if (!within(m.half_u_low, 0, max_extent) || !within(m.half_u_high, 0, max_extent) || m.half_u() < tolerance ||
      !within(m.half_v, tolerance, max_extent) || !within(m.thickness, 1e-6F, max_extent)) {
    return "has a size that is not a positive length";
  }
  if (!within(m.pitch_u, 1e-6F, max_extent) || !within(m.pitch_v, 1e-6F, max_extent)) return "has no positive pitch";
  if (max(m.channels_u(), m.channels_v()) > max_channels) return "has more than 65536 channels along one side";
  if (!is_finite(m.shift_u + m.shift_v)) return "has a Lorentz shift that is not finite";
  if (!within(m.material, 0, 10)) return "has material outside 0 to 10 radiation lengths";
  if (!within(m.ionization, 0, 100)) return "has an ionization outside 0 to 100 times silicon's";
  if (m.grid_u < 0 || m.grid_v < 0) return "has a negative number of channels";
  if (!within(m.fan * m.half_v, 0, 1) || m.fan * m.half_u() > pi / 4) {
    return "has a focus that is not behind it, or fans out by more than 90 degrees";
  }
  return nullptr;
}

Vec3d Module::to_local(Vec3d point) const {
  const Vec3d d = point - centre.as<double>();
  const Vec3d flat{dot(d, axis_u.as<double>()), dot(d, axis_v.as<double>()), dot(d, normal().as<double>())};
  if (fan == 0) return flat;
  const double focus = 1.0 / fan;
  return {focus * std::atan2(flat.x, focus + flat.y), std::hypot(flat.x, focus + flat.y) - focus, flat.z};
}

BeamPipe typical_beam_pipe(const std::vector<Module>& modules) {
  if (modules.empty()) return {};
  float innermost = transverse(modules.front().centre);
  for (const Module& module : modules) innermost = min(innermost, transverse(module.centre));
  return {0.6F * innermost, 0.0017F};
}

}  // namespace lorentz::tracking
