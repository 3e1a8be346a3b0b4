#include "lorentz/tracking/options.hpp"

namespace lorentz::tracking {

PipelineOptions full_preset() {
  PipelineOptions options;
  options.passes = {{}, {.min_pt = 0.13F}, {.min_pt = 0.2F, .max_d0 = 10, .skipped_layers = 1}};
  return options;
}

}  // namespace lorentz::tracking
