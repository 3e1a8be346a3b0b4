#include <numeric>
#include <random>

#include "support/reference_track.hpp"
#include "support/tracking.hpp"

namespace lorentz::test {
namespace {

struct Fitted {
  std::vector<Track> tracks;
  std::vector<TrackHit> hits;
  std::vector<Parameters> states;
};

Fitted fit(SortedEvent& event, const std::vector<Candidate>& candidates, const FitOptions& options = {}) {
  const FittedTracks result =
      fit_tracks(event.space, event.detector, event.hits, to_device(event.space, candidates), event.workspace, options);
  return {to_host(event.space, result.tracks), to_host(event.space, result.hits), to_host(event.space, result.states)};
}

Vec3d field_at(Vec3d position) { return geometry().view().field.at(position.as<float>()).as<double>(); }

ReferenceTrack true_track(Vec3 position, Vec3 momentum, int charge) {
  return {position.as<double>(), normalized(momentum.as<double>()), charge / norm(momentum.as<double>())};
}

struct Pulls {
  std::vector<double> values[5];

  void add(const Parameters& fitted, const Five& truth) {
    for (int i = 0; i < 5; ++i) {
      const double error = fitted.values[i] - truth[i];
      values[i].push_back((i == phi ? std::remainder(error, 2 * pi) : error) / std::sqrt(fitted.covariance(i, i)));
    }
  }

  /// The simulation's scattering has a tail that the fit's has not, with 10% more variance.
  void expect_standard() const {
    for (int i = 0; i < 5; ++i) {
      EXPECT_NEAR(core_width(values[i]), 1.04, 0.12) << "parameter " << i;
      EXPECT_NEAR(std::reduce(values[i].begin(), values[i].end()) / static_cast<double>(values[i].size()), 0, 0.12)
          << "parameter " << i;
    }
  }
};

TEST(Fit, HasUnitPullsAtThePerigeeAndOnEveryModule) {
  for (const double pt : {0.4, 1.0, 10.0, 500.0}) {
    SCOPED_TRACE(pt);
    SortedEvent event(pions(pt, 4000, 3));
    const std::vector<Candidate> candidates = event.true_candidates();
    const Fitted fitted = fit(event, candidates, {.smoothed_states = true});
    ASSERT_EQ(fitted.states.size(), fitted.hits.size());
    Pulls at_perigee;
    Pulls on_modules;
    double chi2 = 0;
    double ndf = 0;
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      const Track& track = fitted.tracks[i];
      ASSERT_EQ(track.status, FitStatus::ok);
      const simulation::Particle& particle = event.particle_of(candidates[i].hits[0]);
      ReferenceTrack truth = true_track(particle.vertex, particle.momentum, particle.charge);
      truth.move_to_perigee(field_at);
      at_perigee.add(track.perigee, truth.perigee());
      chi2 += track.chi2;
      ndf += track.ndf;
      // A state has the direction in which the track leaves its module, which is the truth at the next hit, taken back.
      for (int k = 0; k + 1 < track.hit_count && i < 1200; ++k) {
        const int hit = candidates[i].hits[k];
        const Sensor& sensor = geometry().sensors()[event.points[hit].module];
        const int next = candidates[i].hits[k + 1];
        if (event.points[next].layer == event.points[hit].layer) continue;
        ReferenceTrack there = true_track(event.truth[next].position, event.truth[next].momentum, particle.charge);
        there.move(-norm(there.position - event.truth[hit].position.as<double>()), field_at);
        there.move_to_plane(sensor.centre.as<double>(), cross(sensor.axis_u, sensor.axis_v).as<double>(), field_at);
        there.position = event.truth[hit].position.as<double>();
        on_modules.add(
            fitted.states[track.first_hit + k],
            there.parameters(sensor.centre.as<double>(), sensor.axis_u.as<double>(), sensor.axis_v.as<double>()));
      }
    }
    at_perigee.expect_standard();
    on_modules.expect_standard();
    EXPECT_NEAR(chi2 / ndf, 1.04, 0.1);
  }
}

/// The pulls at the perigee and the chi2 of a sample's true tracks.
void expect_good_fits(SortedEvent& event, const FitOptions& options = {}) {
  const std::vector<Candidate> candidates = event.true_candidates();
  const Fitted fitted = fit(event, candidates, options);
  Pulls pulls;
  double chi2 = 0;
  double ndf = 0;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    ASSERT_EQ(fitted.tracks[i].status, FitStatus::ok);
    const simulation::Particle& particle = event.particle_of(candidates[i].hits[0]);
    ReferenceTrack truth = true_track(particle.vertex, particle.momentum, particle.charge);
    truth.move_to_perigee(field_at);
    pulls.add(fitted.tracks[i].perigee, truth.perigee());
    chi2 += fitted.tracks[i].chi2;
    ndf += fitted.tracks[i].ndf;
  }
  pulls.expect_standard();
  EXPECT_NEAR(chi2 / ndf, 1.04, 0.1);
}

