#pragma once

// The TrackML challenge's CSV files, plain or gzipped. Readers throw an InputError that names file, line and cause.
// Writers throw std::runtime_error, and never leave a part of a file under its final name.

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "lorentz/io/detector.hpp"
#include "lorentz/simulation/event.hpp"
#include "lorentz/tracking/module.hpp"
#include "lorentz/tracking/track.hpp"

namespace lorentz::io {

/// PREFIX-STEM.csv or, failing that, its .gz; empty if there is neither.
Path event_file(const Path& prefix, std::string_view stem);

/// The prefixes of the events that a path names: a prefix, one of an event's files, or a folder of events.
std::vector<Path> find_events(const Path& path);

/// Reads PREFIX-hits.csv alone: an event with no cells.
simulation::Event read_hits(const Path& prefix, const tracking::Layout& layout);

/// Reads PREFIX-cells.csv, and PREFIX-hits.csv for the module of each cell. Hits need no positions.
simulation::Event read_cells(const Path& prefix, const tracking::Layout& layout);

/// The event's own measurements, or else its hits with errors of pitch / sqrt(12). Sources are the hits' indices.
std::vector<tracking::Measurement> measurements_of(const simulation::Event& event, const DetectorFile& detector);

/// Reads the ids in PREFIX-truth.csv, and PREFIX-particles.csv, if both are there.
std::optional<simulation::Truth> read_truth(const Path& prefix, const simulation::Event& event);

/// Writes the hits, cells, truth and particles files.
void write_event(const Path& prefix, const tracking::Layout& layout, const simulation::Event& event,
                 const simulation::Truth& truth);

/// Writes PREFIX-submission.csv and PREFIX-tracks.csv. A track's id is its index plus one; one whose fit failed has its
/// hits in the first file and no row in the second.
void write_tracks(const Path& prefix, const simulation::Event& event, std::span<const int> track_of_hit,
                  std::span<const tracking::Track> tracks, bool full_covariance = false);

}  // namespace lorentz::io
