#include "cli/device/runtime.hpp"

#include <cstdlib>

#include "lorentz/core/list.hpp"

namespace lorentz::cli {

Runtime::Runtime() {
  // CUDA has 8 hardware queues by default, and streams that share one wait for each other.
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", 0);
  // Kokkos's advice on thread binding would greet every run.
  Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
}

Runtime::~Runtime() { Kokkos::finalize(); }

std::string Runtime::kokkos_version() {
  return std::to_string(KOKKOS_VERSION_MAJOR) + '.' + std::to_string(KOKKOS_VERSION_MINOR) + '.' +
         std::to_string(KOKKOS_VERSION_PATCH);
}

std::string Runtime::backend() { return ExecutionSpace::name(); }

int Runtime::threads() const { return ExecutionSpace().concurrency(); }

}  // namespace lorentz::cli
