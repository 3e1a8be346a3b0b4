#include "lorentz/simulation/simulator.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "lorentz/core/error.hpp"
#include "lorentz/tracking/track.hpp"

#include "simulation/digitize.hpp"
#include "simulation/transport.hpp"

namespace lorentz::simulation {
namespace {

using detail::Flight;
using detail::Random;

struct Species {
  int type;
  double mass;
};
constexpr Species pion{211, tracking::pion_mass};
constexpr Species kaon{321, 0.493677};
constexpr Species proton{2212, 0.938272};

struct Start {
  Flight flight;
  int type = 0;
  bool secondary = false;
};

Start primary(const SimulationOptions& options, Vec3d vertex, Random& random) {
  // A log-normal with the median and the tail of the TrackML spectrum.
  double pt = options.fixed_pt;
  while (options.fixed_pt == 0 && pt < 0.1) pt = 0.44 * std::exp(random.normal(0.77));
  const double heavy_share = options.fixed_pt > 0 ? 0 : min(0.25 * pt, 0.3);
  const Species species = !random.chance(heavy_share) ? pion : random.chance(0.6) ? kaon : proton;
  const double eta = random.uniform(-options.max_eta, options.max_eta);
  const double phi = random.uniform(-std::numbers::pi, std::numbers::pi);
  const Vec3d direction = normalized(Vec3d{std::cos(phi), std::sin(phi), std::sinh(eta)});
  if (random.chance(options.displaced_fraction)) {
    const Vec3d parent = random.deflected(direction, 0.3 / std::cosh(eta));
    vertex = vertex + random.exponential(std::cosh(eta)) * parent;
  }
  const int charge = random.chance(0.5) ? 1 : -1;
  return {{vertex, direction, pt * std::cosh(eta), species.mass, charge}, charge * species.type};
}

void add_secondaries(const Flight& parent, std::vector<Start>& starts, Random& random) {
  constexpr double kick = 0.25;  // GeV, across the parent's direction
  for (int left = random.poisson(2); left > 0; --left) {
    const double momentum = parent.momentum * random.uniform(0.05, 0.4);
    const Vec3d direction = random.deflected(parent.direction, min(kick / momentum, 0.7));
    const int charge = random.chance(0.5) ? 1 : -1;
    starts.push_back(
        {{parent.position + 0.5 * parent.direction, direction, momentum, pion.mass, charge}, charge * pion.type, true});
  }
}

struct Deposit {
  std::vector<tracking::Cell> cells;
  HitTruth truth;
};

Vec3 centroid(const tracking::Sensor& sensor, const std::vector<tracking::Cell>& cells) {
  Vec3d sums;
  for (const tracking::Cell& cell : cells)
    sums = sums + double{cell.value} * Vec3d{1.0 * cell.channel0, 1.0 * cell.channel1, 1};
  return sensor.to_global(sensor.origin_u + sensor.pitch_u * static_cast<float>(sums.x / sums.z),
                          sensor.origin_v + sensor.pitch_v * static_cast<float>(sums.y / sums.z));
}

/// Noise falls where the hits are: a hit on a random place of the module of a random real one.
void add_noise(const tracking::Layout& layout, double fraction, std::vector<Deposit>& deposits, Random& random) {
  const auto real = static_cast<int>(deposits.size());
  for (int left = random.poisson(real * fraction / (1 - fraction)); left > 0; --left) {
    const int index = deposits[random.below(real)].cells.front().module;
    const tracking::Module& module = layout.modules[index];
    const auto u = static_cast<float>(random.uniform(-1, 1)) * min(module.half_u_low, module.half_u_high);
    const Vec3 position = module.to_global(u, static_cast<float>(random.uniform(-1, 1)) * module.half_v);
    const Vec3d direction = normalized(position.as<double>());
    auto cells = detail::digitize(module, index, position.as<double>(), direction, random);
    if (!cells.empty()) deposits.push_back({std::move(cells), {0, position, {}}});
  }
}

void validate(const SimulationOptions& o) {
  const auto within = [](double x, double low, double high) { return x >= low && x <= high; };
  require(within(o.pileup, 0, max_pileup), "the pile-up must be from 0 to 5000");
  require(within(o.particles_per_vertex * max(o.pileup, 1), 0, 250000), "an event may have 0 to 250,000 particles");
  require(within(o.max_eta, 0, 8), "the largest |eta| must be from 0 to 8");
  require(o.fixed_pt == 0 || within(o.fixed_pt, 0.05, 1e4), "a fixed pT must be from 0.05 to 10,000 GeV");
  require(within(o.beam_width, 0, 10) && within(o.beam_length, 0, 1000),
          "the beam must be within 10 mm wide and 1000 mm long");
  require(within(o.noise_fraction, 0, 0.9), "the noise fraction must be from 0 to 0.9");
  require(within(o.dead_fraction, 0, 1) && within(o.displaced_fraction, 0, 1),
          "the dead and displaced fractions must be from 0 to 1");
}

}  // namespace

struct Simulator::Setup {
  tracking::Geometry geometry;
  SimulationOptions options;
  detail::Transport transport{geometry};
  std::vector<bool> dead;

