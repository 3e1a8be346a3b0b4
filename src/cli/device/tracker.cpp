#include "lorentz/tracking/pipeline.hpp"

#include "cli/device/tracking.hpp"

namespace lorentz::cli {

Tracker::Tracker(const Runtime& /*runtime*/, const tracking::Geometry& geometry,
                 const tracking::PipelineOptions& options, tracking::FieldStorage storage)
    : pipeline_(std::make_shared<tracking::Pipeline>(ExecutionSpace(), tracking::Detector(ExecutionSpace(), geometry, storage),
                                                     options)) {
  // A GPU loads each kernel at its first launch, which is no part of an event's time.
  if (!runs_on_host) run(std::span<const tracking::Cell>());
}

tracking::Result Tracker::run(std::span<const tracking::Cell> cells) { return pipeline_->run(ExecutionSpace(), cells); }

tracking::Result Tracker::run(std::span<const tracking::Measurement> measurements) {
  return pipeline_->run(ExecutionSpace(), measurements);
}

}  // namespace lorentz::cli
