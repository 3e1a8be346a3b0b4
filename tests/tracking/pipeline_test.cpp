#include "lorentz/tracking/pipeline.hpp"

#include <random>
#include <set>

#include "lorentz/simulation/score.hpp"

#include "support/kokkos_spy.hpp"
#include "support/tracking.hpp"

namespace lorentz::test {
namespace {

using simulation::SimulatedEvent;
using simulation::Simulator;

/// Every bit of the fits.
std::vector<std::uint32_t> bits(const Result& result) {
  std::vector<std::uint32_t> all;
  for (const Track& track : result.tracks) {
    for (const float value : track.perigee.values) all.push_back(bits_of(value));
    for (const float value : track.perigee.covariance.values) all.push_back(bits_of(value));
    all.insert(all.end(), {bits_of(track.chi2), static_cast<std::uint32_t>(track.hit_count)});
  }
  return all;
}

simulation::Score score(const Geometry& setup, const simulation::SimulationOptions& options,
                        PipelineOptions chain = {}) {
  const ExecutionSpace space;
  const SimulatedEvent simulated = Simulator(setup, options).event(0);
  chain.cluster_labels = true;
  Pipeline pipeline(space, Detector(space, setup), chain);
  const Result result = pipeline.run(space, simulated.event.cells);
  EXPECT_LE(std::ranges::count(result.tracks, FitStatus::diverged, &Track::status), result.tracks.size() / 1000);
  simulation::Score total;
  total.add(simulated.truth,
            simulation::assign_hits(simulated.event, result.tracks, result.hits, result.source_of_cell),
            static_cast<int>(result.tracks.size()));
  return total;
}

void expect_good(const simulation::Score& result) {
  EXPECT_GE(result.efficiency(0), 0.985);
  EXPECT_GE(result.efficiency(1), 0.97);
  EXPECT_LE(result.fake_rate(), 0.005);
  EXPECT_LE(result.duplicate_rate(), 0.005);
}

TEST(Pipeline, FindsTheTracksOfPileup200) { expect_good(score(geometry(), {.pileup = 200, .seed = 21})); }

TEST(Pipeline, FindsThemWithTheGraphSeederAndTheProgressiveFilter) {
  PipelineOptions options{.finding = {.finder = Finder::progressive}, .fit = {.smoothed_states = true}};
  for (SeedOptions& pass : options.passes) pass.seeder = Seeder::gbts;
  expect_good(score(geometry(), {.pileup = 200, .seed = 22}, options));
}

TEST(Pipeline, FullPresetFindsSlowTracksInAnyDetector) {
  for (const Geometry* setup : {&geometry(), &stereo_geometry()}) {
    const simulation::Score result = score(*setup, {.pileup = 120, .seed = 23}, full_preset());
    expect_good(result);
    EXPECT_GE(result.efficiency(2), 0.98);
  }
}

TEST(Pipeline, FindsThemWithStripsAndInFourTesla) {
  expect_good(score(stereo_geometry(), {.pileup = 100}));
  expect_good(score(Geometry(geometry().layout(), Field::constant(4)), {.pileup = 100}));
}

TEST(Pipeline, TakesYourOwnSeedsAndListsOfHits) {
  const SortedEvent event(pions(2, 200));
  const std::vector<Measurement> sorted = to_host(event.space, event.hits.measurements);
  std::vector<Candidate> lists = event.true_candidates();
  std::vector<Seed> seeds;
  for (Candidate& list : lists) {
    const Seed seed = event.seed_of(list);
    seeds.push_back({sorted[seed.outer].source, sorted[seed.inner].source, sorted[seed.middle].source});
    for (int k = 0; k < list.size; ++k) list.hits[k] = sorted[list.hits[k]].source;
  }
  Pipeline pipeline(event.space, event.detector);
  const Result fitted = pipeline.run(event.space, event.measurements, lists);
  ASSERT_EQ(fitted.tracks.size(), lists.size());
  for (std::size_t i = 0; i < lists.size(); ++i) {
    const Track& track = fitted.tracks[i];
    ASSERT_NEAR(std::sin(track.perigee.values[theta]) / std::fabs(track.perigee.values[qop]), 2, 0.2);
    ASSERT_EQ(fitted.hits_of(track).front().source, lists[i].hits[0]);
  }
  seeds.resize(100);
  EXPECT_EQ(pipeline.run(event.space, event.measurements, seeds).tracks.size(), 100);
  EXPECT_GT(pipeline.run(event.space, event.measurements).tracks.size(), 150);

  seeds[7].inner = static_cast<int>(event.measurements.size());
  lists[9].hits[2] = -1;
  EXPECT_THAT([&] { pipeline.run(event.space, event.measurements, seeds); }, refuses("seed 7 names a hit"));
  EXPECT_THAT([&] { pipeline.run(event.space, event.measurements, lists); }, refuses("candidate 9"));
}

TEST(Pipeline, NeedsNoTuningForOtherFieldsAndDetectors) {
  expect_good(score(Geometry(geometry().layout(), Field::constant(-1)), {.pileup = 50}));
  expect_good(score(Geometry(geometry().layout(), Field::solenoid(3, 2000, 9000)), {.pileup = 50}));
  Layout smaller = geometry().layout();
  for (Module& m : smaller.modules) {
    m.centre = 0.8F * m.centre;
    for (float* length : {&m.half_u_low, &m.half_u_high, &m.half_v}) *length *= 0.8F;
  }
  expect_good(score(Geometry(smaller, Field::constant(2)), {.pileup = 50}));
}

TEST(Pipeline, GivesNoTracksForAnEmptyEvent) {
  const ExecutionSpace space;
  Pipeline pipeline(space, Detector(space, geometry()), {.fit = {.smoothed_states = true}, .cluster_labels = true});
  EXPECT_TRUE(pipeline.run(space, std::vector<Cell>()).tracks.empty());
  EXPECT_FALSE(pipeline.run(space, Simulator(geometry(), {.pileup = 2}).event(0).event.cells).states.empty());
  const Result result = pipeline.run(space, std::vector<Measurement>());
  EXPECT_TRUE(result.tracks.empty() && result.hits.empty() && result.states.empty());
}

TEST(Pipeline, GrowsForTenTimesTheHitsAndLosesNothing) {
  const ExecutionSpace space;
  const Detector detector(space, geometry());
  const std::vector<Cell> small = Simulator(geometry(), {.pileup = 8}).event(0).event.cells;
  // Nearly every hit is on a track, which is more than the buffers are first sized for.
  const SortedEvent large(pions(2, 5000));
  ASSERT_GT(large.measurements.size(), 10 * Pipeline(space, detector).run(space, small).measurements);

  Pipeline pipeline(space, detector);
  const auto before = bits(pipeline.run(space, small));
  const std::size_t bytes = pipeline.bytes();
  const Result grown = pipeline.run(space, large.measurements);
  EXPECT_GT(pipeline.bytes(), 3 * bytes);
  EXPECT_GT(grown.hits.size(), 0.98 * static_cast<double>(large.measurements.size()));
  const auto first = bits(grown);
  EXPECT_EQ(first, bits(pipeline.run(space, large.measurements)));
  EXPECT_EQ(before, bits(pipeline.run(space, small)));
}

TEST(Pipeline, AllocatesNothingAndFencesOnlyItsInstanceInSteadyState) {
  const ExecutionSpace space = instances(1).front();
  const Simulator simulator(geometry(), {.pileup = 40});
  const std::vector events = {simulator.event(0).event.cells, simulator.event(1).event.cells,
                              simulator.event(2).event.cells};
  Pipeline pipeline(space, Detector(space, geometry()), {.fit = {.smoothed_states = true}, .cluster_labels = true});
  pipeline.run(space, events[0]);
  pipeline.run(space, events[0]);

  const KokkosSpy spy(space);
  for (const auto& cells : events) EXPECT_GT(pipeline.run(space, cells).tracks.size(), 500);
  spy.expect_quiet("lorentz::tracking::");
}

TEST(Pipeline, GivesTheSameBitsInAnyCellOrderAndOnAnyStream) {
  const std::vector<ExecutionSpace> spaces = instances(runs_on_host ? 1 : 8);
  const Detector detector(spaces[0], geometry());
  std::vector<Cell> cells = Simulator(geometry(), {.pileup = 60}).event(0).event.cells;
  Pipeline alone(spaces[0], detector);
  const auto expected = bits(alone.run(spaces[0], Span<const Cell>(to_device(spaces[0], cells))));
  ASSERT_GT(expected.size(), 20000);

  std::vector<Pipeline> pipelines;
  pipelines.reserve(spaces.size());
  for (const ExecutionSpace& space : spaces) pipelines.emplace_back(space, detector);
  for (int round = 0; round < 3; ++round) {
    for (std::size_t i = 0; i < spaces.size(); ++i) pipelines[i].submit(spaces[i], cells);
    for (std::size_t i = 0; i < spaces.size(); ++i) ASSERT_EQ(bits(pipelines[i].wait(spaces[i])), expected);
    std::ranges::shuffle(cells, std::mt19937(round));
  }
}

TEST(Pipeline, CarriesOnAfterARefusedEvent) {
  const ExecutionSpace space;
  Pipeline pipeline(space, Detector(space, geometry()));
  const std::vector<Cell> good = Simulator(geometry(), {.pileup = 3}).event(0).event.cells;
  const auto expected = bits(pipeline.run(space, good));
  std::vector<Cell> bad = good;
  bad[17].module = -5;
  EXPECT_THAT([&] { pipeline.run(space, bad); }, refuses("cell 17 is on an unknown module"));
  EXPECT_THROW(pipeline.wait(space), std::logic_error);
  pipeline.submit(space, good);
  EXPECT_THROW(pipeline.submit(space, good), std::logic_error);
  EXPECT_EQ(bits(pipeline.wait(space)), expected);
}

}  // namespace
}  // namespace lorentz::test
