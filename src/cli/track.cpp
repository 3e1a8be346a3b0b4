// Events are read and written on background threads, while this one feeds the device.

#include "lorentz/core/error.hpp"
#include "lorentz/io/acts.hpp"

#include "cli/background.hpp"
#include "cli/device/tracking.hpp"
#include "cli/inputs.hpp"
#include "cli/stopwatch.hpp"
#include "cli/track_totals.hpp"

namespace lorentz::cli {
namespace {

/// An event on its way from files to files.
struct Job {
  io::Path path;
  io::LoadedEvent loaded{};
  std::vector<tracking::Track> tracks{};
  std::vector<tracking::TrackHit> hits{};
  std::vector<int> source_of_cell{};
  TrackTotals totals{};

  /// Does a step, unless an earlier one has refused the event.
  template <class Step>
  void attempt(double& seconds, const Step& step) {
    const Stopwatch watch;
    try {
      if (totals.errors.empty()) step();
    } catch (const InputError& error) {
      totals.errors.emplace_back(error.what());
    }
    seconds += watch.seconds();
  }
};

void collect(Tracker& tracker, Job& job) {
  try {
    const tracking::Result result = tracker.wait();
    job.tracks.assign(result.tracks.begin(), result.tracks.end());
    job.hits.assign(result.hits.begin(), result.hits.end());
    job.source_of_cell.assign(result.source_of_cell.begin(), result.source_of_cell.end());
    job.totals.measurements = result.measurements;
  } catch (const InputError& error) {
    throw InputError(job.path.string() + ": " + error.what());
  }
}

void write(const TrackCommand& command, Job& job) {
  const auto& [start, event, truth, is_acts] = job.loaded;
  const io::Path prefix = command.out / io::event_name(job.path);
  const std::vector<int> track_of_hit = simulation::assign_hits(event, job.tracks, job.hits, job.source_of_cell);
  io::write_tracks(prefix, event, track_of_hit, job.tracks, command.covariance);
  if (is_acts) io::write_acts_tracks(prefix, event, {job.tracks, job.hits, {}, {}}, truth ? &*truth : nullptr);
  TrackTotals& totals = job.totals;
  totals.events = 1;
  totals.tracks = std::ssize(job.tracks);
  totals.failed_fits =
      totals.tracks - std::ranges::count(job.tracks, tracking::FitStatus::ok, &tracking::Track::status);
  if (!truth) return;
  totals.score.add(*truth, track_of_hit, static_cast<int>(job.tracks.size()));
  totals.scored_events = 1;
}

}  // namespace

int run(const Setting& setting, const TrackCommand& command) {
  const Reconstruction& reconstruction = command.reconstruction;
  const std::vector<io::Path> paths = list_events(reconstruction.events);
  require_distinct_names(paths);
  const Experiment experiment = load_experiment(setting, false);
  Background<Job> reading;
  auto next = paths.begin();
  const auto read_ahead = [&] {
    for (; next != paths.end() && !reading.full(); ++next) {
      reading.start([&, path = *next] {
        Job job{path};
        job.attempt(job.totals.reading,
                    [&] { job.loaded = io::load_event(path, experiment.file, start_of(reconstruction.from)); });
        return job;
      });
    }
  };
  read_ahead();

  tracking::PipelineOptions options = reconstruction.options;
  options.cluster_labels = true;
  const Runtime runtime;
  std::deque<Job> computing;
  Tracker tracker(runtime, experiment.geometry, options, reconstruction.storage(), paths.size());
  Background<TrackTotals> writing;
  TrackTotals totals;
  const Stopwatch watch;
  while (!reading.empty() || !computing.empty() || !writing.empty()) {
    if (writing.full() || (reading.empty() && computing.empty())) {
      const TrackTotals done = writing.take();
      for (const std::string& error : done.errors) fmt::print(stderr, "lorentz: {}\n", error);
      totals.add(done);
    } else if (!reading.empty() && !tracker.full() && (computing.empty() || reading.ready())) {
      Job& job = computing.emplace_back(reading.take());
      read_ahead();
      const simulation::Event& event = job.loaded.event;
      job.attempt(job.totals.computing, [&] {
        job.loaded.start == io::Start::cells ? tracker.submit(event.cells) : tracker.submit(event.measurements);
      });
    } else {
      Job& job = computing.front();
      job.attempt(job.totals.computing, [&] { collect(tracker, job); });
      writing.start([&command, own = std::move(job)]() mutable {
        Job done = std::move(own);  // freed on this thread
        done.attempt(done.totals.writing, [&] { write(command, done); });
        return done.totals;
      });
      computing.pop_front();
    }
  }
  totals.report(command.out, watch.seconds()).print(setting.json);
  return totals.errors.empty() ? 0 : exit_bad_input;
}

}  // namespace lorentz::cli
