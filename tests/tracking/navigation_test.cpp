#include "support/reference_track.hpp"
#include "support/tracking.hpp"
#include "tracking/navigation/navigator.hpp"
#include "tracking/navigation/window.hpp"

namespace lorentz::test {
namespace {

using namespace tracking::detail;

TEST(Helix, ReachesARadiusAndThePerigeeAsRungeKuttaDoes) {
  Random random(11, 0);
  const auto field = [](Vec3d) { return Vec3d{0, 0, 2}; };
  for (int trial = 0; trial < 200; ++trial) {
    const Five perigee{random.normal(3), random.normal(50), random.uniform(-3, 3), random.uniform(0.5, 2.6),
                       trial == 0 ? 0 : random.uniform(-1, 1)};
    ReferenceTrack track = ReferenceTrack::at_perigee(perigee);
    const double flown = random.uniform(60, 300);
    track.move(flown, field);
    const TrackState state{.position = track.position.as<float>(),
                           .direction = track.direction.as<float>(),
                           .qop = static_cast<float>(track.qop)};
    const Helix helix = helix_of(state, Vec3{0, 0, 2});
    const double sin_theta = std::sin(perigee[3]);
    ASSERT_NEAR(helix.path_to_perigee(), -flown * sin_theta, 0.01);

    const double further = random.uniform(-30, 400);
    track.move(further, field);
    const float path = helix.path_to_radius(static_cast<float>(transverse(track.position)));
    ASSERT_NEAR(path, further * sin_theta, 0.01);
    ASSERT_LT(norm(helix.after(path).position.as<double>() - track.position), 0.03);
  }
  EXPECT_EQ((Helix{{30, 0, 0}, 1, 0, 0, 0.01F}.path_to_radius(300)), unreachable);
}

TEST(Navigator, VisitsEveryLayerThatSimulatedParticlesHitInBothDirections) {
  const Geometry setup(geometry().layout(), Field::constant(2));
  const GeometryView view = setup.view();
  const SortedEvent event(pions(0.7, 400, 4), setup);
  int steps = 0;
  for (const Candidate& candidate : event.true_candidates()) {
    for (int k = 0; k + 1 < candidate.size; ++k) {
      for (const Sense sense : {outwards, inwards}) {
        const int from = candidate.hits[sense == outwards ? k : k + 1];
        const int target = event.points[candidate.hits[sense == outwards ? k + 1 : k]].layer;
        if (event.points[from].layer == target) continue;
        const Vec3 momentum = event.truth[from].momentum;
        const TrackState state{.position = event.truth[from].position,
                               .direction = normalized(momentum),
                               .qop = static_cast<float>(event.particle_of(from).charge) / norm(momentum)};
        Navigator navigator(view, event.points[from].layer, state.position, momentum.z > 0, sense);
        Crossing crossing;
        int passed = 0;
        do {
          crossing = navigator.next(view, helix_of(state, Vec3{0, 0, 2}));
          passed += crossing.inside ? 1 : 0;
        } while (crossing.layer >= 0 && crossing.layer != target);
        ASSERT_EQ(crossing.layer, target) << "from layer " << event.points[from].layer;
        ASSERT_LE(passed, 3);
        ++steps;
      }
    }
  }
  EXPECT_GT(steps, 5000);
}

TEST(Window, HoldsEveryHitInItOnceEvenAcrossTheSeam) {
  SortedEvent event({.pileup = 40});
  const std::vector<int> start = to_host(event.space, List<const int>(event.hits.bin_start));
  Random random(12, 0);
  int inside = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const int index = random.below(48);
    const Layer& layer = geometry().layers()[index];
    const auto low = static_cast<float>(random.uniform(layer.low - 50, layer.high));
    const Window window{trial % 3 == 0 ? pi : static_cast<float>(random.uniform(-3.3, 3.3)),
                        static_cast<float>(random.uniform(0, 0.5)), low, low + 100};
    std::map<int, int> visits;
    WindowHits(start.data(), layer, window).for_each([&](int hit) { ++visits[hit]; });
    for (int i = 0; i < std::ssize(event.points); ++i) {
      const Vec3 p = event.points[i].position;
      if (event.points[i].layer != index || layer.along(p) < window.low || layer.along(p) > window.high) continue;
      if (std::fabs(std::remainder(std::atan2(p.y, p.x) - window.phi, 2 * pi)) > window.half_phi - 1e-4F) continue;
      ASSERT_EQ(visits[i], 1);
      ++inside;
    }
  }
  EXPECT_GT(inside, 1000);
}

}  // namespace
}  // namespace lorentz::test
