#pragma once

#include <cstdint>
#include <memory>

#include "lorentz/simulation/event.hpp"
#include "lorentz/tracking/geometry.hpp"

namespace lorentz::simulation {

struct SimulationOptions {
  int pileup = 200;                  ///< collisions in an event
  double particles_per_vertex = 47;  ///< the mean number of charged ones
  double max_eta = 4;
  double fixed_pt = 0;        ///< 0: a minimum-bias spectrum of pions, kaons and protons; otherwise pions of this pT
  double beam_width = 0.015;  ///< the luminous region's standard deviation across the beam
  double beam_length = 55;    ///< and along it
  double displaced_fraction = 0.03;  ///< of particles, which start about a millimetre from their vertex
  bool interactions = true;          ///< whether particles may end on a nucleus, leaving secondaries
  double noise_fraction = 0.15;      ///< of all hits
  double dead_fraction = 0.002;      ///< of modules
  std::uint64_t seed = 1;
};

inline constexpr int max_pileup = 5000;

struct SimulatedEvent {
  Event event;
  Truth truth;
};

/// Makes events on the host, in double precision and with none of the reconstruction's propagation code.
class Simulator {
 public:
  explicit Simulator(tracking::Geometry geometry, const SimulationOptions& options = {});

  /// The same seed and number give the same event. Threads may call it at once.
  [[nodiscard]] SimulatedEvent event(std::uint64_t number) const;

 private:
  struct Setup;
  std::shared_ptr<const Setup> setup_;
};

}  // namespace lorentz::simulation
