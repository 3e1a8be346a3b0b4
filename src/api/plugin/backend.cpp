#include <atomic>
#include <thread>

#include "lorentz/core/linear_transform.hpp"

#include "api/plugin/detector.hpp"
#include "api/plugin/parts.hpp"
#include "api/plugin/staging.hpp"
#include "core/build_facts.hpp"
#include "version.hpp"

namespace lorentz::api::detail {
namespace {

class KokkosQueue : public BackendQueue {
 public:
  explicit KokkosQueue(const lorentz_queue_options& options) : instance_(options), buffers_(instance_.space()) {}

  void copy(void* to, const void* from, std::size_t bytes) override {
    const ExecutionSpace& space = instance_.space();
    const std::span source = array_of<const std::byte>(from, bytes, "the source");
    const std::span target = array_of<std::byte>(to, bytes, "the target");
    // CUDA tells by the addresses where each one is.
    Kokkos::deep_copy(space, Span<std::byte>(target.data(), bytes), Span<const std::byte>(source.data(), bytes));
    space.fence("lorentz::api::copy");
  }

  void linear_transform(lorentz_precision precision, std::size_t count, double a, const void* x, double b, void* y,
                        Waiting waiting) override {
    in_precision(precision, [&]<class Real>(Real) {
      const ExecutionSpace& space = instance_.space();
      const Output output(space, "lorentz::api::y", array_of<Real>(y, count, "y"), buffers_);
      const auto input = as_input(space, "lorentz::api::x", array_of<const Real>(x, count, "x"), buffers_);
      lorentz::linear_transform(space, static_cast<Real>(a), input, static_cast<Real>(b), output.view());
      output.deliver(space);
      instance_.rest(waiting);
      space.fence("lorentz::api::linear_transform");
    });
  }

  std::unique_ptr<BackendTracker> make_tracker(const BackendDetector& detector,
                                               const lorentz_tracker_options& options) override {
    return new_tracker(instance_, detector, options);
  }

  void track_files(const lorentz_ranks* ranks, const BackendDetector& detector, const lorentz_job& job,
                   lorentz_job_summary& summary) override {
    run_farm(instance_.space(), ranks, detector, job, summary);
  }

  std::unique_ptr<BackendEwald> make_ewald(const lorentz_ranks* ranks, const lorentz_unit_cell& cell,
                                           const lorentz_ewald_options& options) override {
    return new_ewald(instance_, ranks, cell, options);
  }

 private:
  Instance instance_;
  Workspace buffers_;
};

class KokkosBackend : public Backend {
 public:
  /// A queue that its own callback destroyed is freed by its thread, which the application cannot wait for.
  KokkosBackend() {
    Kokkos::push_finalize_hook([this] {
      ending_ = true;
      while (releases_ > 0) std::this_thread::yield();
    });
  }

  [[nodiscard]] bool running() const override { return Kokkos::is_initialized(); }

  void while_running(const std::function<void()>& release) const override {
    ++releases_;
    try {
      if (!ending_) release();
    } catch (...) {
      --releases_;
      throw;
    }
    --releases_;
  }

  void describe(lorentz_context_info& info) const override {
    info.threads = ExecutionSpace().concurrency();
    info.simd_width = lorentz::detail::simd_width();
#ifdef LORENTZ_WITH_MPI
    info.has_mpi = 1;
#else
    info.has_mpi = 0;
#endif
  }

  void* allocate(lorentz_memory kind, std::size_t bytes) override {
    constexpr const char* label = "lorentz::api::allocate";
    require(bytes <= PTRDIFF_MAX, "that is more memory than there are addresses");
    return kind == LORENTZ_MEMORY_DEVICE ? Kokkos::kokkos_malloc<MemorySpace>(label, bytes)
                                         : Kokkos::kokkos_malloc<PinnedSpace>(label, bytes);
  }

  void free(lorentz_memory kind, void* memory) override {
    if (kind == LORENTZ_MEMORY_DEVICE) return Kokkos::kokkos_free<MemorySpace>(memory);
    Kokkos::kokkos_free<PinnedSpace>(memory);
  }

  std::unique_ptr<BackendQueue> make_queue(const lorentz_queue_options& options) override {
    return std::make_unique<KokkosQueue>(options);
  }

  std::unique_ptr<BackendDetector> make_detector(const lorentz_layout& layout, const lorentz_field& field) override {
    return std::make_unique<KokkosDetector>(layout, field);
  }

 private:
  std::atomic<bool> ending_ = false;
  mutable std::atomic<int> releases_ = 0;
};

Backend& start_backend(int device) {
  start_kokkos(device);
  // Never destroyed, since static handles still ask whether it runs.
  static Backend* const backend = new KokkosBackend;
  return *backend;
}

}  // namespace
}  // namespace lorentz::api::detail

// Not const, or Clang would put it on the GPU too.
extern "C" {
lorentz::api::detail::PluginEntry lorentz_plugin = {LORENTZ_VERSION, lorentz::api::detail::start_backend};
}
