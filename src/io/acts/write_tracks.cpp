#include <algorithm>
#include <map>
#include <unordered_map>

#include "lorentz/io/acts.hpp"

#include "io/acts/barcode.hpp"
#include "io/output_file.hpp"

namespace lorentz::io {
namespace {

using detail::OutputFile;
using tracking::Track;

struct Row {
  int track = 0;
  std::vector<int> hits;  ///< in the Event, outliers left out
  std::int64_t particle = 0;
  int majority = 0;
};

std::vector<Row> rows_of(const simulation::Event& event, const tracking::Result& result,
                         const simulation::Truth* truth) {
  std::vector<Row> rows;
  for (int i = 0; i < std::ssize(result.tracks); ++i) {
    if (result.tracks[i].status != tracking::FitStatus::ok) continue;
    Row& row = rows.emplace_back(Row{i, {}});
    std::map<std::int64_t, int> shares;
    for (const tracking::TrackHit& hit : result.hits_of(result.tracks[i])) {
      if (hit.outlier) continue;
      row.hits.push_back(event.cells.empty() ? hit.source : event.hit_of_cell.at(hit.source));
      const std::int64_t particle = truth != nullptr ? truth->hits.at(row.hits.back()).particle : 0;
      if (particle == 0 || ++shares[particle] <= row.majority) continue;
      row.majority = shares[particle];
      row.particle = particle;
    }
  }
  return rows;
}

void print_summaries(OutputFile& out, const simulation::Event& event, const tracking::Result& result,
                     const std::vector<Row>& rows, bool has_truth) {
  const auto is_matched = [](const Row& row) { return 2 * row.majority >= std::ssize(row.hits); };
  std::vector<int> uses(event.hits.size());
  std::unordered_map<std::int64_t, const Row*> best;
  for (const Row& row : rows) {
    for (const int hit : row.hits) ++uses[hit];
    if (is_matched(row) && (!best.contains(row.particle) || row.majority > best[row.particle]->majority))
      best[row.particle] = &row;
  }
  out.print(FMT_COMPILE(
      "track_id,seed_id,particleId,nStates,nMajorityHits,nMeasurements,nOutliers,nHoles,nSharedHits,chi2,ndf,"
      "chi2/ndf,pT,eta,phi,truthMatchProbability,good/duplicate/fake,Measurements_ID\n"));
  for (const Row& row : rows) {
    const Track& track = result.tracks[row.track];
    const float* p = track.perigee.values;
    out.print(FMT_COMPILE("{},{}"), row.track + 1, row.track + 1);
    for (const detail::BarcodeField& field : detail::barcode_fields) {
      out.print(FMT_COMPILE("{}{}={}"), &field == detail::barcode_fields.data() ? ',' : '|', field.label,
                static_cast<std::uint64_t>(row.particle) >> field.shift & ((1U << field.bits) - 1));
    }
    out.print(FMT_COMPILE(",{},{},{},{},{},{},{},{},{},"), track.hit_count + track.hole_count, row.majority,
              row.hits.size(), track.outlier_count, int{track.hole_count},
              std::ranges::count_if(row.hits, [&](int hit) { return uses[hit] > 1; }), track.chi2, track.ndf,
              track.chi2 / static_cast<float>(track.ndf));
    out.print(FMT_COMPILE("{},{},{},{},{},\"["), std::sin(p[tracking::theta]) / std::fabs(p[tracking::qop]),
              -std::log(std::tan(p[tracking::theta] / 2)), p[tracking::phi],
              static_cast<float>(row.majority) / static_cast<float>(row.hits.size()),
              !has_truth                   ? "unknown"
              : !is_matched(row)           ? "fake"
              : best[row.particle] == &row ? "good"
                                           : "duplicate");
    for (const int hit : row.hits) out.print(FMT_COMPILE("{},"), event.hits[hit].id);
    out.print(FMT_COMPILE("]\"\n"));
  }
}

void print_parameters(OutputFile& out, const tracking::Result& result, const std::vector<Row>& rows) {
  constexpr std::array names = {"d0", "z0", "phi", "theta", "qop"};
  out.print(FMT_COMPILE("trackId,d0,z0,phi,theta,qop,var_d0,var_z0,var_phi,var_theta,var_qop"));
  for (int i = 0; i < 25; ++i) {
    if (i / 5 != i % 5) out.print(FMT_COMPILE(",cov_{}{}"), names[i / 5], names[i % 5]);
  }
  out.finish_row({});
  for (const Row& row : rows) {
    const auto& [values, covariance] = result.tracks[row.track].perigee;
    std::vector<float> numbers(std::begin(values), std::end(values));
    for (int i = 0; i < 5; ++i) numbers.push_back(covariance(i, i));
    for (int i = 0; i < 25; ++i) {
      if (i / 5 != i % 5) numbers.push_back(covariance(i / 5, i % 5));
    }
    out.print(FMT_COMPILE("{}"), row.track + 1);
    out.finish_row(numbers);
  }
}

}  // namespace

void write_acts_tracks(const Path& prefix, const simulation::Event& event, const tracking::Result& result,
                       const simulation::Truth* truth) {
  const std::vector<Row> rows = rows_of(event, result, truth);
  OutputFile summaries(prefix.string() + "-tracks_lorentz.csv");
  OutputFile parameters(prefix.string() + "-track_parameters_lorentz.csv");
  print_summaries(summaries, event, result, rows, truth != nullptr);
  print_parameters(parameters, result, rows);
  detail::save(summaries, parameters);
}

}  // namespace lorentz::io
