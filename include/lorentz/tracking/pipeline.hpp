#pragma once

#include <memory>
#include <span>

#include "lorentz/core/list.hpp"
#include "lorentz/tracking/detector.hpp"
#include "lorentz/tracking/event.hpp"
#include "lorentz/tracking/options.hpp"
#include "lorentz/tracking/result.hpp"

namespace lorentz::tracking {

/// The whole chain, for one event at a time. For many in flight, use one pipeline and one instance for each.
/// Once it has seen an event of the usual size it allocates no more Views.
class Pipeline {
 public:
  Pipeline(const ExecutionSpace& space, Detector detector, PipelineOptions options = {});
  Pipeline(Pipeline&& other) noexcept;
  Pipeline& operator=(Pipeline&& other) noexcept;
  ~Pipeline();

  /// Enqueues an event from host memory (PinnedSpace is the fastest). The input must stay as it is until `wait`.
  void submit(const ExecutionSpace& space, std::span<const Cell> cells);
  void submit(const ExecutionSpace& space, std::span<const Measurement> measurements);

  /// Enqueues an event that is already on the device.
  void submit(const ExecutionSpace& space, const Span<const Cell>& cells);
  void submit(const ExecutionSpace& space, const Span<const Measurement>& measurements);

  /// Enqueues the finding of tracks from your own seeds, or only the fit of your own lists of hits, which gives a track
  /// for each. Both name measurements by their places in `measurements`, in any order.
  void submit(const ExecutionSpace& space, std::span<const Measurement> measurements, std::span<const Seed> seeds);
  void submit(const ExecutionSpace& space, std::span<const Measurement> measurements,
              std::span<const Candidate> candidates);

  /// Waits for the submitted event, on the same instance. If a buffer was too small, it grows it and repeats the work.
  Result wait(const ExecutionSpace& space);

  template <class... Input>
  Result run(const ExecutionSpace& space, const Input&... input) {
    submit(space, input...);
    return wait(space);
  }

  /// Adds each stage's time to `seconds` from now on, at the price of a wait after each. Null stops that.
  void time_stages(StageSeconds* seconds);

  /// Device memory held, beside the detector's.
  [[nodiscard]] std::size_t bytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lorentz::tracking
