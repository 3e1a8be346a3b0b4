#include "cli/device/tracking.hpp"
#include "cli/inputs.hpp"
#include "cli/report.hpp"

namespace lorentz::cli {
namespace {

Report summarise(const TrackingTimes& timings, std::size_t events, const std::string& items) {
  const double megabytes = static_cast<double>(timings.bytes) / 1e6;
  Report report;
  report.json = {{"backend", Runtime::backend()},
                 {"events", events},
                 {items + "_per_event", timings.items},
                 {"tracks_per_event", timings.tracks},
                 {"streams", timings.streams},
                 {"ms_per_event", 1000 * timings.in_flight},
                 {"ms_per_event_alone", 1000 * timings.alone},
                 {"megabytes_per_event_in_flight", megabytes},
                 {"events_timed_in_flight", timings.timed_in_flight},
                 {"megabytes_gained_in_flight", static_cast<double>(timings.gained) / 1e6}};
  report.line("{}: {} distinct event(s) with {} {} and {} tracks on average\n", Runtime::backend(), events,
              timings.items, items, timings.tracks);
  report.line("{:<14}{:>10}   (one event alone, with a wait after each stage)", "stage", "ms");
  for (std::size_t i = 0; i < timings.stages.size(); ++i) {
    report.json["ms_by_stage"][tracking::stage_names[i]] = 1000 * timings.stages[i];
    report.line("{:<14}{:>10.3f}", tracking::stage_names[i], 1000 * timings.stages[i]);
  }
  report.line("\nWhole chain, one event alone: {:.3f} ms", 1000 * timings.alone);
  report.line("Whole chain, {} in flight: {:.3f} ms/event ({:.1f} events/s)", timings.streams, 1000 * timings.in_flight,
              1 / timings.in_flight);
  report.line("Device memory for each event in flight: {:.1f} MB", megabytes);
  return report;
}

}  // namespace

int run(const Setting& setting, const BenchCommand& command) {
  const Experiment experiment = load_experiment(setting, command.reconstruction.events.empty());
  TrackingBenchmark benchmark{{},
                              {},
                              command.reconstruction.options,
                              command.reconstruction.storage(),
                              command.streams,
                              command.feeders,
                              command.seconds,
                              static_cast<std::size_t>(command.in_flight_events)};
  const io::Start start = start_of(command.reconstruction.from);
  const auto add = [&](const simulation::Event& event) {
    if (start == io::Start::hits) return benchmark.measurements.push_back(io::measurements_of(event, experiment.file));
    benchmark.cells.push_back(event.cells);
  };
  for (const io::Path& path : list_events(command.reconstruction.events))
    add(io::load_event(path, experiment.file, start, false).event);
  if (command.reconstruction.events.empty()) {
    const simulation::Simulator simulator(experiment.geometry, command.simulation);
    for (int i = 0; i < command.simulated; ++i) add(simulator.event(i).event);
  }
  const TrackingTimes timings = time_tracking(Runtime(), experiment.geometry, benchmark);
  summarise(timings, benchmark.cells.size() + benchmark.measurements.size(), command.reconstruction.from)
      .print(setting.json);
  return 0;
}

}  // namespace lorentz::cli
