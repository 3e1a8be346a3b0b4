#include "lorentz/simulation/builtin.hpp"

#include <cmath>
#include <vector>

namespace lorentz::simulation {
namespace {

using tracking::Layout;
using tracking::Module;

struct Barrel {
  float radius;
  int staves;
};

struct Ring {
  float radius;
  int petals;
  float half_u_low, half_u_high, half_v;
};

/// One kind of sensor, in a barrel and two end caps, which take three volume numbers from `volume` on.
struct System {
  int volume;
  Module sensor;  ///< as in the barrel
  int per_stave;
  float spacing, stagger;
  std::vector<Barrel> barrels;
  std::vector<float> discs;
  std::vector<Ring> rings;
};

Module sensor(float half_u, float half_v, float thickness, float pitch_u, float pitch_v, float shift_u,
              float material) {
  Module module;
  module.half_u_low = module.half_u_high = half_u;
  module.half_v = half_v;
  module.thickness = thickness;
  module.pitch_u = pitch_u;
  module.pitch_v = pitch_v;
  module.shift_u = shift_u;
  module.material = material;
  return module;
}

float azimuth(int i, int count) { return 2 * pi * (static_cast<float>(i) + 0.5F) / static_cast<float>(count); }

void add_barrel(Layout& layout, const System& system, const Barrel& barrel, int layer) {
  constexpr float tilt = 0.15F;  // makes neighbouring staves overlap
  int number = 0;
  for (int row = 0; row < system.per_stave; ++row) {
    const float z = system.spacing * (static_cast<float>(row) - static_cast<float>(system.per_stave - 1) / 2);
    const float radius = barrel.radius + (row % 2 == 0 ? system.stagger : -system.stagger);
    for (int stave = 0; stave < barrel.staves; ++stave) {
      const float phi = azimuth(stave, barrel.staves);
      Module module = system.sensor;
      module.centre = {radius * std::cos(phi), radius * std::sin(phi), z};
      module.axis_u = {-std::sin(phi + tilt), std::cos(phi + tilt), 0};
      module.axis_v = {0, 0, 1};
      layout.modules.push_back(module);
      layout.names.push_back({system.volume + 1, layer, ++number});
    }
  }
}

void add_disc(Layout& layout, const System& system, float z, int layer) {
  constexpr float stagger[4] = {2, -2, 2.5F, -2.5F};
  int number = 0;
  float ring_offset = 1;
  for (const Ring& ring : system.rings) {
    for (int petal = 0; petal < ring.petals; ++petal) {
      const float phi = azimuth(petal, ring.petals);
      Module module = system.sensor;
      module.half_u_low = ring.half_u_low;
      module.half_u_high = ring.half_u_high;
      module.half_v = ring.half_v;
      module.shift_u = 0;  // the field is along the drift
      module.centre = {ring.radius * std::cos(phi), ring.radius * std::sin(phi), z + ring_offset + stagger[petal % 4]};
      module.axis_u = {-std::sin(phi), std::cos(phi), 0};
      module.axis_v = {std::cos(phi), std::sin(phi), 0};
      layout.modules.push_back(module);
      layout.names.push_back({system.volume + (z > 0 ? 2 : 0), layer, ++number});
    }
    ring_offset = -ring_offset;
  }
}

}  // namespace

Layout builtin_detector() {
  const std::vector<float> strip_discs = {1220, 1500, 1800, 2150, 2550, 2950};
  const std::vector<System> systems = {
      {7,
       sensor(8.4F, 36, 0.15F, 0.05F, 0.05625F, 0.009F, 0.011F),
       14,
       70,
       0.25F,
       {{32, 16}, {72, 32}, {116, 52}, {172, 78}},
       {600, 700, 820, 960, 1100, 1300, 1500},
       {{66, 40, 8.4F, 8.4F, 36}, {137, 68, 8.4F, 8.4F, 36}}},
      {12,
       sensor(24, 54, 0.3F, 0.08F, 1.2F, -0.015F, 0.02F),
       21,
       103,
       1.5F,
       {{260, 40}, {360, 56}, {500, 78}, {660, 102}},
       strip_discs,
       {{318, 54, 16.4F, 24.2F, 78}, {470, 56, 24.2F, 32.2F, 78}, {622, 60, 32.2F, 40, 78}}},
      {16,
       sensor(24, 54, 0.35F, 0.12F, 10.8F, -0.014F, 0.025F),
       21,
       103,
       1.5F,
       {{820, 120}, {1020, 152}},
       strip_discs,
       {{820, 48, 54, 64.2F, 81}, {950, 50, 66, 72, 81}}}};

  Layout layout;
  for (const System& system : systems) {
    int layer = 0;
    for (const Barrel& barrel : system.barrels) add_barrel(layout, system, barrel, layer += 2);
    layer = 0;
    for (const float z : system.discs) {
      add_disc(layout, system, -z, layer += 2);
      add_disc(layout, system, z, layer);
    }
  }
  layout.beam_pipe = tracking::typical_beam_pipe(layout.modules);
  return layout;
}

tracking::Field trackml_field() { return tracking::Field::solenoid(1.9995, 1261, 5219, {-148, -152, -149}); }

}  // namespace lorentz::simulation