TEST(Fit, HasUnitPullsWithStripsAndAnnuli) {
  for (const double pt : {0.6, 3.0, 200.0}) {
    SCOPED_TRACE(pt);
    SortedEvent event(pions(pt, 2500, 1.8), stereo_geometry());
    expect_good_fits(event, {.smoothed_states = true});
  }
}

TEST(Fit, HasUnitPullsWhereTheMaterialIsInWalls) {
  Layout layout = geometry().layout();
  for (Module& module : layout.modules) module.material = 0.002F;
  layout.walls = {{false, 50, -100, 0, 0.01F},      {false, 50, 0, 500, 0.04F, 2.5F}, {false, 210, -3000, 3000, 0.03F},
                  {false, 600, -1000, 1000, 0.05F}, {true, 560, 30, 200, 0.05F},      {true, -1150, 200, 1000, 0.05F}};
  SortedEvent event(pions(0.8, 3000, 3), Geometry(layout, simulation::trackml_field()));
  expect_good_fits(event);
}

TEST(Fit, HasUnitPullsForProtonsGivenTheirMass) {
  SortedEvent event({.pileup = 300, .max_eta = 1, .displaced_fraction = 0, .interactions = false, .noise_fraction = 0});
  std::erase_if(event.measurements, [&](const Measurement& m) {
    const simulation::Particle& particle =
        event.simulated.truth.particles[event.simulated.truth.hits[m.source].particle - 1];
    return std::abs(particle.type) != 2212 || norm(particle.momentum) > 1.2F || norm(particle.momentum) < 0.5F;
  });
  event.sort();
  const auto mean_chi2 = [&](float mass) {
    std::vector<double> all;
    for (const Track& track : fit(event, event.true_candidates(), {.max_outliers = 0, .mass = mass}).tracks)
      all.push_back(track.chi2 / static_cast<float>(track.ndf));
    return std::reduce(all.begin(), all.end()) / static_cast<double>(all.size());
  };
  EXPECT_NEAR(mean_chi2(0.938F), 1.05, 0.12);
  EXPECT_GT(mean_chi2(pion_mass), 1.4);
}

TEST(Fit, PutsHitsInOrderAndCountsRepeatsAndHoles) {
  SortedEvent event(pions(1, 200, 3), stereo_geometry());
  std::vector<Candidate> candidates = event.true_candidates();
  const Fitted ordered = fit(event, candidates, {.max_outliers = 0});
  std::mt19937 random(3);
  for (Candidate& candidate : candidates) {
    candidate.hits[candidate.size++] = candidate.hits[1];
    std::shuffle(candidate.hits, candidate.hits + candidate.size, random);
  }
  const Fitted shuffled = fit(event, candidates, {.max_outliers = 0});
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Parameters& expected = ordered.tracks[i].perigee;
    ASSERT_EQ(shuffled.tracks[i].outlier_count, 1);
    ASSERT_EQ(shuffled.tracks[i].ndf, ordered.tracks[i].ndf);
    ASSERT_NEAR(shuffled.tracks[i].perigee.values[qop], expected.values[qop],
                0.3 * std::sqrt(expected.covariance(qop, qop)));
  }

  SortedEvent central(pions(2, 50, 0.5));
  std::erase_if(central.measurements, [&](const Measurement& m) { return geometry().sensors()[m.module].layer == 5; });
  central.sort();
  const std::vector<Track> tracks = fit(central, central.true_candidates()).tracks;
  EXPECT_GT(std::ranges::count(tracks, 1, &Track::hole_count), 0.9 * static_cast<double>(tracks.size()));
}

