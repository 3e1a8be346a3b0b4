#include <algorithm>
#include <array>
#include <charconv>

#include "lorentz/io/trackml.hpp"

#include "io/output_file.hpp"

namespace lorentz::io {
namespace {

using detail::OutputFile;

Path file_of(const Path& prefix, std::string_view stem) { return fmt::format("{}-{}.csv", prefix.string(), stem); }

/// The number that an event's name ends with, or 0.
std::uint64_t event_number(const Path& prefix) {
  const std::string name = prefix.filename().string();
  std::uint64_t number = 0;
  std::from_chars(name.data() + (name.find_last_not_of("0123456789") + 1), name.data() + name.size(), number);
  return number;
}

}  // namespace

void write_event(const Path& prefix, const tracking::Layout& layout, const simulation::Event& event,
                 const simulation::Truth& truth) {
  OutputFile hits(file_of(prefix, "hits"));
  OutputFile labels(file_of(prefix, "truth"));
  hits.print(FMT_COMPILE("hit_id,x,y,z,volume_id,layer_id,module_id\n"));
  labels.print(FMT_COMPILE("hit_id,particle_id,tx,ty,tz,tpx,tpy,tpz,weight\n"));
  const auto real_hits = std::ranges::count_if(truth.hits, [](const auto& hit) { return hit.particle != 0; });
  for (std::size_t i = 0; i < event.hits.size(); ++i) {
    const auto& [id, module, position] = event.hits[i];
    const tracking::ModuleName name = layout.names.at(module);
    hits.print(FMT_COMPILE("{},{},{},{},{},{},{}\n"), id, position.x, position.y, position.z, name.volume, name.layer,
               name.module);
    const auto& [particle, x, p] = truth.hits.at(i);
    labels.print(FMT_COMPILE("{},{}"), id, particle);
    labels.finish_row(std::array{x.x, x.y, x.z, p.x, p.y, p.z, particle != 0 ? 1 / static_cast<float>(real_hits) : 0});
  }

  OutputFile cells(file_of(prefix, "cells"));
  cells.print(FMT_COMPILE("hit_id,ch0,ch1,value\n"));
  for (std::size_t i = 0; i < event.cells.size(); ++i) {
    const tracking::Cell& cell = event.cells[i];
    cells.print(FMT_COMPILE("{},{},{},{}\n"), event.hits.at(event.hit_of_cell.at(i)).id, cell.channel0, cell.channel1,
                cell.value);
  }

  OutputFile particles(file_of(prefix, "particles"));
  particles.print(FMT_COMPILE("particle_id,particle_type,vx,vy,vz,px,py,pz,q,nhits\n"));
  for (const auto& [id, type, v, p, charge, count] : truth.particles) {
    particles.print(FMT_COMPILE("{},{},{},{},{},{},{},{},{},{}\n"), id, type, v.x, v.y, v.z, p.x, p.y, p.z, charge,
                    count);
  }
  detail::save(particles, labels, cells, hits);
}

void write_tracks(const Path& prefix, const simulation::Event& event, std::span<const int> track_of_hit,
                  std::span<const tracking::Track> tracks, bool full_covariance) {
  OutputFile submission(file_of(prefix, "submission"));
  submission.print(FMT_COMPILE("event_id,hit_id,track_id\n"));
  const std::uint64_t number = event_number(prefix);
  for (std::size_t i = 0; i < track_of_hit.size(); ++i)
    submission.print(FMT_COMPILE("{},{},{}\n"), number, event.hits.at(i).id, track_of_hit[i] + 1);

  constexpr std::array names = {"d0", "z0", "phi", "theta", "qop"};
  OutputFile fits(file_of(prefix, "tracks"));
  fits.print(FMT_COMPILE("track_id,d0,z0,phi,theta,qop,var_d0,var_z0,var_phi,var_theta,var_qop,chi2,ndf,n_hits"));
  std::vector<std::pair<int, int>> extra;
  for (int i = 0; i < 5 && full_covariance; ++i) {
    for (int j = i + 1; j < 5; ++j) {
      extra.emplace_back(i, j);
      fits.print(FMT_COMPILE(",cov_{}_{}"), names[i], names[j]);
    }
  }
  fits.finish_row({});
  std::vector<float> row;
  for (std::size_t id = 1; id <= tracks.size(); ++id) {
    const tracking::Track& track = tracks[id - 1];
    if (track.status != tracking::FitStatus::ok) continue;
    const auto& [values, covariance] = track.perigee;
    row.assign(std::begin(values), std::end(values));
    for (int i = 0; i < 5; ++i) row.push_back(covariance(i, i));
    row.insert(row.end(),
               {track.chi2, static_cast<float>(track.ndf), static_cast<float>(track.hit_count - track.outlier_count)});
    for (const auto& [i, j] : extra) row.push_back(covariance(i, j));
    fits.print(FMT_COMPILE("{}"), id);
    fits.finish_row(row);
  }
  detail::save(fits, submission);
}

}  // namespace lorentz::io
