#pragma once

#include <deque>
#include <future>
#include <thread>

#include <unistd.h>

#include "lorentz/core/math.hpp"

namespace lorentz::cli {

/// Tasks that run on threads of their own, and whose results are taken in the order of their starts.
template <class Outcome>
class Background {
 public:
  [[nodiscard]] bool empty() const { return tasks_.empty(); }
  [[nodiscard]] bool full() const { return tasks_.size() >= limit_; }
  [[nodiscard]] bool ready() const {
    return tasks_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  template <class Task>
  void start(Task task) {
    tasks_.push_back(std::async(std::launch::async, [own = std::move(task)]() mutable {
      // On Linux this holds for the one thread. It then yields to those of a CPU's kernels, which wait for each other.
      [[maybe_unused]] const int niceness = nice(10);
      return own();
    }));
  }

  Outcome take() {
    std::future<Outcome> first = std::move(tasks_.front());
    tasks_.pop_front();
    return first.get();
  }

 private:
  std::size_t limit_ = clamp(std::thread::hardware_concurrency(), 2U, 16U);
  std::deque<std::future<Outcome>> tasks_;
};

}  // namespace lorentz::cli
