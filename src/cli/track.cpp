#include <map>

#include "lorentz/core/error.hpp"
#include "lorentz/io/acts.hpp"
#include "lorentz/simulation/score.hpp"

#include "cli/device/tracking.hpp"
#include "cli/inputs.hpp"
#include "cli/report.hpp"
#include "cli/stopwatch.hpp"

namespace lorentz::cli {
namespace {

struct Totals {
  int events = 0, scored_events = 0;
  std::int64_t measurements = 0, tracks = 0, failed_fits = 0;
  double seconds = 0;
  simulation::Score score;
  std::vector<std::string> errors;
};

void require_distinct_names(const std::vector<io::Path>& prefixes) {
  std::map<io::Path, io::Path> by_name;
  for (const io::Path& prefix : prefixes) {
    const auto [other, is_new] = by_name.emplace(prefix.filename(), prefix);
    if (!is_new)
      throw InputError(
          fmt::format("{} and {} would be written to the same files", other->second.string(), prefix.string()));
  }
}

void process(Tracker& tracker, const io::DetectorFile& detector, const TrackCommand& command, const io::Path& prefix,
             Totals& totals) {
  const simulation::Event event = read_event(command.reconstruction, prefix, detector);
  const bool acts = io::is_acts_event(prefix);
  const auto truth = acts ? io::read_acts_truth(prefix, event) : io::read_truth(prefix, event);
  const bool from_hits = !command.reconstruction.from_cells();
  const auto measurements = from_hits ? io::measurements_of(event, detector) : std::vector<tracking::Measurement>();

  const Stopwatch watch;
  const tracking::Result result = from_hits ? tracker.run(measurements) : tracker.run(event.cells);
  totals.seconds += watch.seconds();

  const std::vector<int> track_of_hit =
      simulation::assign_hits(event, result.tracks, result.hits, result.source_of_cell);
  io::write_tracks(command.out / prefix.filename(), event, track_of_hit, result.tracks, command.covariance);
  if (acts) io::write_acts_tracks(command.out / prefix.filename(), event, result, truth ? &*truth : nullptr);
  ++totals.events;
  totals.measurements += result.measurements;
  totals.tracks += std::ssize(result.tracks);
  for (const tracking::Track& track : result.tracks)
    totals.failed_fits += track.status == tracking::FitStatus::ok ? 0 : 1;
  if (!truth) return;
  totals.score.add(*truth, track_of_hit, static_cast<int>(result.tracks.size()));
  ++totals.scored_events;
}

Report summarise(const Totals& totals, const std::string& out) {
  const double milliseconds = 1000 * totals.seconds / max(totals.events, 1);
  Report report;
  report.json = {{"events", totals.events},           {"measurements", totals.measurements}, {"tracks", totals.tracks},
                 {"failed_fits", totals.failed_fits}, {"ms_per_event", milliseconds},        {"errors", totals.errors}};
  if (totals.events == 0) return report;
  report.line("{} event(s): {} measurements, {} tracks, {} failed fits; written to {}", totals.events,
              totals.measurements, totals.tracks, totals.failed_fits, out);
  report.line("Reconstruction: {:.3g} events/s ({:.2f} ms/event)", 1000 / milliseconds, milliseconds);
  if (totals.scored_events == 0) return report;

  const simulation::Score& score = totals.score;
  for (std::size_t i = 0; i < simulation::Score::pt_cuts.size(); ++i) {
    if (score.wanted[i] == 0) continue;
    report.json[fmt::format("efficiency_pt_{:.1f}", simulation::Score::pt_cuts[i])] = score.efficiency(i);
    report.line("Efficiency above {:.1f} GeV: {:.1f}% of {} particles", simulation::Score::pt_cuts[i],
                100 * score.efficiency(i), score.wanted[i]);
  }
  report.json["fake_rate"] = score.fake_rate();
  report.json["duplicate_rate"] = score.duplicate_rate();
  report.line("Fakes: {:.2f}%; duplicates: {:.2f}%", 100 * score.fake_rate(), 100 * score.duplicate_rate());
  return report;
}

}  // namespace

int run(const Setting& setting, const TrackCommand& command) {
  const std::vector<io::Path> prefixes = list_events(command.reconstruction);
  require_distinct_names(prefixes);
  const Experiment experiment = load_experiment(setting, false);
  tracking::PipelineOptions options = command.reconstruction.options;
  options.cluster_labels = true;
  const Runtime runtime;
  Tracker tracker(runtime, experiment.geometry, options, command.reconstruction.storage());

  Totals totals;
  for (const io::Path& prefix : prefixes) {
    try {
      process(tracker, experiment.file, command, prefix, totals);
    } catch (const InputError& error) {
      fmt::print(stderr, "lorentz: {}\n", error.what());
      totals.errors.emplace_back(error.what());
    }
  }
  summarise(totals, command.out).print(setting.json);
  return totals.errors.empty() ? 0 : exit_bad_input;
}

}  // namespace lorentz::cli
