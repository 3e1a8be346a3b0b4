#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace lorentz::api::detail {

/// Runs tasks in order, on a thread that starts with the first. A task may wait for its own worker, or destroy it.
class Worker {
 public:
  Worker() = default;
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  void push(std::move_only_function<void()> task);

  /// Until no task is left. Within a task, it returns at once.
  void wait();

 private:
  struct Shared {
    std::mutex mutex;
    std::condition_variable wake, idle;
    std::deque<std::move_only_function<void()>> tasks;
    int unfinished = 0;
    bool closing = false;
  };
  static void serve(const std::shared_ptr<Shared>& shared);

  std::shared_ptr<Shared> shared_ = std::make_shared<Shared>();
  std::thread thread_;
};

}  // namespace lorentz::api::detail
