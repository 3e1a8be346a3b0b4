#pragma once

#include <map>

#include "lorentz/simulation/builtin.hpp"
#include "lorentz/simulation/simulator.hpp"
#include "lorentz/tracking/stages.hpp"

#include "support/common.hpp"

namespace lorentz::test {

using namespace tracking;

/// The built-in detector in TrackML's field.
inline const Geometry& geometry() {
  static const Geometry shared(simulation::builtin_detector(), simulation::trackml_field());
  return shared;
}

/// The built-in detector with stereo pairs of strips for its outermost modules: rectangles in the barrel, and sectors
/// of an annulus on the discs.
inline const Geometry& stereo_geometry() {
  static const Geometry shared = [] {
    constexpr float angle = 0.02F;
    Layout layout = geometry().layout();
    for (std::size_t i = 0, count = layout.modules.size(); i < count; ++i) {
      Module front = layout.modules[i];
      if (front.pitch_v < 10) continue;
      front.pitch_v = 2 * front.half_v;
      front.material /= 2;
      if (front.half_u_low != front.half_u_high) {
        front.fan = 1 / transverse(front.centre);
        front.half_u_low = front.half_u_high = (front.half_u_low + front.half_u_high) / 2;
      }
      const auto side = [&](float way) {
        Module module = front;
        module.centre = front.centre + (0.7F * way) * front.normal();
        module.axis_u = std::cos(angle) * front.axis_u + way * std::sin(angle) * front.axis_v;
        module.axis_v = std::cos(angle) * front.axis_v - way * std::sin(angle) * front.axis_u;
        return module;
      };
      layout.modules[i] = side(1);
      layout.modules.push_back(side(-1));
      layout.names.push_back({layout.names[i].volume, layout.names[i].layer, layout.names[i].module + 10000});
    }
    return Geometry(layout, simulation::trackml_field());
  }();
  return shared;
}

/// Prompt pions of one pT, in a perfect detector.
inline simulation::SimulationOptions pions(double pt, int count, double max_eta = 2.5) {
  return {.pileup = count,
          .particles_per_vertex = 1,
          .max_eta = max_eta,
          .fixed_pt = pt,
          .displaced_fraction = 0,
          .interactions = false,
          .noise_fraction = 0,
          .dead_fraction = 0};
}

/// A simulated event as the later stages take it, with the truth of each sorted hit.
///
/// Its measurements are the true crossings with Gaussian errors, so that a correct fit has unit pulls.
struct SortedEvent {
  ExecutionSpace space;
  Detector detector;
  Workspace workspace{space};
  simulation::SimulatedEvent simulated;
  std::vector<Measurement> measurements;  ///< in the simulation's order; change them and call `sort`
  Hits hits;
  std::vector<Spacepoint> points;
  std::vector<simulation::HitTruth> truth;

  explicit SortedEvent(const simulation::SimulationOptions& options, const Geometry& setup = geometry())
      : detector(space, setup), simulated(simulation::Simulator(setup, options).event(0)) {
    Random random(7, 0);
    for (const simulation::Hit& hit : simulated.event.hits) {
      const Module& module = setup.layout().modules[hit.module];
      const auto index = static_cast<int>(measurements.size());
      const Vec3 local = module.to_local(simulated.truth.hits[index].position.as<double>()).as<float>();
      const float sigma_u = module.pitch_u / 4;
      const float sigma_v = module.pitch_v / 4;
      measurements.push_back({hit.module, local.x + static_cast<float>(random.normal(sigma_u)),
                              local.y + static_cast<float>(random.normal(sigma_v)), square(sigma_u), square(sigma_v),
                              index});
    }
    sort();
  }

  void sort() {
    hits = form_spacepoints(space, detector,
                            sort_measurements(space, detector, to_device(space, measurements), workspace), workspace);
    points = to_host(space, hits.points);
    truth.clear();
    for (const Measurement& m : to_host(space, hits.measurements)) truth.push_back(simulated.truth.hits[m.source]);
  }

  [[nodiscard]] const simulation::Particle& particle_of(int hit) const {
    return simulated.truth.particles.at(truth[hit].particle - 1);
  }

  /// The hits of each particle that has enough of them, in the order of flight.
  [[nodiscard]] std::vector<Candidate> true_candidates(int min_hits = 7) const {
    std::map<std::int64_t, std::vector<int>> by_particle;
    for (int i = 0; i < std::ssize(truth); ++i) by_particle[truth[i].particle].push_back(i);
    by_particle.erase(0);
    std::vector<Candidate> candidates;
    for (auto& [id, own] : by_particle) {
      if (std::ssize(own) < min_hits) continue;
      std::ranges::sort(own, {}, [&](int hit) { return norm(truth[hit].position - particle_of(hit).vertex); });
      candidates.push_back({.size = static_cast<int>(own.size())});
      std::ranges::copy(own, candidates.back().hits);
    }
    return candidates;
  }

  /// The first hit of each of a candidate's first three layers.
  [[nodiscard]] Seed seed_of(const Candidate& candidate) const {
    int first[3] = {};
    for (int k = 0, count = 0; k < candidate.size && count < 3; ++k) {
      if (k == 0 || points[candidate.hits[k - 1]].layer != points[candidate.hits[k]].layer)
        first[count++] = candidate.hits[k];
    }
    return {first[0], first[1], first[2]};
  }

  static std::vector<int> hits_of(const Candidate& candidate) {
    return {candidate.hits, candidate.hits + candidate.size};
  }
};

}  // namespace lorentz::test
