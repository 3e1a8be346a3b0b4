#include "lorentz/tracking/pipeline.hpp"

#include "cli/device/tracking.hpp"

namespace lorentz::cli {

Tracker::Tracker(const Runtime& /*runtime*/, const tracking::Geometry& geometry,
                 const tracking::PipelineOptions& options)
    : pipeline_(std::make_shared<tracking::Pipeline>(ExecutionSpace(), tracking::Detector(ExecutionSpace(), geometry),
                                                     options)) {}

tracking::Result Tracker::run(std::span<const tracking::Cell> cells) { return pipeline_->run(ExecutionSpace(), cells); }

tracking::Result Tracker::run(std::span<const tracking::Measurement> measurements) {
  return pipeline_->run(ExecutionSpace(), measurements);
}

}  // namespace lorentz::cli
