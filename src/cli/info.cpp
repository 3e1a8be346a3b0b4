#include "lorentz/core/list.hpp"

#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "cli/start_kokkos.hpp"

namespace lorentz::cli {

int info(const Setting& setting) {
  const auto kokkos = start_kokkos();
  const std::string version = fmt::format("{}.{}.{}", KOKKOS_VERSION_MAJOR, KOKKOS_VERSION_MINOR, KOKKOS_VERSION_PATCH);
  const int threads = ExecutionSpace().concurrency();
  Report report;
  report.json = {{"version", LORENTZ_VERSION}, {"kokkos", version}, {"backend", ExecutionSpace::name()}, {"threads", threads}};
  report.line("Lorentz {} on Kokkos {}: {} with {} threads", LORENTZ_VERSION, version, ExecutionSpace::name(), threads);
  report.print(setting.json);
  return 0;
}

}  // namespace lorentz::cli
