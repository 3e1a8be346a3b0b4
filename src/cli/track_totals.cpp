#include "cli/track_totals.hpp"

namespace lorentz::cli {

void TrackTotals::add(const TrackTotals& other) {
  errors.insert(errors.end(), other.errors.begin(), other.errors.end());
  if (other.events == 0) return;
  events += other.events;
  scored_events += other.scored_events;
  measurements += other.measurements;
  tracks += other.tracks;
  failed_fits += other.failed_fits;
  reading += other.reading;
  computing += other.computing;
  writing += other.writing;
  score.add(other.score);
}

Report TrackTotals::report(const std::string& out, double seconds) const {
  const double milliseconds = 1000 * computing / max(events, 1);
  Report report;
  report.json = {{"events", events},
                 {"measurements", measurements},
                 {"tracks", tracks},
                 {"failed_fits", failed_fits},
                 {"ms_per_event", milliseconds},
                 {"ms_reading_per_event", 1000 * reading / max(events, 1)},
                 {"ms_writing_per_event", 1000 * writing / max(events, 1)},
                 {"seconds", seconds},
                 {"errors", errors}};
  if (events == 0) return report;
  report.line("{} event(s): {} measurements, {} tracks, {} failed fits; written to {}", events, measurements, tracks,
              failed_fits, out);
  report.line("Reconstruction: {:.3g} events/s ({:.2f} ms/event)", 1000 / milliseconds, milliseconds);
  if (scored_events == 0) return report;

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

}  // namespace lorentz::cli
