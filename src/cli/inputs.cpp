#include "cli/inputs.hpp"

#include <algorithm>
#include <charconv>
#include <set>
#include <sstream>

#include "lorentz/core/error.hpp"
#include "lorentz/simulation/builtin.hpp"

namespace lorentz::cli {

tracking::Field parse_field(const std::string& text) {
  if (text == "trackml") return simulation::trackml_field();
  constexpr std::string_view solenoid = "solenoid:";
  const bool is_solenoid = text.starts_with(solenoid);
  std::vector<double> numbers;
  std::istringstream words(text.substr(is_solenoid ? solenoid.size() : 0));
  bool good = true;
  for (std::string word; std::getline(words, word, ',');) {
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), numbers.emplace_back());
    good = good && error == std::errc() && end == word.data() + word.size();
  }
  if (good && !is_solenoid && numbers.size() == 1) return tracking::Field::constant(numbers[0]);
  if (good && is_solenoid && (numbers.size() == 3 || numbers.size() == 6)) {
    numbers.resize(6);
    return tracking::Field::solenoid(numbers[0], numbers[1], numbers[2], {numbers[3], numbers[4], numbers[5]});
  }
  throw InputError("--field '" + text + "' is not a number of tesla, trackml or solenoid:TESLA,RADIUS,LENGTH[,X,Y,Z]");
}

Experiment load_experiment(const Setting& setting) {
  const tracking::Field field = parse_field(setting.field);
  const io::DetectorFile file = setting.detector == "builtin" ? io::DetectorFile{simulation::builtin_detector(), {}}
                                                              : io::read_detector(setting.detector);
  try {
    return {file, tracking::Geometry(file.layout, field)};
  } catch (const InputError& error) {
    throw InputError(setting.detector + ": " + error.what());
  }
}

std::vector<io::Path> list_events(const Reconstruction& reconstruction) {
  std::vector<io::Path> prefixes;
  std::set<io::Path> seen;
  for (const std::string& path : reconstruction.events) {
    for (const io::Path& prefix : io::find_events(path)) {
      if (seen.insert(std::filesystem::weakly_canonical(prefix)).second) prefixes.push_back(prefix);
    }
  }
  return prefixes;
}

simulation::Event read_event(const Reconstruction& reconstruction, const io::Path& prefix,
                             const tracking::Layout& layout) {
  if (reconstruction.from == "hits") return io::read_hits(prefix, layout);
  if (io::event_file(prefix, "cells").empty() && !io::event_file(prefix, "hits").empty()) {
    throw InputError(prefix.string() +
                     "-cells.csv: no such file, with or without .gz; use --from hits for an event with no cells");
  }
  return io::read_cells(prefix, layout);
}

tracking::PipelineOptions pipeline_options(const Reconstruction& reconstruction) {
  tracking::PipelineOptions options;
  if (reconstruction.min_pt) {
    const float scale = *reconstruction.min_pt / options.passes.front().min_pt;
    for (tracking::SeedOptions& pass : options.passes) pass.min_pt *= scale;
  }
  return options;
}

}  // namespace lorentz::cli
