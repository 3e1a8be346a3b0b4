#include <set>
#include <tuple>

#include "support/tracking.hpp"

namespace lorentz::test {
namespace {

/// The rule as it is documented, one removal at a time. Candidates are named by their qop.
std::vector<float> serial_rule(std::vector<Candidate> candidates, const AmbiguityOptions& options) {
  std::erase_if(candidates, [&](const Candidate& c) { return c.size < options.min_hits; });
  while (true) {
    std::map<int, int> uses;
    for (const Candidate& c : candidates) {
      for (const int hit : SortedEvent::hits_of(c)) ++uses[hit];
    }
    std::tuple worst(0.0, 0.0F, -1);
    for (int i = 0; i < std::ssize(candidates); ++i) {
      const auto shared =
          std::ranges::count_if(SortedEvent::hits_of(candidates[i]), [&](int hit) { return uses[hit] > 1; });
      if (shared > options.max_shared_hits)
        worst = std::max(worst, {static_cast<double>(shared) / candidates[i].size, -candidates[i].score, i});
    }
    if (std::get<2>(worst) < 0) break;
    candidates.erase(candidates.begin() + std::get<2>(worst));
  }
  std::vector<float> names;
  std::ranges::transform(candidates, std::back_inserter(names), &Candidate::qop);
  return names;
}

std::vector<float> resolve(const std::vector<Candidate>& candidates, int hit_count, const AmbiguityOptions& options) {
  const ExecutionSpace space;
  Workspace workspace(space);
  std::vector<float> names;
  for (const Candidate& c :
       to_host(space, resolve_ambiguities(space, to_device(space, candidates), hit_count, workspace, options))) {
    names.push_back(c.qop);
  }
  return names;
}

TEST(Ambiguities, GiveExactlyTheSerialRulesResult) {
  Random random(15, 0);
  for (int trial = 0; trial < 40; ++trial) {
    const int count = trial == 1 ? 700 : trial * 4;
    const int hit_count = 60 + random.below(1 + 12 * count);
    std::vector<Candidate> candidates(count);
    for (int i = 0; i < count; ++i) {
      // Hits from a narrow range make chains of conflicts; few scores make ties.
      const int first = random.below(hit_count - 50);
      std::set<int> hits;
      for (const int size = random.below(trial % 2 == 0 ? 33 : 9); std::ssize(hits) < size;)
        hits.insert(first + random.below(50));
      candidates[i] = {static_cast<int>(hits.size()), static_cast<float>(random.below(5) - 2), static_cast<float>(i)};
      std::ranges::copy(hits, candidates[i].hits);
    }
    const AmbiguityOptions options{.min_hits = trial % 4, .max_shared_hits = trial % 3};
    ASSERT_EQ(resolve(candidates, hit_count, options), serial_rule(candidates, options)) << trial;
  }
}

TEST(Ambiguities, KeepTheFirstOfIdenticalTracksAndRefuseUnknownHits) {
  std::vector<Candidate> candidates(50, Candidate{4, 1, 0, {0, 1, 2, 3}});
  candidates[0].qop = 7;
  EXPECT_EQ(resolve(candidates, 4, {}), std::vector{7.0F});
  EXPECT_THAT([&] { resolve(candidates, 3, {}); }, refuses("candidate 0"));
  candidates[9].size = 33;
  EXPECT_THAT([&] { resolve(candidates, 4, {}); }, refuses("candidate 9"));
}

}  // namespace
}  // namespace lorentz::test
