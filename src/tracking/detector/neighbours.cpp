// Which layers seeding pairs with which, found by following straight lines from the axis through each layer.

#include <algorithm>

#include "lorentz/tracking/geometry.hpp"

#include "tracking/navigation/navigator.hpp"

namespace lorentz::tracking {
namespace {

using namespace detail;

constexpr float endless = 1e9F;
constexpr float z_step = 25;
constexpr int z_steps = 20;  // on each side of the beam spot; the last line stands for all beyond it

void include(std::vector<Neighbour>& found, int layer, int skipped, float low, float high) {
  auto entry = std::ranges::find(found, layer, &Neighbour::layer);
  if (entry == found.end())
    entry = found.insert(entry, {layer, {endless, endless, endless}, {-endless, -endless, -endless}});
  for (int k = skipped; k <= Neighbour::max_skipped; ++k) {
    entry->low[k] = min(entry->low[k], low);
    entry->high[k] = max(entry->high[k], high);
  }
}

/// The neighbours of one point along a layer.
std::vector<Neighbour> neighbours_at(const GeometryView& geometry, int index, float along, Sense sense) {
  const Layer& layer = geometry.layers[index];
  const Vec3 point = layer.is_disc ? Vec3{max(along, 1.0F), 0, layer.position} : Vec3{layer.position, 0, along};
  std::vector<Neighbour> found;
  for (int step = -z_steps; step <= z_steps; ++step) {
    const float z = geometry.beam.z + z_step * static_cast<float>(step);
    const Helix line{point, 1, 0, (point.z - z) / point.x, 0};
    Navigator navigator(geometry, index, point, line.cot_theta > 0, sense);
    for (int skipped = 0; skipped <= Neighbour::max_skipped;) {
      const auto crossing = navigator.next(geometry, line);
      if (crossing.layer < 0) break;
      include(found, crossing.layer, skipped, step > -z_steps ? z - z_step : -endless,
              step < z_steps ? z + z_step : endless);
      skipped += crossing.inside ? 1 : 0;
    }
  }
  return found;
}

}  // namespace

void Geometry::add_neighbours() {
  const GeometryView geometry = view();
  for (int index = 0; index < geometry.layer_count; ++index) {
    const Layer& layer = geometry.layers[index];
    const auto at_edge = [&](int zone, Sense sense) {
      const float share = static_cast<float>(zone) / Neighbour::zones;
      return neighbours_at(geometry, index, std::lerp(layer.low, layer.high, share), sense);
    };
    std::vector<Neighbour> lower[2] = {at_edge(0, inwards), at_edge(0, outwards)};
    for (int side = 0; side < 2 * Neighbour::zones; ++side) {
      std::vector<Neighbour> both = at_edge(side / 2 + 1, side % 2 == 0 ? inwards : outwards);
      both.swap(lower[side % 2]);
      for (const Neighbour& upper : lower[side % 2]) {
        for (int k = 0; k <= Neighbour::max_skipped; ++k) include(both, upper.layer, k, upper.low[k], upper.high[k]);
      }
      first_neighbour_.push_back(static_cast<int>(neighbours_.size()));
      neighbours_.insert(neighbours_.end(), both.begin(), both.end());
    }
  }
  first_neighbour_.push_back(static_cast<int>(neighbours_.size()));
}

}  // namespace lorentz::tracking
