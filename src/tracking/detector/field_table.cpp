#include <string>

#include "lorentz/core/error.hpp"
#include "lorentz/tracking/field.hpp"

namespace lorentz::tracking {
namespace {

using Nodes = std::vector<FieldView::Node>;

/// A solenoid's field in r and z about its centre, for z from 0 on.
FieldMap sample(const Field& field, double radius, double half_length) {
  constexpr double nodes_per_scale = 40;  // interpolates to about 1e-4 of the central field, away from the coil
  constexpr double max_nodes = 1000;
  const Vec3d centre = field.centre();
  radius += transverse(centre);
  half_length += std::fabs(centre.z);
  const double spacing = max(field.scale() / nodes_per_scale, max(radius, half_length) / max_nodes);
  FieldMap map{.cylindrical = true};
  map.counts = {static_cast<int>(radius / spacing) + 2, static_cast<int>(half_length / spacing) + 2, 1};
  map.high = (spacing * Vec3d{map.counts[0] - 1.0, map.counts[1] - 1.0, 0}).as<float>();
  for (int j = 0; j < map.counts[1]; ++j) {
    for (int i = 0; i < map.counts[0]; ++i)
      map.values.push_back(field.at(centre + Vec3d{i * spacing, 0, j * spacing}).as<float>());
  }
  return map;
}

/// A map may fall short by one spacing, since the edge's values then still serve.
void require_cover(const FieldView& map, double radius, double half_length) {
  const auto reach = [](float low, float nodes_per_mm, int count, bool mirrored) {
    const float high = low + static_cast<float>(count) / nodes_per_mm;
    return mirrored ? high : min(high, 1 / nodes_per_mm - low);
  };
  const float x = reach(map.low.x, map.nodes_per_mm.x, map.count_x, map.cylindrical || map.mirror_xy);
  const float y = reach(map.low.y, map.nodes_per_mm.y, map.count_y, map.cylindrical ? map.mirror_z : map.mirror_xy);
  const float across = map.cylindrical ? x : min(x, y);
  const float along = map.cylindrical ? y : reach(map.low.z, map.nodes_per_mm.z, map.count_z, map.mirror_z);
  if (across >= radius && along >= half_length) return;
  const auto mm = [](double length) { return std::to_string(std::lround(length)); };
  throw InputError("the field map reaches r = " + mm(across) + " and |z| = " + mm(along) +
                   " mm, short of the modules' " + mm(radius) + " and " + mm(half_length) +
                   " mm: are its lengths in another unit?");
}

}  // namespace

FieldTable::FieldTable(const FieldMap& map) {
  const auto [nx, ny, nz] = map.counts;
  const Vec3 size = map.high - map.low;
  require(nx >= 2 && ny >= 2 && (map.cylindrical ? nz == 1 : nz >= 2) && is_finite(size) && size.x > 0 && size.y > 0 &&
              (map.cylindrical || size.z > 0),
          "a field map needs two nodes or more along each axis, in rising order");
  require(1.0 * nx * ny * nz <= max_field_nodes, "a field map may have 67,108,864 nodes at most");
  require(std::ssize(map.values) == std::ptrdiff_t{nx} * ny * nz, "a field map needs one value for each node");
  require(!map.cylindrical || (map.low.x >= 0 && map.low.x <= size.x / static_cast<float>(nx - 1)),
          "a field map in r and z must start on the axis");
  shape_.low = map.low;
  shape_.nodes_per_mm = {static_cast<float>(nx - 1) / size.x, static_cast<float>(ny - 1) / size.y,
                         map.cylindrical ? 0 : static_cast<float>(nz - 1) / size.z};
  shape_.count_x = nx;
  shape_.count_y = ny;
  shape_.count_z = nz;
  shape_.cylindrical = map.cylindrical;
  shape_.mirror_xy = !map.cylindrical && map.low.x == 0 && map.low.y == 0;
  shape_.mirror_z = (map.cylindrical ? map.low.y : map.low.z) == 0;

  Nodes nodes(map.values.size());
  for (int k = 0; k < std::ssize(nodes); ++k) {
    require(norm(map.values[k]) <= 100, "a field map's values must be 100 T at most: are they in another unit?");
    nodes[k].value = map.values[k];
    if (!map.cylindrical) continue;
    const int off_axis = k + (k % nx == 0 && map.low.x == 0 ? 1 : 0);
    const float r = map.low.x + static_cast<float>(off_axis % nx) / shape_.nodes_per_mm.x;
    nodes[k].value = {map.values[off_axis].x / r, 0, map.values[k].z};
  }
  nodes_ = std::make_shared<const Nodes>(std::move(nodes));
}

FieldTable::FieldTable(const Field& field, double radius, double half_length) {
  if (field.map_) {
    *this = *field.map_;
    require_cover(shape_, radius, half_length);
  } else if (field.scale() > 0) {
    *this = FieldTable(sample(field, radius, half_length));
    shape_.centre = field.centre().as<float>();
  } else {
    nodes_ = std::make_shared<const Nodes>(1, FieldView::Node{field.at({}).as<float>()});
  }
}

}  // namespace lorentz::tracking
