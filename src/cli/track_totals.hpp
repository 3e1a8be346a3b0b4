#pragma once

#include <string>
#include <vector>

#include "lorentz/simulation/score.hpp"

#include "cli/report.hpp"

namespace lorentz::cli {

/// What `track` reports, for one event or summed over many.
struct TrackTotals {
  int events = 0, scored_events = 0;
  std::int64_t measurements = 0, tracks = 0, failed_fits = 0;
  double reading = 0, computing = 0, writing = 0;  ///< seconds
  simulation::Score score;
  std::vector<std::string> errors;

  void add(const TrackTotals& other);
  [[nodiscard]] Report report(const std::string& out, double seconds) const;
};

}  // namespace lorentz::cli
