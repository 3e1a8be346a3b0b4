#include <set>

#include "lorentz/simulation/score.hpp"

#include "support/reference_track.hpp"
#include "support/tracking.hpp"

namespace lorentz::test {
namespace {

using simulation::Simulator;

TEST(Simulator, RepeatsAnEventAndVariesWithSeedAndNumber) {
  const auto first_position = [](std::uint64_t seed, int number) {
    return Simulator(geometry(), {.pileup = 2, .seed = seed}).event(number).truth.hits.at(0).position.x;
  };
  EXPECT_EQ(first_position(1, 0), first_position(1, 0));
  EXPECT_NE(first_position(1, 0), first_position(1, 1));
  EXPECT_NE(first_position(1, 0), first_position(2, 0));
  EXPECT_THAT([] { Simulator(geometry(), {.pileup = 1000000}); }, refuses("pile-up"));
}

TEST(Simulator, ScattersAndSlowsParticlesAsTheMaterialSays) {
  const Geometry setup(geometry().layout(), Field::constant(2));
  const SortedEvent event(pions(1, 1500, 0.01), setup);
  std::vector<double> kinks;
  double loss = 0;
  for (const Candidate& candidate : event.true_candidates()) {
    const Seed seed = event.seed_of(candidate);
    const Vec3 before = event.truth[seed.inner].momentum;
    const Vec3 after = event.truth[seed.middle].momentum;
    if (event.points[seed.inner].layer != 0 || event.points[seed.middle].layer != 1) continue;
    kinks.push_back(normalized(after).z - normalized(before).z);
    loss += norm(before) - norm(after);
  }
  const double thickness = setup.layers()[0].material;
  EXPECT_NEAR(core_width(kinks) / (0.0136 * std::sqrt(thickness) * (1 + 0.038 * std::log(thickness))), 1, 0.1);
  EXPECT_NEAR(loss / static_cast<double>(kinks.size()) / (1.8e-3 * 21.82 * thickness), 1, 0.1);
}

TEST(Simulator, MakesCellsThatAreCentredOnTheTruth) {
  const auto [event, truth] = Simulator(geometry(), pions(2, 1500, 1)).event(0);
  std::vector<double> errors;
  double sum = 0;
  for (std::size_t i = 0; i < event.hits.size(); ++i) {
    const Module& module = geometry().layout().modules[event.hits[i].module];
    errors.push_back(dot(event.hits[i].position - truth.hits[i].position, module.axis_u) / module.pitch_u);
    sum += errors.back() * (module.shift_u > 0 ? 1 : -1);
  }
  EXPECT_NEAR(sum / static_cast<double>(errors.size()), 0, 0.01);
  EXPECT_NEAR(core_width(errors), 0.2, 0.08);
}

TEST(Simulator, AddsNoiseAndLeavesDeadModulesSilent) {
  const auto lit = [](double dead) {
    const auto [event, truth] =
        Simulator(geometry(), {.pileup = 30, .noise_fraction = 0.3, .dead_fraction = dead}).event(0);
    EXPECT_NEAR(static_cast<double>(std::ranges::count(truth.hits, 0, &simulation::HitTruth::particle)) /
                    static_cast<double>(truth.hits.size()),
                0.3, 0.02);
    std::set<int> modules;
    for (const Cell& cell : event.cells) modules.insert(cell.module);
    return static_cast<double>(modules.size());
  };
  EXPECT_NEAR(lit(0.5) / lit(0), 0.5, 0.05);
}

TEST(Score, CountsFoundFakeAndDuplicateTracks) {
  simulation::Truth truth;
  truth.particles = {{1, 0, {}, {2, 0, 0}, 1, 14}, {2, 0, {}, {0.6F, 0, 0}, 1, 8}, {3, 0, {20, 0, 0}, {2, 0, 0}, 1, 8}};
  std::vector<int> track_of_hit;
  const auto add = [&](int particle, int track, int count) {
    truth.hits.insert(truth.hits.end(), count, {particle, {}, {}});
    track_of_hit.insert(track_of_hit.end(), count, track);
  };
  add(1, 0, 7);
  add(1, 1, 7);
  add(2, 2, 4);
  add(0, 2, 4);
  add(2, 3, 4);
  simulation::Score score;
  EXPECT_EQ(score.add(truth, track_of_hit, 4), (std::vector{0, 0, -1, -1}));
  EXPECT_EQ(score.efficiency(0), 1);
  EXPECT_EQ(score.efficiency(1), 0.5);
  EXPECT_EQ(std::tuple(score.tracks, score.fakes, score.duplicates), std::tuple(3, 1, 1));
}

TEST(Score, GivesAMergedClustersHitsToTheBetterTrackAndOutliersToNone) {
  const simulation::Event event{std::vector<simulation::Hit>(4), std::vector<Cell>(5), {0, 1, 1, 2, 3}};
  const std::vector<Track> tracks = {{.chi2 = 9, .ndf = 1, .first_hit = 0, .hit_count = 2},
                                     {.chi2 = 1, .ndf = 1, .first_hit = 2, .hit_count = 2}};
  const std::vector<TrackHit> hits = {{0}, {3}, {0}, {4, true}};
  EXPECT_EQ(simulation::assign_hits(event, tracks, hits, std::vector{0, 0, 0, 3, 4}), (std::vector{1, 1, 0, -1}));
}

}  // namespace
}  // namespace lorentz::test
