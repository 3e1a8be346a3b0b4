#include <algorithm>
#include <chrono>
#include <numeric>

#include "lorentz/tracking/pipeline.hpp"

#include "cli/inputs.hpp"
#include "cli/report.hpp"
#include "cli/start_kokkos.hpp"

namespace lorentz::cli {
namespace {

using tracking::Pipeline;

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Events in pinned host memory, taken in turn.
template <class Item>
class Sample {
 public:
  void add(const std::vector<Item>& items) {
    events_.emplace_back(Kokkos::view_alloc(Kokkos::WithoutInitializing, "lorentz::cli::event"), items.size());
    std::ranges::copy(items, events_.back().data());
  }
  [[nodiscard]] std::size_t size() const { return events_.size(); }
  std::span<const Item> operator[](std::size_t i) const { return {events_[i % size()].data(), events_[i % size()].size()}; }

 private:
  std::vector<Kokkos::View<Item*, PinnedSpace>> events_;
};

/// A hash of every track's fit and hits.
std::uint64_t fingerprint(const tracking::Result& result) {
  std::uint64_t hash = result.hits.size();
  for (const tracking::Track& track : result.tracks) {
    hash = hash * 31 + bits_of(track.chi2) + bits_of(track.perigee.values[tracking::qop]) + static_cast<unsigned>(track.first_hit);
  }
  return hash;
}

struct Timings {
  double alone = 0, in_flight = 0;  ///< seconds for one event
  tracking::StageSeconds stages{};
  std::size_t bytes = 0, items = 0, tracks = 0, streams = 0;
};

/// One host thread keeps all the streams busy. Each result must be what its event gave alone.
template <class Item>
double time_in_flight(const std::vector<ExecutionSpace>& spaces, std::vector<Pipeline>& pipelines, const Sample<Item>& sample,
                      const std::vector<std::uint64_t>& expected, double seconds) {
  const std::size_t streams = spaces.size();
  const Stopwatch watch;
  std::size_t submitted = 0;
  for (std::size_t done = 0; done == 0 || done < submitted; ++done) {
    // The events shift against the streams, so that no stream sees the same one each time.
    const auto event_of = [&](std::size_t i) { return i + i / streams; };
    for (; submitted < done + streams && (submitted < sample.size() || watch.seconds() < seconds); ++submitted) {
      pipelines[submitted % streams].submit(spaces[submitted % streams], sample[event_of(submitted)]);
    }
    if (fingerprint(pipelines[done % streams].wait(spaces[done % streams])) != expected[event_of(done) % sample.size()]) {
      throw std::logic_error("an event gave other tracks among many in flight than alone");
    }
  }
  return watch.seconds() / static_cast<double>(submitted);
}

template <class Item>
Timings measure(const tracking::Geometry& geometry, const Sample<Item>& sample, const BenchCommand& command) {
  Timings timings;
  timings.streams = runs_on_host ? 1 : command.streams;
  const std::vector<ExecutionSpace> spaces =
      runs_on_host ? std::vector<ExecutionSpace>(1) : Kokkos::Experimental::partition_space(ExecutionSpace(), std::vector<int>(timings.streams, 1));
  const tracking::Detector detector(spaces[0], geometry);
  std::vector<Pipeline> pipelines;
  std::vector<std::uint64_t> expected;
  for (const ExecutionSpace& space : spaces) {
    pipelines.emplace_back(space, detector, pipeline_options(command.reconstruction));
    for (std::size_t i = 0; i < sample.size(); ++i) {
      const tracking::Result result = pipelines.back().run(space, sample[i]);
      if (expected.size() > i) continue;
      expected.push_back(fingerprint(result));
      timings.items += sample[i].size();
      timings.tracks += result.tracks.size();
    }
  }

  // The mean over whole rounds of the sample.
  const auto time_alone = [&] {
    const Stopwatch watch;
    std::size_t count = 0;
    for (; count == 0 || count % sample.size() != 0 || watch.seconds() < command.seconds / 3; ++count) pipelines[0].run(spaces[0], sample[count]);
    return std::pair(watch.seconds(), static_cast<double>(count));
  };
  const auto [seconds, count] = time_alone();
  timings.alone = seconds / count;
  timings.in_flight = timings.streams == 1 ? timings.alone : time_in_flight(spaces, pipelines, sample, expected, command.seconds / 3);
  pipelines[0].time_stages(&timings.stages);
  const double timed = time_alone().second;
  for (double& stage : timings.stages) stage /= timed;
  timings.bytes = pipelines[0].bytes();
  timings.items /= sample.size();
  timings.tracks /= sample.size();
  return timings;
}

Report summarise(const Timings& timings, std::size_t events, const std::string& items) {
  const double megabytes = static_cast<double>(timings.bytes) / 1e6;
  Report report;
  report.json = {{"backend", ExecutionSpace::name()}, {"events", events}, {items + "_per_event", timings.items},
                 {"tracks_per_event", timings.tracks}, {"streams", timings.streams}, {"ms_per_event", 1000 * timings.in_flight},
                 {"ms_per_event_alone", 1000 * timings.alone}, {"megabytes_per_event_in_flight", megabytes}};
  report.line("{}: {} distinct event(s) with {} {} and {} tracks on average\n", ExecutionSpace::name(), events, timings.items, items, timings.tracks);
  report.line("{:<14}{:>10}   (one event alone, with a wait after each stage)", "stage", "ms");
  for (std::size_t i = 0; i < timings.stages.size(); ++i) {
    report.json["ms_by_stage"][tracking::stage_names[i]] = 1000 * timings.stages[i];
    report.line("{:<14}{:>10.3f}", tracking::stage_names[i], 1000 * timings.stages[i]);
  }
  report.line("\nWhole chain, one event alone: {:.3f} ms", 1000 * timings.alone);
  report.line("Whole chain, {} in flight: {:.3f} ms/event ({:.1f} events/s)", timings.streams, 1000 * timings.in_flight, 1 / timings.in_flight);
  report.line("Device memory for each event in flight: {:.1f} MB", megabytes);
  return report;
}

}  // namespace

int run(const Setting& setting, const BenchCommand& command) {
  const auto kokkos = start_kokkos();
  const Experiment experiment = load_experiment(setting);
  const bool from_hits = command.reconstruction.from == "hits";
  Sample<tracking::Cell> cells;
  Sample<tracking::Measurement> measurements;
  const auto add = [&](const simulation::Event& event) {
    from_hits ? measurements.add(io::measurements_of(event, experiment.file)) : cells.add(event.cells);
  };
  for (const io::Path& prefix : list_events(command.reconstruction)) add(read_event(command.reconstruction, prefix, experiment.file.layout));
  if (command.reconstruction.events.empty()) {
    const simulation::Simulator simulator(experiment.geometry, command.simulation);
    for (int i = 0; i < command.simulated; ++i) add(simulator.event(i).event);
  }
  const Timings timings = from_hits ? measure(experiment.geometry, measurements, command) : measure(experiment.geometry, cells, command);
  summarise(timings, cells.size() + measurements.size(), command.reconstruction.from).print(setting.json);
  return 0;
}

}  // namespace lorentz::cli
