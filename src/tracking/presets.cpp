#include "lorentz/tracking/options.hpp"

namespace lorentz::tracking {

PipelineOptions full_preset() {
  PipelineOptions options;
  // Short tracks are kept, but may be parts of slower ones, so their hits stay free until the last pass.
  constexpr int whole = 7;
  options.passes = {{.min_pt = 0.3F},
                    {.min_pt = 0.13F, .min_known_hits = whole},
                    {.min_pt = 0.19F, .max_d0 = 3, .skipped_layers = 1, .min_known_hits = whole},
                    {.min_pt = 0.35F, .max_d0 = 20, .max_z0 = 300, .max_pitch = 2, .min_score = 5}};
  options.finding.min_hits = 4;
  options.finding.min_score = 10;
  return options;
}

}  // namespace lorentz::tracking
