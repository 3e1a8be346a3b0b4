#pragma once

// Events in the CSV files of ACTS and traccc, plain or gzipped. An Event's hits are their measurements.

#include <optional>
#include <span>

#include "lorentz/io/detector.hpp"
#include "lorentz/simulation/event.hpp"
#include "lorentz/tracking/result.hpp"

namespace lorentz::io {

/// Whether a prefix names files of this kind rather than TrackML's.
bool is_acts_event(const Path& prefix);

/// Reads PREFIX-cells.csv. If there is a PREFIX-measurements.csv, each of those must have cells.
simulation::Event read_acts_cells(const Path& prefix, const DetectorFile& detector);

/// Reads PREFIX-measurements.csv or, if there is none, the true positions in PREFIX-hits.csv, numbered from 0.
simulation::Event read_acts_measurements(const Path& prefix, const DetectorFile& detector);

/// Reads the hits, the map from measurements to them and the particles, if all are there. Particle ids of five columns
/// are packed into ACTS's 64-bit barcode.
std::optional<simulation::Truth> read_acts_truth(const Path& prefix, const simulation::Event& event);

/// Writes PREFIX-tracks_lorentz.csv and PREFIX-track_parameters_lorentz.csv, with a row for each track that was fitted.
/// Ids are those of `write_tracks`. `truth` may be null.
void write_acts_tracks(const Path& prefix, const simulation::Event& event, const tracking::Result& result,
                       const simulation::Truth* truth);

}  // namespace lorentz::io
