#include <random>
#include <tuple>

#include "support/tracking.hpp"

namespace lorentz::test {
namespace {

TEST(Sorting, MatchesAComparisonSortInAnyInputOrder) {
  SortedEvent event({.pileup = 30});
  const auto key = [](const Measurement& m) {
    const Sensor& sensor = geometry().sensors()[m.module];
    const Layer& layer = geometry().layers()[sensor.layer];
    const Vec3 point = sensor.to_global(m.u, m.v);
    return std::tuple(layer.bin(Layer::column(fast_atan2(point.y, point.x)), layer.row(layer.along(point))), m.module,
                      m.u, m.v);
  };
  // A hit on the edge of a bin may fall either way, as the device rounds.
  std::erase_if(event.measurements, [&](const Measurement& m) {
    return std::get<0>(key({m.module, m.u - 0.01F, m.v - 0.01F})) !=
           std::get<0>(key({m.module, m.u + 0.01F, m.v + 0.01F}));
  });
  std::vector<Measurement> expected = event.measurements;
  std::ranges::sort(expected, {}, key);
  std::ranges::shuffle(event.measurements, std::mt19937(2));
  event.sort();

  const std::vector<Measurement> sorted = to_host(event.space, event.hits.measurements);
  const std::vector<int> start = to_host(event.space, List<const int>(event.hits.bin_start));
  ASSERT_EQ(sorted.size(), expected.size());
  EXPECT_EQ(start.back(), sorted.size());
  for (int i = 0; i < std::ssize(sorted); ++i) {
    ASSERT_EQ(sorted[i].source, expected[i].source);
    const int bin = std::get<0>(key(sorted[i]));
    ASSERT_TRUE(start[bin] <= i && i < start[bin + 1]);
  }
}

TEST(Spacepoints, LieWhereTheParticlesCrossed) {
  const SortedEvent event({.pileup = 10});
  ASSERT_GT(event.points.size(), 3000);
  for (std::size_t i = 0; i < event.points.size(); ++i) {
    const Spacepoint& point = event.points[i];
    const Module& module = geometry().layout().modules[point.module];
    const Vec3 error = point.position - event.truth[i].position;
    ASSERT_LT(square(dot(error, module.axis_u)), 25 * point.variance_u);
    ASSERT_LT(square(dot(error, module.axis_v)), 25 * point.variance_v);
    ASSERT_NEAR(dot(error, module.normal()), 0, 2e-3);
    ASSERT_NEAR(point.radius, std::hypot(point.position.x, point.position.y), 1e-3);
    ASSERT_EQ(point.layer, geometry().sensors()[point.module].layer);
  }
}

TEST(Sorting, RefusesBadMeasurements) {
  SortedEvent event({.pileup = 0});
  for (const Measurement bad :
       {Measurement{-1, 0, 0, 1, 1}, {0, NAN, 0, 1, 1}, {0, 0, 500, 1, 1}, {0, 0, 0, 0, 1}, {0, 0, 0, 1, INFINITY}}) {
    event.measurements = {{0, 0, 0, 1, 1}, bad};
    EXPECT_THAT([&] { event.sort(); }, refuses("measurement 1 is"));
  }
}

}  // namespace
}  // namespace lorentz::test
