#pragma once

// What the library asks of a plug-in. Each call returns when its work is done, or throws. The two are of one version.

#include <cstdint>
#include <functional>
#include <memory>
#include <span>

#include "lorentz/lorentz.h"

namespace lorentz::api::detail {

struct Interface {
  Interface() = default;
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  virtual ~Interface() = default;
};

/// How a thread waits for a GPU: spinning is a little sooner, and sleeping frees its core.
enum class Waiting : std::uint8_t { spin, sleep };

struct BackendDetector : Interface {
  [[nodiscard]] virtual std::span<const lorentz_module> modules() const = 0;
};

struct BackendTracker : Interface {
  virtual lorentz_tracks run(const lorentz_event& event, Waiting waiting) = 0;
};

struct BackendEwald : Interface {
  virtual void set_cell(const lorentz_unit_cell& cell) = 0;
  virtual void set_exclusions(const std::int32_t* pairs, std::size_t count) = 0;
  virtual void run(const lorentz_atoms& atoms, lorentz_energies* energies, Waiting waiting) = 0;
  [[nodiscard]] virtual lorentz_mesh mesh() const = 0;
};

/// It outlives its trackers and plans, and with them serves one thread at a time.
struct BackendQueue : Interface {
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void linear_transform(lorentz_precision precision, std::size_t count, double a, const void* x, double b,
                                void* y, Waiting waiting) = 0;
  virtual std::unique_ptr<BackendTracker> make_tracker(const BackendDetector& detector,
                                                       const lorentz_tracker_options& options) = 0;
  virtual void track_files(const lorentz_ranks* ranks, const BackendDetector& detector, const lorentz_job& job,
                           lorentz_job_summary& summary) = 0;
  virtual std::unique_ptr<BackendEwald> make_ewald(const lorentz_ranks* ranks, const lorentz_unit_cell& cell,
                                                   const lorentz_ewald_options& options) = 0;
};

/// One for each plug-in. Since Kokkos cannot start twice, it stays until the process ends.
struct Backend : Interface {
  /// False once Kokkos has been finalized. Nothing may then be called or destroyed.
  [[nodiscard]] virtual bool running() const = 0;

  /// Calls `release` unless Kokkos is ending, and keeps it from ending meanwhile.
  virtual void while_running(const std::function<void()>& release) const = 0;

  /// Fills in the threads, the SIMD width and whether there is MPI.
  virtual void describe(lorentz_context_info& info) const = 0;

  virtual void* allocate(lorentz_memory kind, std::size_t bytes) = 0;
  virtual void free(lorentz_memory kind, void* memory) = 0;
  virtual std::unique_ptr<BackendQueue> make_queue(const lorentz_queue_options& options) = 0;
  virtual std::unique_ptr<BackendDetector> make_detector(const lorentz_layout& layout, const lorentz_field& field) = 0;
};

/// A plug-in's one symbol, lorentz_plugin.
struct PluginEntry {
  const char* version;
  Backend& (*start)(int device);
};

}  // namespace lorentz::api::detail
