// Simulates one event, reconstructs it and prints its first tracks.

#include <cmath>
#include <cstdio>

#include <lorentz/simulation/builtin.hpp>
#include <lorentz/simulation/simulator.hpp>
#include <lorentz/tracking/pipeline.hpp>

int main(int argc, char** argv) try {
  namespace tracking = lorentz::tracking;
  namespace simulation = lorentz::simulation;
  const Kokkos::ScopeGuard kokkos(argc, argv);

  // Your own detector is a list of modules: see tracking::Layout.
  const tracking::Geometry geometry(simulation::builtin_detector(), tracking::Field::constant(2.0));
  const std::vector<tracking::Cell> cells = simulation::Simulator(geometry, {.pileup = 20}).event(0).event.cells;

  const lorentz::ExecutionSpace space;
  tracking::Pipeline pipeline(space, tracking::Detector(space, geometry));
  const tracking::Result result = pipeline.run(space, cells);

  std::printf("%zu cells, %zu tracks\n", cells.size(), result.tracks.size());
  for (const tracking::Track& track : result.tracks.first(std::min<std::size_t>(5, result.tracks.size()))) {
    if (track.status != tracking::FitStatus::ok) continue;
    const auto& values = track.perigee.values;
    std::printf("pT %.2f GeV, z0 %.1f mm, %d hits\n",
                std::sin(values[tracking::theta]) / std::fabs(values[tracking::qop]), values[tracking::z0],
                track.hit_count);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
