#pragma once

#include <set>
#include <string>

#include "lorentz/core/list.hpp"

#include "support/common.hpp"

namespace lorentz::test {

/// Streams of their own on a GPU; the default instance on a CPU.
inline std::vector<ExecutionSpace> instances(int count) {
  if (runs_on_host) return std::vector<ExecutionSpace>(count);
  return Kokkos::Experimental::partition_space(ExecutionSpace(), std::vector<int>(count, 1));
}

/// Records what Kokkos does while it lives.
class KokkosSpy {
 public:
  explicit KokkosSpy(const ExecutionSpace& space) : instance_(Kokkos::Tools::Experimental::device_id(space)) {
    namespace tools = Kokkos::Tools::Experimental;
    log() = {};
    const auto kernel = [](const char* name, std::uint32_t device, std::uint64_t*) {
      log().kernels.emplace(name, device);
    };
    tools::set_begin_parallel_for_callback(kernel);
    tools::set_begin_parallel_scan_callback(kernel);
    tools::set_begin_parallel_reduce_callback(kernel);
    tools::set_begin_fence_callback(
        [](const char* name, std::uint32_t device, std::uint64_t*) { log().fences.emplace(name, device); });
    tools::set_allocate_data_callback(
        [](Kokkos_Profiling_SpaceHandle, const char* name, const void*, std::uint64_t bytes) {
          if (bytes > 0) log().allocations.emplace(name);  // Kokkos asks for 0 bytes at each launch of CUDA teams
        });
  }
  KokkosSpy(const KokkosSpy&) = delete;
  KokkosSpy& operator=(const KokkosSpy&) = delete;
  ~KokkosSpy() { Kokkos::Tools::Experimental::set_callbacks({}); }

  /// No allocation, and every kernel and fence on the instance. Kernels are Kokkos's own or have this prefix.
  void expect_quiet(const std::string& prefix) const {
    EXPECT_THAT(log().allocations, testing::IsEmpty());
    EXPECT_GE(log().kernels.size(), 2);
    for (const auto& [name, device] : log().kernels) {
      EXPECT_EQ(device, instance_) << name;
      EXPECT_TRUE(name.starts_with(prefix) || name.starts_with("Kokkos::")) << name;
    }
    // Kokkos adds fences of its own round each kernel while a tool is listening.
    for (const auto& [name, device] : log().fences)
      EXPECT_TRUE(device == instance_ || name.starts_with("Kokkos::Tools::")) << name;
  }

 private:
  struct Log {
    std::set<std::pair<std::string, std::uint32_t>> kernels, fences;
    std::set<std::string> allocations;
  };
  static Log& log() {
    static Log shared;
    return shared;
  }

  std::uint32_t instance_;
};

}  // namespace lorentz::test
