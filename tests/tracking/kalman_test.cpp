#include "support/reference_track.hpp"
#include "support/tracking.hpp"
#include "tracking/fit/combine.hpp"
#include "tracking/fit/parameters.hpp"
#include "tracking/kalman/material.hpp"

namespace lorentz::test {
namespace {

using namespace tracking::detail;

Vec3 random_direction(Random& random) {
  return normalized(Vec3d{random.normal(), random.normal(), random.normal()}).as<float>();
}

TrackState random_state(Random& random) {
  TrackState state{.position = 100.0F * random_direction(random), .direction = random_direction(random)};
  state.axis_u = normalized(cross(state.direction, random_direction(random)));
  state.qop = static_cast<float>(random.uniform(-2.5, 2.5));
  const float scales[5] = {0.1F, 0.1F, 2e-3F, 2e-3F, 0.02F};
  Matrix<5, 5> root{};
  for (int i = 0; i < 25; ++i)
    root(i / 5, i % 5) = scales[i / 5] * static_cast<float>(i % 6 == 0 ? 1 : random.normal(0.3));
  state.covariance = symmetric_product(root, root);
  return state;
}

FieldFunction uniform(Vec3 field) {
  return [field](Vec3d) { return field.as<double>(); };
}

/// Compares in units of the errors.
void expect_near(const Symmetric<5>& found, const Symmetric<5>& expected, double tolerance) {
  for (int i = 0; i < 25; ++i) {
    const int a = i / 5;
    const int b = i % 5;
    EXPECT_NEAR(found(a, b), expected(a, b), tolerance * std::sqrt(expected(a, a) * expected(b, b))) << a << ", " << b;
  }
}

Symmetric<5> transformed(const std::array<Five, 5>& jacobian, const Symmetric<5>& covariance) {
  Matrix<5, 5> matrix{};
  for (int i = 0; i < 25; ++i) matrix(i / 5, i % 5) = static_cast<float>(jacobian[i / 5][i % 5]);
  return transform(matrix, covariance);
}

TEST(Propagation, JacobianMatchesFiniteDifferences) {
  Random random(6, 0);
  for (int trial = 0; trial < 50; ++trial) {
    const TrackState start = random_state(random);
    const Vec3 field = trial == 0 ? Vec3{} : 2.0F * random_direction(random);
    const auto path = static_cast<float>(random.uniform(-500, 500));
    TrackState end = start;
    const Matrix<4, 5> jacobian = helix_step(end, field, path);
    const auto expected = finite_differences([&](const Five& change) {
      ReferenceTrack track = ReferenceTrack::of(start, change);
      track.move(path, uniform(field));
      track.move_to_plane(end.position.as<double>(), end.direction.as<double>(), uniform(field));
      const Vec3d u = end.axis_u.as<double>();
      const Vec3d v = end.axis_v().as<double>();
      return Five{dot(track.position, u), dot(track.position, v), dot(track.direction, u), dot(track.direction, v),
                  track.qop};
    });
    for (int i = 0; i < 20; ++i) {
      ASSERT_NEAR(jacobian(i / 5, i % 5), expected[i / 5][i % 5], 1e-4 * (1 + std::fabs(expected[i / 5][i % 5]))) << i;
    }
    Symmetric<5> covariance = start.covariance;
    transport_covariance(covariance, jacobian);
    expect_near(covariance, transformed(expected, start.covariance), 1e-3);
  }
}

TEST(Propagation, FollowsRungeKuttaThroughTheSolenoidsFringe) {
  Random random(7, 0);
  const FieldView map = geometry().view().field;
  for (int trial = 0; trial < 200; ++trial) {
    TrackState state = random_state(random);
    state.position = 3.0F * state.position + Vec3{0, 0, static_cast<float>(random.uniform(-2200, 2200))};
    const auto path = static_cast<float>(random.uniform(-400, 400));
    ReferenceTrack expected = ReferenceTrack::of(state);
    expected.move(path, [&](Vec3d at) { return map.at(at.as<float>()).as<double>(); });
    Vec3 field = map.at(state.position);
    propagate(state, field, map, path);
    // A twentieth of the scattering in one layer.
    const double angle = 1e-4 * std::fabs(state.qop) + 1e-6;
    ASSERT_LT(norm(state.direction.as<double>() - expected.direction), angle);
    ASSERT_LT(norm(state.position.as<double>() - expected.position), angle * std::fabs(path) + 1e-3);
  }
}

TEST(Parameters, PerigeeAndModuleCovariancesMatchFiniteDifferences) {
  Random random(8, 0);
  const Vec3 field{0.1F, -0.05F, 2};
  for (int trial = 0; trial < 30; ++trial) {
    TrackState state = random_state(random);
    if (std::fabs(state.direction.z) > 0.9F) continue;
    state.position = static_cast<float>(random.normal(5)) * normalized(Vec3{-state.direction.y, state.direction.x, 0}) +
                     Vec3{0, 0, 40};
    const auto perigee = [&](const Five& change) {
      ReferenceTrack track = ReferenceTrack::of(state, change);
      track.move_to_perigee(uniform(field));
      return track.perigee();
    };
    const Parameters found = perigee_parameters(state, field);
    for (int i = 0; i < 5; ++i) EXPECT_NEAR(found.values[i], perigee({})[i], 1e-5);
    expect_near(found.covariance, transformed(finite_differences(perigee), state.covariance), 1e-3);

    Sensor sensor;
    const Vec3 normal = normalized(state.direction + 0.7F * random_direction(random));
    sensor.axis_u = normalized(cross(normal, random_direction(random)));
    sensor.axis_v = cross(normal, sensor.axis_u);
    sensor.centre = state.position + 3.0F * sensor.axis_u;
    const auto on_module = [&](const Five& change) {
      ReferenceTrack track = ReferenceTrack::of(state, change);
      track.move_to_plane(sensor.centre.as<double>(), normal.as<double>(), uniform(field));
      return track.parameters(sensor.centre.as<double>(), sensor.axis_u.as<double>(), sensor.axis_v.as<double>());
    };
    expect_near(module_parameters(state, field, sensor).covariance,
                transformed(finite_differences(on_module), state.covariance), 1e-3);
  }
}

TEST(Update, MatchesTheTextbookFilterOnTheModulesPlane) {
  Random random(9, 0);
  const Vec3 field{0, 0, 2};
  for (int trial = 0; trial < 30; ++trial) {
    const TrackState before = random_state(random);
    Sensor sensor;
    const Vec3 normal = normalized(before.direction + 0.7F * random_direction(random));
    sensor.axis_u = normalized(cross(normal, random_direction(random)));
    sensor.axis_v = cross(normal, sensor.axis_u);
    sensor.centre = before.position + static_cast<float>(random.uniform(-6, 6)) * before.direction;
    const auto predict = [&](const Five& change) {
      ReferenceTrack track = ReferenceTrack::of(before, change);
      track.move_to_plane(sensor.centre.as<double>(), normal.as<double>(), uniform(field));
      return track.parameters(sensor.centre.as<double>(), sensor.axis_u.as<double>(), sensor.axis_v.as<double>());
    };
    const double r[2] = {random.normal(0.1), random.normal(0.2)};
    const Spacepoint point{
        sensor.to_global(static_cast<float>(predict({})[0] + r[0]), static_cast<float>(predict({})[1] + r[1])), 0,
        4e-4F, 0.04F};

    const auto h = finite_differences(predict);
    const Symmetric<5> predicted = transformed(h, before.covariance);
    const double s[3] = {predicted(0, 0) + point.variance_u, predicted(0, 1), predicted(1, 1) + point.variance_v};
    const auto weigh = [&](const double* a, const double* b) {
      return (a[0] * b[0] * s[2] - (a[0] * b[1] + a[1] * b[0]) * s[1] + a[1] * b[1] * s[0]) /
             (s[0] * s[2] - s[1] * s[1]);
    };
    double cross_term[5][2] = {};
    for (int i = 0; i < 50; ++i)
      cross_term[i / 10][i % 2] += before.covariance(i / 10, i / 2 % 5) * h[i % 2][i / 2 % 5];
    Symmetric<5> covariance = before.covariance;
    Five change{};
    for (int i = 0; i < 5; ++i) {
      change[i] = weigh(cross_term[i], r);
      for (int j = 0; j <= i; ++j) covariance(i, j) -= static_cast<float>(weigh(cross_term[i], cross_term[j]));
    }

    TrackState after = before;
    const Residual<float> residual(before, field,
                                   {point.position, sensor.axis_u, sensor.axis_v, point.variance_u, point.variance_v});
    residual.update(after);
    EXPECT_NEAR(residual.chi2(), weigh(r, r), 0.03 * weigh(r, r) + 1e-3);
    expect_near(after.covariance, covariance, 0.04);
    const ReferenceTrack expected = ReferenceTrack::of(before, change);
    EXPECT_LT(norm(after.position.as<double>() - expected.position), 3e-3);
    EXPECT_LT(norm(after.direction.as<double>() - expected.direction), 5e-5);
    EXPECT_NEAR(after.qop, expected.qop, 4e-4);
  }
}

TEST(Update, MatchesTheTextbookFilterOnAStripFarFromItsMiddle) {
  Random random(17, 0);
  const Vec3 field{0, 0, 2};
  for (int trial = 0; trial < 30; ++trial) {
    const TrackState before = random_state(random);
    const Vec3 normal = normalized(before.direction + 0.7F * random_direction(random));
    const Vec3 across = normalized(cross(normal, random_direction(random)));
    const Vec3 along = cross(normal, across);
    const Vec3 origin = before.position + static_cast<float>(random.uniform(-6, 6)) * before.direction;
    const auto predict = [&](const Five& change) {
      ReferenceTrack track = ReferenceTrack::of(before, change);
      track.move_to_plane(origin.as<double>(), normal.as<double>(), uniform(field));
      return track.parameters(origin.as<double>(), across.as<double>(), along.as<double>());
    };
    const double miss = random.normal(0.1);
    const Vec3 middle = origin + static_cast<float>(predict({})[0] + miss) * across +
                        static_cast<float>(random.uniform(-45, 45)) * along;

    const auto h = finite_differences(predict);
    const double variance = transformed(h, before.covariance)(0, 0) + 4e-4;
    Five gain{};
    for (int i = 0; i < 25; ++i) gain[i / 5] += before.covariance(i / 5, i % 5) * h[0][i % 5] / variance;
    Symmetric<5> covariance = before.covariance;
    for (int i = 0; i < 25; ++i)
      covariance(i / 5, i % 5) -= i % 5 <= i / 5 ? static_cast<float>(gain[i / 5] * gain[i % 5] * variance) : 0;

    TrackState after = before;
    const Residual<float> residual(before, field, {middle, across, along, 4e-4F, 1200, 60});
    residual.update(after);
    EXPECT_NEAR(residual.chi2(), square(miss) / variance, 0.03 * square(miss) / variance + 1e-3);
    EXPECT_EQ(residual.overshoot(), 0);
    expect_near(after.covariance, covariance, 0.04);
    EXPECT_NEAR(after.qop, before.qop + gain[4] * miss, 4e-4);
    EXPECT_GT(Residual<float>(before, field, {middle + 120.0F * along, across, along, 4e-4F, 1200, 60}).overshoot(),
              100);
  }
}

TEST(Smoother, MeetsHalfWayBetweenEqualEstimatesInDifferentFrames) {
  Random random(10, 0);
  const TrackState first = random_state(random);
  TrackState second = first;
  const float change[5] = {0.1F, -0.2F, 1e-3F, 2e-3F, 0.01F};
  displace(second, change);
  // The same estimate with its axes turned a quarter, a little further on.
  second.axis_u = second.axis_v();
  Matrix<4, 5> quarter{};
  quarter(0, 1) = quarter(2, 3) = 1;
  quarter(1, 0) = quarter(3, 2) = -1;
  transport_covariance(second.covariance, quarter);
  transport_covariance(second.covariance, helix_step(second, Vec3{0, 0, 2}, 0.5F));

  const TrackState mean = combine(first, second, Vec3{0, 0, 2});
  const ReferenceTrack expected = ReferenceTrack::of(first, {0.05, -0.1, 5e-4, 1e-3, 0.005});
  EXPECT_LT(norm(mean.position.as<double>() - expected.position), 1e-3);
  EXPECT_LT(norm(mean.direction.as<double>() - expected.direction), 1e-5);
  EXPECT_NEAR(mean.qop, expected.qop, 1e-4);
  expect_near(mean.covariance + mean.covariance, first.covariance, 0.01);
}

TEST(Material, HasTheParticleDataGroupsValues) {
  // 13.6 MeV / p * sqrt(0.01) * (1 + 0.038 ln 0.01) at 10 GeV.
  EXPECT_NEAR(std::sqrt(scattering_variance(0.01F, 0.01F, pion_mass)), 1.122e-4, 2e-7);
  // A minimum-ionising muon loses 1.664 MeV cm² / g in silicon, whose radiation length is 21.82 g / cm².
  EXPECT_NEAR(energy_loss(1.0F, 1 / square(0.36F), 0.1057F) / 21.82e-3, 1.664, 0.05);

  TrackState state{.qop = 1};
  cross_material(state, 0.01F, 1.0F, pion_mass, outwards);
  EXPECT_NEAR(1 / state.qop, 1 - 0.4e-3, 0.3e-4);
  cross_material(state, 0.01F, 1.0F, pion_mass, inwards);
  EXPECT_NEAR(state.qop, 1, 1e-6);
}

}  // namespace
}  // namespace lorentz::test
