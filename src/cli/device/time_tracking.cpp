#include <algorithm>

#include "lorentz/tracking/pipeline.hpp"

#include "cli/device/tracking.hpp"
#include "cli/stopwatch.hpp"

namespace lorentz::cli {
namespace {

using tracking::Pipeline;

/// Events in pinned host memory, taken in turn.
template <class Item>
class Sample {
 public:
  explicit Sample(const std::vector<std::vector<Item>>& events) {
    for (const std::vector<Item>& items : events) {
      events_.emplace_back(Kokkos::view_alloc(Kokkos::WithoutInitializing, "lorentz::cli::event"), items.size());
      std::ranges::copy(items, events_.back().data());
    }
  }
  [[nodiscard]] std::size_t size() const { return events_.size(); }
  std::span<const Item> operator[](std::size_t i) const {
    return {events_[i % size()].data(), events_[i % size()].size()};
  }

 private:
  std::vector<Kokkos::View<Item*, PinnedSpace>> events_;
};

/// A hash of every track's fit and hits.
std::uint64_t fingerprint(const tracking::Result& result) {
  std::uint64_t hash = result.hits.size();
  for (const tracking::Track& track : result.tracks) {
    hash = hash * 31 + bits_of(track.chi2) + bits_of(track.perigee.values[tracking::qop]) +
           static_cast<unsigned>(track.first_hit);
  }
  return hash;
}

/// One host thread keeps all the streams busy. Each result must be what its event gave alone.
template <class Item>
double time_in_flight(const std::vector<ExecutionSpace>& spaces, std::vector<Pipeline>& pipelines,
                      const Sample<Item>& sample, const std::vector<std::uint64_t>& expected, double seconds) {
  const std::size_t streams = spaces.size();
  const Stopwatch watch;
  std::size_t submitted = 0;
  for (std::size_t done = 0; done == 0 || done < submitted; ++done) {
    // The events shift against the streams, so that no stream sees the same one each time.
    const auto event_of = [&](std::size_t i) { return i + i / streams; };
    for (; submitted < done + streams && (submitted < sample.size() || watch.seconds() < seconds); ++submitted) {
      pipelines[submitted % streams].submit(spaces[submitted % streams], sample[event_of(submitted)]);
    }
    if (fingerprint(pipelines[done % streams].wait(spaces[done % streams])) !=
        expected[event_of(done) % sample.size()]) {
      throw std::logic_error("an event gave other tracks among many in flight than alone");
    }
  }
  return watch.seconds() / static_cast<double>(submitted);
}

template <class Item>
TrackingTimes measure(const tracking::Geometry& geometry, const Sample<Item>& sample,
                      const TrackingBenchmark& benchmark) {
  TrackingTimes timings;
  timings.streams = runs_on_host ? 1 : benchmark.streams;
  const std::vector<ExecutionSpace> spaces =
      runs_on_host ? std::vector<ExecutionSpace>(1)
                   : Kokkos::Experimental::partition_space(ExecutionSpace(), std::vector<int>(timings.streams, 1));
  const tracking::Detector detector(spaces[0], geometry, benchmark.storage);
  std::vector<Pipeline> pipelines;
  std::vector<std::uint64_t> expected;
  for (const ExecutionSpace& space : spaces) {
    pipelines.emplace_back(space, detector, benchmark.options);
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
    for (; count == 0 || count % sample.size() != 0 || watch.seconds() < benchmark.seconds / 3; ++count)
      pipelines[0].run(spaces[0], sample[count]);
    return std::pair(watch.seconds(), static_cast<double>(count));
  };
  const auto [seconds, count] = time_alone();
  timings.alone = seconds / count;
  timings.in_flight =
      timings.streams == 1 ? timings.alone : time_in_flight(spaces, pipelines, sample, expected, benchmark.seconds / 3);
  pipelines[0].time_stages(&timings.stages);
  const double timed = time_alone().second;
  for (double& stage : timings.stages) stage /= timed;
  timings.bytes = pipelines[0].bytes();
  timings.items /= sample.size();
  timings.tracks /= sample.size();
  return timings;
}

}  // namespace

TrackingTimes time_tracking(const Runtime& /*runtime*/, const tracking::Geometry& geometry,
                            const TrackingBenchmark& benchmark) {
  return benchmark.cells.empty() ? measure(geometry, Sample(benchmark.measurements), benchmark)
                                 : measure(geometry, Sample(benchmark.cells), benchmark);
}

}  // namespace lorentz::cli
