#pragma once

#include <Kokkos_Core.hpp>

namespace lorentz::cli {

/// Kokkos's warnings are off, since its advice on thread binding would greet every run.
inline Kokkos::ScopeGuard start_kokkos() { return Kokkos::ScopeGuard(Kokkos::InitializationSettings().set_disable_warnings(true)); }

}  // namespace lorentz::cli