TEST(Fit, WithoutMaterialEqualsAGlobalLeastSquaresFit) {
  Layout layout = geometry().layout();
  for (Module& module : layout.modules) module.material = 0;
  layout.beam_pipe = {};
  SortedEvent event(pions(5, 25), Geometry(layout, Field::constant(2)));
  const auto field = [](Vec3d) { return Vec3d{0, 0, 2}; };
  const std::vector<Candidate> candidates = event.true_candidates();
  const Fitted fitted = fit(event, candidates, {.max_outliers = 0});
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const Parameters& perigee = fitted.tracks[i].perigee;
    double chi2 = 0;
    Five gradient{};
    std::array<Five, 5> information{};
    for (const int hit : SortedEvent::hits_of(candidates[i])) {
      const Spacepoint& point = event.points[hit];
      const Sensor& sensor = geometry().sensors()[point.module];
      const auto miss = [&](const Five& change) {
        Five start{};
        for (int k = 0; k < 5; ++k) start[k] = perigee.values[k] + change[k];
        ReferenceTrack track = ReferenceTrack::at_perigee(start);
        track.move(norm(point.position.as<double>() - track.position), field);
        track.move_to_plane(point.position.as<double>(), cross(sensor.axis_u, sensor.axis_v).as<double>(), field);
        return track.parameters(point.position.as<double>(), sensor.axis_u.as<double>(), sensor.axis_v.as<double>());
      };
      const Five residual = miss({});
      const auto slope = finite_differences(miss);
      for (int axis = 0; axis < 2; ++axis) {
        const double weight = 1 / (axis == 0 ? point.variance_u : point.variance_v);
        chi2 += weight * square(residual[axis]);
        for (int a = 0; a < 5; ++a) gradient[a] += weight * residual[axis] * slope[axis][a];
        for (int k = 0; k < 25; ++k) information[k / 5][k % 5] += weight * slope[axis][k / 5] * slope[axis][k % 5];
      }
    }
    // The filter linearises about its running estimate, which the long strips leave loose at first.
    EXPECT_NEAR(fitted.tracks[i].chi2, chi2, 0.5);
    double trace = 0;  // of the covariance times its expected inverse
    for (int a = 0; a < 5; ++a) {
      double step = 0;  // to the minimum
      for (int b = 0; b < 5; ++b) {
        step += perigee.covariance(a, b) * gradient[b];
        trace += perigee.covariance(a, b) * information[b][a];
      }
      EXPECT_LT(std::fabs(step), 0.3 * std::sqrt(perigee.covariance(a, a)));
    }
    EXPECT_NEAR(trace, 5, 0.25);
  }
}

TEST(Fit, DropsADisplacedHit) {
  SortedEvent event(pions(5, 300, 1));
  std::vector<bool> displaced(event.measurements.size());
  const std::vector<Measurement> sorted = to_host(event.space, event.hits.measurements);
  for (const Candidate& candidate : event.true_candidates()) {
    const int source = sorted[candidate.hits[2]].source;
    displaced[source] = true;
    event.measurements[source].u += 0.4F;
  }
  event.sort();
  const std::vector<Candidate> candidates = event.true_candidates();
  const Fitted fitted = fit(event, candidates);
  const auto right =
      std::ranges::count_if(fitted.hits, [&](const TrackHit& hit) { return hit.outlier && displaced[hit.source]; });
  EXPECT_GE(right, 0.98 * static_cast<double>(candidates.size()));
  EXPECT_LE(std::ranges::count(fitted.hits, true, &TrackHit::outlier), right + 10);
  for (const Track& track : fitted.tracks) EXPECT_EQ(track.ndf, 2 * (track.hit_count - track.outlier_count) - 5);
  EXPECT_EQ(std::ranges::count(fit(event, candidates, {.max_outliers = 0}).hits, true, &TrackHit::outlier), 0);
}

TEST(Fit, GivesAStatusAndNeverANaNForNonsense) {
  SortedEvent event({.pileup = 5});
  Random random(16, 0);
  std::vector<Candidate> candidates = {{0}, {2, 0, 0, {0, 1}}, {5, 0, 0, {3, 3, 3, 3, 3}}};
  while (candidates.size() < 1000) {
    Candidate& candidate =
        candidates.emplace_back(Candidate{3 + random.below(30), 0, candidates.size() % 7 == 0 ? NAN : 0});
    for (int& hit : candidate.hits) hit = random.below(static_cast<int>(event.points.size()));
  }
  const Fitted fitted = fit(event, candidates, {.smoothed_states = true});
  for (int i = 0; i < 3; ++i) EXPECT_EQ(fitted.tracks[i].status, FitStatus::too_few_hits);
  EXPECT_GT(std::ranges::count(fitted.tracks, FitStatus::diverged, &Track::status), 100);
  std::vector<Parameters> all = fitted.states;
  for (const Track& track : fitted.tracks) {
    all.push_back(track.perigee);
    ASSERT_TRUE(std::isfinite(track.chi2) && track.chi2 >= 0);
    ASSERT_EQ(track.status == FitStatus::ok, track.perigee.covariance(0, 0) > 0);
  }
  for (const Parameters& parameters : all) {
    for (int i = 0; i < 5; ++i) ASSERT_TRUE(std::isfinite(parameters.values[i]) && parameters.covariance(i, i) >= 0);
    for (const float value : parameters.covariance.values) ASSERT_TRUE(std::isfinite(value));
  }
  candidates[5].hits[0] = -1;
  EXPECT_THAT([&] { fit(event, candidates); }, refuses("candidate 5"));
}

}  // namespace
}  // namespace lorentz::test
