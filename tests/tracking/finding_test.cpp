#include <set>

#include "support/tracking.hpp"

namespace lorentz::test {
namespace {

std::vector<Candidate> follow(SortedEvent& event, const std::vector<Seed>& seeds, const FindOptions& options = {}) {
  const auto on_device = to_device(event.space, seeds);
  const auto states = estimate_seed_states(event.space, event.detector, event.hits, on_device, event.workspace);
  return to_host(event.space,
                 find_tracks(event.space, event.detector, event.hits, on_device, states, event.workspace, options));
}

/// The share of the true tracks that are found from their own seeds with exactly their hits, in order.
double exact_share(SortedEvent& event, const FindOptions& options = {}, int skipped_hits = 0) {
  const std::vector<Candidate> wanted = event.true_candidates(9);
  std::vector<Seed> seeds;
  for (Candidate tail : wanted) {
    std::shift_left(tail.hits, tail.hits + tail.size, skipped_hits);
    tail.size -= skipped_hits;
    seeds.push_back(event.seed_of(tail));
  }
  std::set<std::vector<int>> found;
  for (const Candidate& candidate : follow(event, seeds, options)) found.insert(SortedEvent::hits_of(candidate));
  const auto exact =
      std::ranges::count_if(wanted, [&](const Candidate& c) { return found.contains(SortedEvent::hits_of(c)); });
  return static_cast<double>(exact) / static_cast<double>(wanted.size());
}

void erase_layers(SortedEvent& event, const std::set<int>& layers) {
  std::erase_if(event.measurements,
                [&](const Measurement& m) { return layers.contains(geometry().sensors()[m.module].layer); });
  event.sort();
}

TEST(Finding, CollectsEveryTrueHitOverlapsIncluded) {
  for (const double pt : {0.5, 2.0, 100.0}) {
    SortedEvent event(pions(pt, 500, 3.8));
    EXPECT_GT(exact_share(event), 0.96) << pt;
  }
}

TEST(Finding, ExtendsInwardsFromALateSeed) {
  SortedEvent event(pions(2, 300, 3.5));
  EXPECT_GT(exact_share(event, {}, 2), 0.95);
}

TEST(Finding, CrossesHolesUpToItsLimit) {
  SortedEvent event(pions(2, 300, 0.7));
  erase_layers(event, {5});
  EXPECT_GT(exact_share(event), 0.97);
  EXPECT_LT(exact_share(event, {.max_holes = 0}), 0.03);
  erase_layers(event, {6});
  EXPECT_LT(exact_share(event, {.max_holes_in_a_row = 1}), 0.03);
  EXPECT_GT(exact_share(event, {.max_holes_in_a_row = 2}), 0.95);
}

TEST(Finding, BranchesPastADecoyThatFitsBetterAtFirst) {
  // Beside each hit on the first strip layer, a hit of no particle about one standard deviation away.
  SortedEvent event(pions(0.6, 400, 0.7));
  event.simulated.truth.hits.emplace_back();
  Random random(13, 0);
  for (Measurement decoy : std::vector(event.measurements)) {
    if (geometry().sensors()[decoy.module].layer != 4) continue;
    decoy.u += static_cast<float>((random.chance(0.5) ? 1 : -1) * random.uniform(0.4, 0.7));
    decoy.source = static_cast<int>(event.simulated.truth.hits.size()) - 1;
    event.measurements.push_back(decoy);
  }
  event.sort();
  const double greedy = exact_share(event, {.max_branches = 1});
  EXPECT_EQ(exact_share(event, {.finder = Finder::progressive}), greedy);
  const double branching = exact_share(event);
  EXPECT_GT(branching, 0.85);
  EXPECT_LT(1 - branching, 0.6 * (1 - greedy));
}

TEST(Finding, KeepsOneTrackOfRepeatedSeeds) {
  SortedEvent event(pions(2, 100));
  std::vector<Seed> seeds;
  for (const Candidate& candidate : event.true_candidates()) seeds.push_back(event.seed_of(candidate));
  const std::size_t once = follow(event, seeds).size();
  EXPECT_EQ(once, seeds.size());
  for (std::size_t i = 0; i < 2 * once; ++i) seeds.push_back(seeds[i]);
  EXPECT_EQ(follow(event, seeds).size(), once);
}

TEST(Finding, MakesAlmostNothingOfRandomSeeds) {
  SortedEvent event({.pileup = 20});
  Random random(14, 0);
  const auto any = [&] { return random.below(static_cast<int>(event.points.size())); };
  std::vector<Seed> seeds = {{0, 0, 0}, {1, 1, 2}};
  while (seeds.size() < 2000) seeds.push_back({any(), any(), any()});
  int fakes = 0;
  for (const Candidate& found : follow(event, seeds)) {
    std::map<std::int64_t, int> shares;
    int most = 0;
    for (const int hit : SortedEvent::hits_of(found))
      most = std::max(most, event.truth[hit].particle != 0 ? ++shares[event.truth[hit].particle] : 0);
    fakes += 2 * most > found.size ? 0 : 1;
  }
  EXPECT_LE(fakes, seeds.size() / 400);
}

TEST(Finding, CollectsBothStripsOfStereoPairs) {
  for (const double pt : {0.7, 20.0}) {
    SortedEvent event(pions(pt, 400, 1.8), stereo_geometry());
    std::set<std::set<int>> found;
    std::vector<Seed> seeds;
    const std::vector<Candidate> wanted = event.true_candidates(9);
    seeds.reserve(wanted.size());
    for (const Candidate& candidate : wanted) seeds.push_back(event.seed_of(candidate));
    for (const Candidate& c : follow(event, seeds)) found.emplace(c.hits, c.hits + c.size);
    const auto exact =
        std::ranges::count_if(wanted, [&](const Candidate& c) { return found.contains({c.hits, c.hits + c.size}); });
    EXPECT_GT(exact, 0.93 * static_cast<double>(wanted.size())) << pt;
  }
}

TEST(Finding, ProgressiveFilterCollectsTheSameHitsWhereNothingCompetes) {
  SortedEvent event(pions(1, 500, 3.8));
  EXPECT_GT(exact_share(event, {.finder = Finder::progressive}), 0.96);
}

}  // namespace
}  // namespace lorentz::test
