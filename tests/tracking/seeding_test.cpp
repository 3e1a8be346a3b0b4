#include <set>

#include "support/tracking.hpp"

namespace lorentz::test {
namespace {

struct Tally {
  int seeds = 0, fakes = 0;
  std::set<std::int64_t> particles;
};

Tally seed(SortedEvent& event, const SeedOptions& options = {}, const List<const Candidate>& known = {}) {
  Tally tally;
  for (const Seed& s :
       to_host(event.space, find_seeds(event.space, event.detector, event.hits, event.workspace, options, known))) {
    const std::int64_t id = event.truth[s.middle].particle;
    const bool pure = id != 0 && event.truth[s.inner].particle == id && event.truth[s.outer].particle == id;
    ++tally.seeds;
    tally.fakes += pure ? 0 : 1;
    if (pure) tally.particles.insert(id);
  }
  return tally;
}

TEST(Seeding, GivesAboutOneSeedForEachSimulatedParticle) {
  for (const double pt : {0.5, 2.0, 100.0}) {
    SortedEvent event(pions(pt, 600, 3.8));
    const Tally tally = seed(event, {.skipped_layers = 1});
    const std::vector<Candidate> wanted = event.true_candidates();
    const auto found = std::ranges::count_if(
        wanted, [&](const Candidate& c) { return tally.particles.contains(event.truth[c.hits[0]].particle); });
    EXPECT_GE(found, 0.99 * static_cast<double>(wanted.size())) << pt;
    EXPECT_LT(tally.seeds, 1.4 * static_cast<double>(wanted.size())) << pt;
    EXPECT_LT(tally.fakes, 0.02 * tally.seeds) << pt;
  }
}

TEST(Seeding, GraphGivesOneSeedForEachSimulatedParticle) {
  for (const double pt : {0.5, 2.0, 100.0}) {
    SortedEvent event(pions(pt, 600, 3.8));
    const Tally tally = seed(event, {.skipped_layers = 1, .seeder = Seeder::gbts});
    const auto wanted = static_cast<double>(event.true_candidates().size());
    EXPECT_GE(tally.particles.size(), 0.98 * wanted) << pt;
    EXPECT_LT(tally.seeds, 1.1 * static_cast<double>(tally.particles.size())) << pt;
    EXPECT_LT(tally.fakes, 0.02 * tally.seeds) << pt;
  }
}

TEST(Seeding, FollowsABeamThatIsOffTheAxis) {
  Layout layout = geometry().layout();
  layout.beam = {2, -3, 300};
  const SortedEvent source(pions(1, 400, 2), Geometry(layout, Field::constant(2)));
  for (const Seeder seeder : {Seeder::triplet, Seeder::gbts}) {
    const auto found_about = [&](Vec3 beam) {
      layout.beam = beam;
      SortedEvent event(pions(1, 0), Geometry(layout, Field::constant(2)));
      event.simulated = source.simulated;
      event.measurements = source.measurements;
      event.sort();
      return static_cast<double>(seed(event, {.skipped_layers = 1, .seeder = seeder}).particles.size());
    };
    EXPECT_GT(found_about({2, -3, 300}), 0.97 * static_cast<double>(source.true_candidates().size()));
    EXPECT_LT(found_about({0, 0, 300}), 0.5 * static_cast<double>(source.true_candidates().size()));
  }
}

TEST(Seeding, KeepsToItsCuts) {
  SortedEvent soft(pions(0.3, 300, 1.5));
  EXPECT_LT(seed(soft, {.min_pt = 0.5F}).seeds, 5);
  EXPECT_GT(seed(soft, {.min_pt = 0.25F}).particles.size(), 250);

  simulation::SimulationOptions wide = pions(3, 300, 1.5);
  wide.beam_width = 2;
  SortedEvent displaced(wide);
  EXPECT_LT(seed(displaced, {.max_d0 = 0.2F}).particles.size(), 100);
  EXPECT_GT(seed(displaced, {.max_d0 = 8}).particles.size(), 250);
  EXPECT_LT(seed(displaced, {.max_d0 = 8, .max_z0 = 10}).particles.size(), 70);
  EXPECT_THAT([&] { seed(soft, {.min_pt = 0}); }, refuses("min_pt"));
  EXPECT_THAT([&] { seed(soft, {.max_pitch = 0.01F}); }, refuses("max_pitch"));
}

TEST(Seeding, LeavesTheHitsOfKnownTracksAlone) {
  SortedEvent event(pions(1, 200));
  std::vector<Candidate> known = event.true_candidates();
  known.resize(100);
  const Tally tally = seed(event, {}, to_device(event.space, known));
  EXPECT_GT(tally.particles.size(), 60);
  for (const Candidate& candidate : known)
    EXPECT_FALSE(tally.particles.contains(event.truth[candidate.hits[0]].particle));
}

TEST(SeedStates, HaveTheTrueMomentumWithinTheirErrors) {
  SortedEvent event(pions(1, 800, 3.8));
  std::vector<Seed> seeds;
  for (const Candidate& candidate : event.true_candidates()) seeds.push_back(event.seed_of(candidate));
  const auto estimate = [&] {
    return estimate_seed_states(event.space, event.detector, event.hits, to_device(event.space, seeds),
                                event.workspace);
  };
  const std::vector<TrackState> states = to_host(event.space, estimate());
  std::vector<double> pulls[3];
  for (std::size_t i = 0; i < seeds.size(); ++i) {
    const TrackState& state = states[i];
    const Vec3 momentum = event.truth[seeds[i].middle].momentum;
    const float qop = static_cast<float>(event.particle_of(seeds[i].middle).charge) / norm(momentum);
    pulls[0].push_back((state.qop - qop) / std::sqrt(state.covariance(4, 4)));
    pulls[1].push_back(dot(normalized(momentum), state.axis_u) / std::sqrt(state.covariance(2, 2)));
    pulls[2].push_back(dot(normalized(momentum), state.axis_v()) / std::sqrt(state.covariance(3, 3)));
  }
  // The errors are doubled on purpose. In the bending plane the estimate also takes up half of the kink.
  EXPECT_NEAR(core_width(pulls[0]), 0.5, 0.07);
  EXPECT_NEAR(core_width(pulls[2]), 0.5, 0.07);
  EXPECT_NEAR(core_width(pulls[1]), 0.25, 0.07);

  std::swap(seeds[0].inner, seeds[0].outer);
  EXPECT_EQ(to_host(event.space, estimate())[0].qop, states[0].qop);
  seeds[3].outer = 1 << 20;
  EXPECT_THAT(estimate, refuses("seed 3 names a hit"));
}

}  // namespace
}  // namespace lorentz::test
