#include <numbers>
#include <set>

#include "lorentz/io/trackml.hpp"

#include "support/tracking.hpp"

namespace lorentz::test {
namespace {

/// Biot and Savart's law, summed over the sheet of a solenoid at the origin, in arbitrary units.
Vec3d biot_savart(Vec3d at, double radius, double length) {
  constexpr int steps = 400;
  Vec3d sum;
  for (int i = 0; i < steps * steps; ++i) {
    const int ring = i / steps;
    const double phi = 2 * std::numbers::pi * (i % steps) / steps;
    const Vec3d d = at - Vec3d{radius * std::cos(phi), radius * std::sin(phi), length * ((ring + 0.5) / steps - 0.5)};
    sum = sum + std::pow(norm(d), -3) * cross(Vec3d{-std::sin(phi), std::cos(phi), 0}, d);
  }
  return sum;
}

TEST(Field, SolenoidMatchesBiotSavartInsideAndOutside) {
  const Vec3d centre{10, -20, 30};
  const Field field = Field::solenoid(2, 1200, 5000, centre);
  const double unit = 2 / biot_savart({}, 1200, 5000).z;
  for (const Vec3d at :
       {Vec3d{}, {0, 0, 2400}, {0.01, 0, -2000}, {700, -500, -2300}, {300, 200, 3000}, {1500, 900, 1000}}) {
    EXPECT_LT(norm(field.at(centre + at) - unit * biot_savart(at, 1200, 5000)), 1e-4) << at.z;
  }
}

TEST(Field, TrackmlHasTheMeasuredProfileAndItsTableFollowsIt) {
  const Field field = simulation::trackml_field();
  for (const auto& [z, tesla] : {std::pair{-2950.0, 0.91}, {-1000, 1.94}, {0, 1.99}, {2000, 1.46}, {2950, 0.67}}) {
    EXPECT_NEAR(field.at({0, 0, z}).z, tesla, 0.011);
  }
  Random random(3, 0);
  for (int i = 0; i < 1000; ++i) {
    const Vec3d at{random.uniform(-500, 500), random.uniform(-500, 500), random.uniform(-2950, 2950)};
    ASSERT_LT(norm(geometry().view().field.at(at.as<float>()).as<double>() - field.at(at)), 5e-4);
  }
}

void expect_layers_match_names(const Layout& layout) {
  const Layers found = derive_layers(layout.modules);
  EXPECT_EQ(found.layers.size(), 48);
  EXPECT_EQ(found.cylinders, 10);
  std::set<std::tuple<int, int, int>> pairings;
  for (std::size_t i = 0; i < layout.modules.size(); ++i) {
    pairings.emplace(layout.names[i].volume, layout.names[i].layer, found.layer_of_module[i]);
  }
  EXPECT_EQ(pairings.size(), 48);
}

TEST(Layers, AreDerivedFromPositionsAlone) { expect_layers_match_names(geometry().layout()); }

TEST(Layers, AreTrackmlsOwn) {
  const Path file = data_folder() / "trackml/detectors.csv.gz";
  if (!exists(file)) GTEST_SKIP() << "no " << file;
  expect_layers_match_names(io::read_detector(file).layout);
}

TEST(Layers, AreRefusedWhereThereAreNone) {
  std::vector<Module> modules = geometry().layout().modules;
  modules[5].axis_v = normalized(modules[5].axis_v + modules[5].normal());
  EXPECT_THAT([&] { derive_layers(modules); }, refuses("module 5 at r = "));
  modules[5].pitch_u = 0;
  EXPECT_THAT([&] { derive_layers(modules); }, refuses("no positive pitch"));

  modules.assign(100, geometry().layout().modules[0]);
  for (int i = 0; i < 100; ++i) modules[i].centre.x += static_cast<float>(i);
  EXPECT_THAT([&] { derive_layers(modules); }, refuses("no thin cylinder"));
  EXPECT_THAT([] { derive_layers({}); }, refuses("no modules"));
  EXPECT_THAT([] { Detector(ExecutionSpace(), Geometry(geometry().layout(), Field::constant(0))); },
              refuses("too weak"));
}

}  // namespace
}  // namespace lorentz::test
