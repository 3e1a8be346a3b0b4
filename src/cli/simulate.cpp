#include "lorentz/core/error.hpp"

#include "cli/inputs.hpp"
#include "cli/report.hpp"

namespace lorentz::cli {

int run(const Setting& setting, const SimulateCommand& command) {
  const Experiment experiment = load_experiment(setting, true);
  const simulation::Simulator simulator(experiment.geometry, command.options);
  const tracking::Layout& layout = experiment.file.layout;
  const io::Path out = command.out;
  const io::Path detector = out / "detectors.csv";
  std::error_code absent;
  if (std::filesystem::equivalent(detector, setting.detector, absent)) {
    throw InputError(setting.detector + " would be overwritten: choose another --out");
  }
  // That format has no walls, so the modules take on their material.
  tracking::Layout written = layout;
  for (std::size_t i = 0; i < written.modules.size(); ++i)
    written.modules[i].material += experiment.geometry.layers()[experiment.geometry.sensors()[i].layer].wall_material;
  io::write_detector(detector, written);

  std::size_t particles = 0;
  std::size_t hits = 0;
  std::size_t cells = 0;
  for (int number = 0; number < command.events; ++number) {
    const auto [event, truth] = simulator.event(number);
    io::write_event(out / fmt::format("event{:09}", number), layout, event, truth);
    particles += truth.particles.size();
    hits += event.hits.size();
    cells += event.cells.size();
  }
  Report report;
  report.json = {{"events", command.events}, {"particles", particles}, {"hits", hits}, {"cells", cells}};
  report.line("{} event(s): {} particles, {} hits, {} cells; written to {}", command.events, particles, hits, cells,
              command.out);
  report.print(setting.json);
  return 0;
}

}  // namespace lorentz::cli
