#include <functional>

#include <CLI/CLI.hpp>

#include "lorentz/core/error.hpp"

#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "cli/version.hpp"

namespace lorentz::cli {
namespace {

CLI::App* add_command(CLI::App& parent, const std::string& name, const std::string& purpose, const std::string& example,
                      Setting& setting) {
  CLI::App* command = parent.add_subcommand(name, purpose);
  command->footer("Example:\n  " + example);
  command->add_flag("--json", setting.json, "Print one JSON object");
  return command;
}

/// Real events have no default detector or field: a wrong one would give wrong tracks.
void add_experiment(CLI::App& command, Setting& setting, CLI::Option* events) {
  for (CLI::Option* option : {command.add_option("--detector", setting.detector, "A TrackML detectors.csv, or builtin"),
                              command.add_option("--field", setting.field,
                                                 "Tesla along z, trackml, or solenoid:TESLA,RADIUS,LENGTH[,X,Y,Z]")}) {
    events != nullptr ? events->needs(option) : option->capture_default_str();
  }
}

CLI::Option* add_reconstruction(CLI::App& command, Reconstruction& reconstruction) {
  command.add_option("--from", reconstruction.from, "Where the chain starts")
      ->check(CLI::IsMember({"cells", "hits"}))
      ->capture_default_str();
  command.add_option("--min-pt", reconstruction.min_pt, "The lowest pT to seed, in GeV")->check(CLI::Range(0.1, 100.0));
  return command.add_option("events", reconstruction.events, "Event prefixes, such as data/event000021000, or folders");
}

void add_simulation(CLI::App& command, simulation::SimulationOptions& options) {
  const auto add = [&](const char* name, auto& value, const char* purpose) {
    command.add_option(name, value, purpose)->capture_default_str();
  };
  add("--pileup", options.pileup, "Collisions in an event");
  add("--particles", options.particles_per_vertex, "Mean charged particles in a collision");
  add("--pt", options.fixed_pt, "Pions of this pT in GeV; 0 for a minimum-bias spectrum");
  add("--max-eta", options.max_eta, "The particles' largest |eta|");
  add("--noise", options.noise_fraction, "The share of hits that are noise");
  add("--dead", options.dead_fraction, "The share of modules that are dead");
  add("--seed", options.seed, "Of the random numbers");
}

int dispatch(int argc, char** argv, Setting& setting) {
  CLI::App app("Lorentz reconstructs the tracks of charged particles from detector cells.", "lorentz");
  app.set_version_flag("--version", LORENTZ_VERSION);
  app.require_subcommand(1);
  std::function<int()> action;

  TrackCommand track;
  CLI::App* command =
      add_command(app, "track", "Reconstruct events",
                  "lorentz track events --detector events/detectors.csv --field trackml --out tracks", setting);
  add_experiment(*command, setting, add_reconstruction(*command, track.reconstruction)->required());
  command->add_option("--out", track.out, "The folder for EVENT-submission.csv and EVENT-tracks.csv")->required();
  command->add_option("--preset", "The set of options")->check(CLI::IsMember({"default"}));
  command->add_option("--seeder", "The seeding algorithm")->check(CLI::IsMember({"triplet"}));
  command->add_option("--finder", "The track-finding algorithm")->check(CLI::IsMember({"ckf"}));
  command->add_flag("--covariance", track.covariance, "Write the ten off-diagonal covariances too");
  command->callback([&] { action = [&] { return run(setting, track); }; });

  SimulateCommand simulate;
  command = add_command(app, "simulate", "Make events with cells and truth",
                        "lorentz simulate --events 3 --pileup 200 --out events", setting);
  add_experiment(*command, setting, nullptr);
  add_simulation(*command, simulate.options);
  command->add_option("--events", simulate.events, "How many")->check(CLI::Range(1, 1000000))->capture_default_str();
  command->add_option("--out", simulate.out, "The folder for the events and detectors.csv")->required();
  command->callback([&] { action = [&] { return run(setting, simulate); }; });

  BenchCommand bench;
  command = add_command(*app.add_subcommand("bench", "Time a job")->require_subcommand(1), "track",
                        "Time the chain, from host memory to host memory, on the events named or on simulated ones",
                        "lorentz bench track --pileup 200", setting);
  add_experiment(*command, setting, add_reconstruction(*command, bench.reconstruction));
  add_simulation(*command, bench.simulation);
  command->add_option("--simulated", bench.simulated, "How many events to simulate")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  command->add_option("--streams", bench.streams, "Events in flight on a GPU")
      ->check(CLI::Range(1, 64))
      ->capture_default_str();
  command->add_option("--seconds", bench.seconds, "How long to measure")
      ->check(CLI::Range(0.0, 3600.0))
      ->capture_default_str();
  command->callback([&] { action = [&] { return run(setting, bench); }; });

  command = add_command(app, "info", "Print the version and the back end", "lorentz info", setting);
  command->callback([&] { action = [&] { return info(setting); }; });

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + " (see --help)");
  }
  return action();
}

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
