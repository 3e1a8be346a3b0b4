#include "cli/commands.hpp"
#include "cli/device/runtime.hpp"
#include "cli/report.hpp"
#include "cli/version.hpp"

namespace lorentz::cli {

int run(const Setting& setting, const InfoCommand& /*command*/) {
  const int threads = Runtime().threads();
  Report report;
  report.json = {{"version", LORENTZ_VERSION},
                 {"kokkos", Runtime::kokkos_version()},
                 {"backend", Runtime::backend()},
                 {"threads", threads}};
  report.line("Lorentz {} on Kokkos {}: {} with {} threads", LORENTZ_VERSION, Runtime::kokkos_version(),
              Runtime::backend(), threads);
  report.print(setting.json);
  return 0;
}

}  // namespace lorentz::cli
