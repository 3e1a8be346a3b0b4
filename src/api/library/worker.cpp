#include "api/library/worker.hpp"

namespace lorentz::api::detail {

Worker::~Worker() {
  if (!thread_.joinable()) return;
  {
    const std::lock_guard lock(shared_->mutex);
    shared_->closing = true;
  }
  shared_->wake.notify_one();
  if (thread_.get_id() == std::this_thread::get_id()) {
    thread_.detach();
  } else {
    thread_.join();
  }
}

void Worker::push(std::move_only_function<void()> task) {
  const std::lock_guard lock(shared_->mutex);
  if (!thread_.joinable()) thread_ = std::thread(serve, shared_);
  shared_->tasks.push_back(std::move(task));
  ++shared_->unfinished;
  shared_->wake.notify_one();
}

void Worker::wait() {
  std::unique_lock lock(shared_->mutex);
  if (thread_.get_id() != std::this_thread::get_id())
    shared_->idle.wait(lock, [&] { return shared_->unfinished == 0; });
}

void Worker::serve(const std::shared_ptr<Shared>& shared) {
  std::unique_lock lock(shared->mutex);
  while (true) {
    shared->wake.wait(lock, [&] { return shared->closing || !shared->tasks.empty(); });
    if (shared->tasks.empty()) return;
    std::move_only_function<void()> task = std::move(shared->tasks.front());
    shared->tasks.pop_front();
    lock.unlock();
    task();
    task = nullptr;  // it may hold the last reference to the worker
    lock.lock();
    if (--shared->unfinished == 0) shared->idle.notify_all();
  }
}

}  // namespace lorentz::api::detail