  Setup(tracking::Geometry detector, const SimulationOptions& settings)
      : geometry(std::move(detector)), options(settings) {
    Random random(options.seed, ~std::uint64_t{0});
    while (dead.size() < geometry.sensors().size()) dead.push_back(random.chance(options.dead_fraction));
  }
};

Simulator::Simulator(tracking::Geometry geometry, const SimulationOptions& options) {
  validate(options);
  setup_ = std::make_shared<const Setup>(std::move(geometry), options);
}

SimulatedEvent Simulator::event(std::uint64_t number) const {
  const SimulationOptions& options = setup_->options;
  const tracking::Layout& layout = setup_->geometry.layout();
  Random random(options.seed, number);

  std::vector<Start> starts;
  for (int i = 0; i < options.pileup; ++i) {
    const Vec3d vertex =
        layout.beam.as<double>() +
        Vec3d{random.normal(options.beam_width), random.normal(options.beam_width), random.normal(options.beam_length)};
    for (int left = random.poisson(options.particles_per_vertex); left > 0; --left)
      starts.push_back(primary(options, vertex, random));
  }

  SimulatedEvent result;
  std::vector<Deposit> deposits;
  for (std::size_t i = 0; i < starts.size(); ++i) {
    const Start start = starts[i];
    const auto momentum_of = [](const Flight& flight) { return (flight.momentum * flight.direction).as<float>(); };
    Particle particle{static_cast<std::int64_t>(i + 1), start.type, start.flight.position.as<float>(),
                      momentum_of(start.flight), start.flight.charge};
    const detail::Passage passage = setup_->transport.carry(start.flight, options.interactions, random);
    for (const auto& [module, flight] : passage.crossings) {
      auto cells = detail::digitize(layout.modules[module], module, flight.position, flight.direction, random);
      if (cells.empty() || setup_->dead[module]) continue;
      deposits.push_back({std::move(cells), {particle.id, flight.position.as<float>(), momentum_of(flight)}});
      ++particle.hits;
    }
    if (passage.interacted && !start.secondary) add_secondaries(passage.crossings.back().flight, starts, random);
    result.truth.particles.push_back(particle);
  }
  add_noise(layout, options.noise_fraction, deposits, random);

  // In read-out order, which tells nothing of the particles.
  std::ranges::stable_sort(deposits, {}, [](const Deposit& d) {
    return std::tuple(d.cells.front().module, d.cells.front().channel0, d.cells.front().channel1);
  });
  Event& event = result.event;
  for (const auto& [cells, truth] : deposits) {
    const int module = cells.front().module;
    const auto index = static_cast<int>(event.hits.size());
    event.hits.push_back({index + 1, module, centroid(setup_->geometry.sensors()[module], cells)});
    event.cells.insert(event.cells.end(), cells.begin(), cells.end());
    event.hit_of_cell.resize(event.cells.size(), index);
    result.truth.hits.push_back(truth);
  }
  return result;
}

}  // namespace lorentz::simulation
