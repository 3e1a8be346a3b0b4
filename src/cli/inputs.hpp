#pragma once

// From the words on the command line to the library's objects.

#include <string>
#include <vector>

#include "lorentz/io/trackml.hpp"
#include "lorentz/tracking/geometry.hpp"
#include "lorentz/tracking/options.hpp"

#include "cli/commands.hpp"

namespace lorentz::cli {

/// A number of tesla, `trackml`, or `solenoid:TESLA,RADIUS,LENGTH[,X,Y,Z]`.
tracking::Field parse_field(const std::string& text);

struct Experiment {
  io::DetectorFile file;
  tracking::Geometry geometry;
};

Experiment load_experiment(const Setting& setting);

/// The prefixes of all the events named, each once.
std::vector<io::Path> list_events(const Reconstruction& reconstruction);

simulation::Event read_event(const Reconstruction& reconstruction, const io::Path& prefix,
                             const tracking::Layout& layout);

tracking::PipelineOptions pipeline_options(const Reconstruction& reconstruction);

}  // namespace lorentz::cli
