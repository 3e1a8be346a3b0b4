#pragma once

#include <memory>

#include "lorentz/tracking/event.hpp"
#include "lorentz/tracking/geometry.hpp"
#include "lorentz/tracking/options.hpp"
#include "lorentz/tracking/result.hpp"

#include "cli/device/runtime.hpp"

namespace lorentz::tracking {
class Pipeline;
}

namespace lorentz::cli {

/// A pipeline on the default instance.
class Tracker {
 public:
  Tracker(const Runtime& runtime, const tracking::Geometry& geometry, const tracking::PipelineOptions& options, tracking::FieldStorage storage);

  tracking::Result run(std::span<const tracking::Cell> cells);
  tracking::Result run(std::span<const tracking::Measurement> measurements);

 private:
  std::shared_ptr<tracking::Pipeline> pipeline_;
};

struct TrackingBenchmark {
  std::vector<std::vector<tracking::Cell>> cells;  ///< one of these two holds the events
  std::vector<std::vector<tracking::Measurement>> measurements;
  tracking::PipelineOptions options;
  tracking::FieldStorage storage;
  int streams = 1;
  double seconds = 0;
};

/// Means over the events.
struct TrackingTimes {
  double alone = 0, in_flight = 0;  ///< seconds
  tracking::StageSeconds stages{};
  std::size_t bytes = 0, items = 0, tracks = 0, streams = 0;
};

TrackingTimes time_tracking(const Runtime& runtime, const tracking::Geometry& geometry,
                            const TrackingBenchmark& benchmark);

}  // namespace lorentz::cli
