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

TEST(Spacepoints, RefuseMeasurementsThatAreNotAsSorted) {
  SortedEvent event({.pileup = 5});
  const std::vector<Measurement> sorted = to_host(event.space, event.hits.measurements);
  const std::vector<int> bins = to_host(event.space, List<const int>(event.hits.bin_start));
  const auto form = [&](const std::vector<Measurement>& measurements, const std::vector<int>& starts) {
    const auto on_device = to_device(event.space, measurements);
    const auto starts_on_device = to_device(event.space, starts);
    return to_host(event.space,
                   form_spacepoints(event.space, event.detector, {on_device, starts_on_device}, event.workspace).points)
        .size();
  };
  EXPECT_EQ(form(sorted, bins), sorted.size());
  std::vector<Measurement> changed = sorted;
  std::swap(changed[10], changed[900]);
  EXPECT_THAT([&] { form(changed, bins); }, refuses("sorted measurement 10 is"));
  changed = sorted;
  changed[7].module = 1 << 20;
  EXPECT_THAT([&] { form(changed, bins); }, refuses("sorted measurement 7 is"));
  std::vector<int> broken = bins;
  broken[500] = 1 << 28;
  EXPECT_THAT([&] { form(sorted, broken); }, refuses("bin 501"));
  broken.pop_back();
  EXPECT_THAT([&] { form(sorted, broken); }, refuses("not this detector's"));
}

TEST(Hits, ThatAUserPutsTogetherAreCheckedByEveryStage) {
  SortedEvent event({.pileup = 5});
  std::vector<Spacepoint> points = event.points;
  const auto each_stage = [&](const auto& check) {
    const auto own = to_device(event.space, points);
    const auto measurements = to_device(event.space, to_host(event.space, event.hits.measurements));
    const Hits hits{measurements, own, event.hits.bin_start};
    check([&] { find_seeds(event.space, event.detector, hits, event.workspace); });
    check([&] { estimate_seed_states(event.space, event.detector, hits, {}, event.workspace); });
    check([&] { find_tracks(event.space, event.detector, hits, {}, {}, event.workspace); });
    check([&] { fit_tracks(event.space, event.detector, hits, {}, event.workspace); });
    check([&] { form_stereo_points(event.space, event.detector, hits, event.workspace); });
  };
  each_stage([](const auto& stage) { EXPECT_NO_THROW(stage()); });
  std::swap(points[20], points[800]);
  each_stage([](const auto& stage) { EXPECT_THAT(stage, refuses("spacepoint 20 is")); });
  points = event.points;
  points[3].layer = 4000;
  each_stage([](const auto& stage) { EXPECT_THAT(stage, refuses("spacepoint 3 is")); });
}

TEST(StereoPoints, LieWhereTheParticlesCrossedBothStrips) {
  SortedEvent event(pions(3, 500, 1.8), stereo_geometry());
  const std::vector<Module>& modules = stereo_geometry().layout().modules;
  int pairs = 0;
  for (const Candidate& candidate : event.true_candidates(2)) {
    for (int k = 0; k < candidate.size * candidate.size; ++k) {
      const Spacepoint& a = event.points[candidate.hits[k / candidate.size]];
      const Spacepoint& b = event.points[candidate.hits[k % candidate.size]];
      pairs += a.module < b.module && norm(modules[a.module].centre - modules[b.module].centre) < 2 ? 1 : 0;
    }
  }
  int right = 0;
  int on_annuli = 0;
  const std::vector<StereoPoint> points =
      to_host(event.space, form_stereo_points(event.space, event.detector, event.hits, event.workspace));
  for (const StereoPoint& point : points) {
    if (event.truth[point.front].particle != event.truth[point.back].particle) continue;
    ASSERT_LT(norm(point.position - event.truth[point.front].position), 3 * std::sqrt(point.variance_along));
    ASSERT_LT(point.variance_along, 100);
    ++right;
    on_annuli += modules[event.points[point.front].module].fan != 0 ? 1 : 0;
  }
  EXPECT_GT(on_annuli, 100);
  EXPECT_GE(right, 0.99 * pairs);
  EXPECT_LT(points.size(), 1.1 * right);
}

}  // namespace
}  // namespace lorentz::test
