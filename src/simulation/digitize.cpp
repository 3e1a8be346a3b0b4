#include "simulation/digitize.hpp"

#include <algorithm>
#include <cmath>

namespace lorentz::simulation::detail {

std::vector<tracking::Cell> digitize(const tracking::Module& module, int index, Vec3d position, Vec3d direction,
                                     Random& random) {
  constexpr double max_slope = 30;
  constexpr double fluctuation = 0.1;
  constexpr double threshold = 0.01;  // of the sensor's thickness
  const double incidence = dot(direction, module.normal().as<double>());
  const double depth = module.thickness / std::copysign(max(std::fabs(incidence), 1 / max_slope), incidence);

  // In channels: where the charge from one face arrives, and how far off that from the other does. The drift runs
  // from nothing to twice the module's shift.
  struct Axis {
    double start, length;
    int channels;
  };
  const Vec3d entry = module.to_local(position - (depth / 2) * direction);
  const Vec3d exit = module.to_local(position + (depth / 2) * direction);
  const auto project = [](double from, double to, double half, double pitch, double shift, int channels) {
    return Axis{(from + half) / pitch, (to - from - 2 * shift) / pitch, channels};
  };
  const Axis u = project(entry.x, exit.x, module.grid_half_u(), module.pitch_u, module.shift_u, module.channels_u());
  const Axis v = project(entry.y, exit.y, module.grid_half_v(), module.pitch_v, module.shift_v, module.channels_v());

  std::vector<double> cuts = {0, 1};
  for (const Axis& axis : {u, v}) {
    const double end = axis.start + axis.length;
    const auto last = static_cast<int>(std::floor(max(axis.start, end)));
    for (int edge = static_cast<int>(std::floor(min(axis.start, end))) + 1; edge <= last; ++edge) {
      cuts.push_back((edge - axis.start) / axis.length);
    }
  }
  std::ranges::sort(cuts);

  std::vector<tracking::Cell> cells;
  for (std::size_t i = 1; i < cuts.size(); ++i) {
    const double middle = (cuts[i - 1] + cuts[i]) / 2;
    const double channel0 = std::floor(u.start + middle * u.length);
    const double channel1 = std::floor(v.start + middle * v.length);
    const double charge = (cuts[i] - cuts[i - 1]) * std::fabs(depth) * (1 + random.normal(fluctuation));
    const bool on_module = channel0 >= 0 && channel0 < u.channels && channel1 >= 0 && channel1 < v.channels;
    if (!on_module || charge < threshold * module.thickness) continue;
    cells.push_back({index, static_cast<std::uint16_t>(channel0), static_cast<std::uint16_t>(channel1),
                     module.has_pixels() ? static_cast<float>(charge) : 1});
  }
  return cells;
}

}  // namespace lorentz::simulation::detail
