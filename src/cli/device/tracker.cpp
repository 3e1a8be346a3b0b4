#include "lorentz/tracking/pipeline.hpp"

#include "cli/device/streams.hpp"
#include "cli/device/tracking.hpp"

namespace lorentz::cli {

struct Tracker::State {
  Streams streams;
  std::size_t submitted = 0, done = 0;

  template <class Item>
  void submit(std::span<const Item> event) {
    streams.submit(submitted, event);
    ++submitted;
  }
};

Tracker::Tracker(const Runtime& /*runtime*/, const tracking::Geometry& geometry,
                 const tracking::PipelineOptions& options, tracking::FieldStorage storage, std::size_t events) {
  constexpr std::size_t enough = 4;  // to keep up with any reading and writing
  state_ = std::make_shared<State>(State{Streams(geometry, options, storage, min(events, enough))});
  // An empty event shows options that are wrong. And a GPU loads each kernel at its first launch, which is no part of
  // an event's time.
  submit(std::span<const tracking::Cell>());
  wait();
}

bool Tracker::full() const { return state_->submitted - state_->done == state_->streams.size(); }
void Tracker::submit(std::span<const tracking::Cell> cells) { state_->submit(cells); }
void Tracker::submit(std::span<const tracking::Measurement> measurements) { state_->submit(measurements); }
tracking::Result Tracker::wait() { return state_->streams.wait(state_->done++); }

}  // namespace lorentz::cli
