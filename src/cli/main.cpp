#include "lorentz/core/error.hpp"

#include "cli/commands.hpp"
#include "cli/report.hpp"

namespace lorentz::cli {
namespace {

int complain(const Setting& setting, const std::exception& error, int status) {
  fmt::print(stderr, "lorentz: {}\n", error.what());
  Report report;
  report.json["errors"] = {error.what()};
  report.print(setting.json);
  return status;
}

}  // namespace
}  // namespace lorentz::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only if printing the complaint fails
  using namespace lorentz::cli;
  Setting setting;
  try {
    return dispatch(argc, argv, setting);
  } catch (const lorentz::InputError& error) {
    return complain(setting, error, exit_bad_input);
  } catch (const std::exception& error) {
    return complain(setting, error, exit_failure);
  }
}
