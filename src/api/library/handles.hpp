#pragma once

#include <optional>
#include <utility>

#include "api/backend.hpp"
#include "api/failure.hpp"
#include "api/library/edge.hpp"
#include "api/library/worker.hpp"

namespace lorentz::api::detail {

inline Backend& running(Backend& backend) {
  if (!backend.running()) throw Failure(LORENTZ_FAILURE, "Kokkos has been finalized");
  return backend;
}

/// Shares an object of a back end. One that outlives Kokkos, as a static one does, is left to the system.
template <class T>
std::shared_ptr<T> share(const Backend& backend, std::unique_ptr<T> object) {
  return {object.release(), [&backend](T* held) { backend.while_running([held] { delete held; }); }};
}

/// A back end's queue, with the order of the calls on it.
class Lane {
 public:
  Lane(Backend& backend, const lorentz_queue_options& options)
      : backend_(backend), queue_(share(backend, running(backend).make_queue(options))) {}

  [[nodiscard]] Backend& backend() const { return backend_; }
  [[nodiscard]] BackendQueue& queue() const { return *queue_; }

  /// Calls work(Waiting) on this thread, after all earlier calls.
  template <class Work>
  void run(const Work& work) {
    worker_.wait();
    run_alone(work, Waiting::spin);
  }

  /// The same on the worker's thread. `work` must hold a reference to the lane.
  template <class Work>
  void start(Work work, lorentz_callback done, void* user) {
    worker_.push([this, work = std::move(work), done, user] {
      const lorentz_status status = guarded([&] { run_alone(work, Waiting::sleep); });
      const std::string error = status == LORENTZ_OK ? "" : lorentz_last_error();
      if (done != nullptr) return done(status, error.c_str(), user);
      const std::lock_guard lock(busy_);
      if (status != LORENTZ_OK && !unreported_) unreported_.emplace(status, error);
    });
  }

  void finish() { worker_.wait(); }

  void finish_and_report() {
    run([&](Waiting) {
      if (const auto failure = std::exchange(unreported_, {})) throw Failure(*failure);
    });
  }

 private:
  template <class Work>
  void run_alone(const Work& work, Waiting waiting) {
    const std::lock_guard lock(busy_);
    running(backend_);
    work(waiting);
  }

  Backend& backend_;
  std::shared_ptr<BackendQueue> queue_;
  std::mutex busy_;
  std::optional<Failure> unreported_;
  Worker worker_;
};

/// A tracker or a plan. Copies keep it and its queue alive.
template <class T>
struct OnLane {
  std::shared_ptr<Lane> lane;
  std::shared_ptr<T> object{};

  /// make(BackendQueue&) gives the object.
  template <class Make>
  OnLane(std::shared_ptr<Lane> owner, const Make& make) : lane(std::move(owner)) {
    lane->run([&](Waiting) { object = share(lane->backend(), make(lane->queue())); });
  }
};

template <class Handle>
void finish_and_destroy(Handle* handle) {
  if (handle != nullptr) handle->lane->finish();
  delete handle;
}

/// Runs the job that prepare() returns, on the handle's queue.
template <class Handle, class Prepare>
lorentz_status run_job(Handle* handle, const Prepare& prepare) noexcept {
  return guarded([&] { given(handle, "the handle").lane->run(prepare()); });
}

template <class Handle, class Prepare>
lorentz_status start_job(Handle* handle, const Prepare& prepare, lorentz_callback done, void* user) noexcept {
  return guarded([&] { given(handle, "the handle").lane->start(prepare(), done, user); });
}

}  // namespace lorentz::api::detail

// NOLINTBEGIN(readability-identifier-naming): C names them
struct lorentz_context {
  lorentz::api::detail::Backend& backend;
  lorentz_backend kind;
  std::string name, reason;
};

struct lorentz_queue {
  std::shared_ptr<lorentz::api::detail::Lane> lane;
};

struct lorentz_detector {
  const lorentz::api::detail::Backend& backend;
  std::shared_ptr<lorentz::api::detail::BackendDetector> object;
};

struct lorentz_tracker : lorentz::api::detail::OnLane<lorentz::api::detail::BackendTracker> {
  using OnLane::OnLane;
};

struct lorentz_ewald : lorentz::api::detail::OnLane<lorentz::api::detail::BackendEwald> {
  using OnLane::OnLane;
};
// NOLINTEND(readability-identifier-naming)
