#pragma once

// The sources in this folder are the program's only ones that see Kokkos, and so the only ones that nvcc compiles.

#include <string>

namespace lorentz::cli {

/// Kokkos runs while this lives.
class Runtime {
 public:
  Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  static std::string kokkos_version();
  static std::string backend();
  [[nodiscard]] int threads() const;
};

}  // namespace lorentz::cli
