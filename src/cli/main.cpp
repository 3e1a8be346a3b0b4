#include <functional>
#include <memory>

#include <CLI/CLI.hpp>

#include "lorentz/core/error.hpp"

#include "cli/commands.hpp"
#include "cli/report.hpp"
#include "cli/version.hpp"

namespace lorentz::cli {
namespace {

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

void add_electrostatics(CLI::App& command, Electrostatics& options) {
  command.add_option("file", options.file, "Extended XYZ or PQR, plain or gzipped")->required();
  command.add_option("--coulomb-constant", options.coulomb_constant, "The default is for Å, e and eV")
      ->capture_default_str();
  command.add_option("--precision", options.precision)
      ->check(CLI::IsMember({"single", "double"}))
      ->capture_default_str();
  command.add_option("--replicate", options.replicate, "Copies of the cell along each edge")
      ->expected(3)
      ->check(CLI::Range(1, 1 << 20));
}

/// Makes a command's options, and sets `action` to run it if it is the one chosen.
class Commands {
 public:
  Commands(Setting& setting, std::function<int()>& action) : setting_(setting), action_(action) {}

  template <class Options>
  std::pair<CLI::App&, Options&> add(CLI::App& parent, const std::string& name, const std::string& purpose,
                                     const std::string& example) {
    CLI::App& command = *parent.add_subcommand(name, purpose);
    command.footer("Example:\n  " + example);
    command.add_flag("--json", setting_.json, "Print one JSON object");
    const auto options = std::make_shared<Options>();
    command.callback([this, options] { action_ = [this, options] { return run(setting_, *options); }; });
    return {command, *options};
  }

 private:
  Setting& setting_;
  std::function<int()>& action_;
};

void add_tracking_commands(Commands& commands, CLI::App& app, CLI::App& benchmarks, Setting& setting) {
  auto [command, track] =
      commands.add<TrackCommand>(app, "track", "Reconstruct events",
                                 "lorentz track events --detector events/detectors.csv --field trackml --out tracks");
  add_experiment(command, setting, add_reconstruction(command, track.reconstruction)->required());
  command.add_option("--out", track.out, "The folder for EVENT-submission.csv and EVENT-tracks.csv")->required();
  command.add_option("--preset", "The set of options")->check(CLI::IsMember({"default"}));
  command.add_option("--seeder", "The seeding algorithm")->check(CLI::IsMember({"triplet"}));
  command.add_option("--finder", "The track-finding algorithm")->check(CLI::IsMember({"ckf"}));
  command.add_flag("--covariance", track.covariance, "Write the ten off-diagonal covariances too");

  auto [maker, simulate] = commands.add<SimulateCommand>(app, "simulate", "Make events with cells and truth",
                                                         "lorentz simulate --events 3 --pileup 200 --out events");
  add_experiment(maker, setting, nullptr);
  add_simulation(maker, simulate.options);
  maker.add_option("--events", simulate.events, "How many")->check(CLI::Range(1, 1000000))->capture_default_str();
  maker.add_option("--out", simulate.out, "The folder for the events and detectors.csv")->required();

  auto [timer, bench] = commands.add<BenchCommand>(
      benchmarks, "track", "Time the chain, from host memory to host memory, on the events named or on simulated ones",
      "lorentz bench track --pileup 200");
  add_experiment(timer, setting, add_reconstruction(timer, bench.reconstruction));
  add_simulation(timer, bench.simulation);
  timer.add_option("--simulated", bench.simulated, "How many events to simulate")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  timer.add_option("--streams", bench.streams, "Events in flight on a GPU")
      ->check(CLI::Range(1, 64))
      ->capture_default_str();
  timer.add_option("--seconds", bench.seconds, "How long to measure")
      ->check(CLI::Range(0.0, 3600.0))
      ->capture_default_str();
}

void add_ewald_commands(Commands& commands, CLI::App& app, CLI::App& benchmarks) {
  auto [command, ewald] =
      commands.add<EwaldCommand>(app, "ewald", "Compute the Coulomb energy, forces and potentials of a periodic system",
                                 "lorentz ewald water.xyz --exclusions mol --out forces.xyz");
  add_electrostatics(command, ewald.electrostatics);
  command.add_option("--tolerance", ewald.electrostatics.tolerance,
                     "The relative RMS force error; 1e-5 by default, 1e-4 in single precision");
  command.add_option("--cutoff", ewald.electrostatics.cutoff, "Of the real-space sum; by default it suits the density");
  command.add_option("--dielectric", ewald.dielectric, "The relative permittivity")->capture_default_str();
  command.add_option("--exclusions", ewald.exclusions,
                     "mol: the pairs within each molecule; or a file of pairs, counted from 0");
  command.add_option("--out", ewald.out, "An extended XYZ file for the forces and potentials");

  auto [timer, bench] = commands.add<EwaldBenchCommand>(
      benchmarks, "ewald", "Time the reciprocal part with erfc splitting, on atoms that move as in MD",
      "lorentz bench ewald water.xyz --replicate 2 2 2");
  add_electrostatics(timer, bench.electrostatics);
  timer.add_option("--cutoff", bench.electrostatics.cutoff, "Of the real-space sum; 10 by default");
  timer.add_option("--rms-error", bench.rms_error, "Find the quickest mesh with this measured force error")
      ->check(CLI::PositiveNumber)
      ->capture_default_str()
      ->excludes(timer.add_option("--tolerance", bench.electrostatics.tolerance,
                                  "Use the mesh that a plan chooses for this tolerance"));
  timer.add_flag("--shuffle", bench.shuffle, "Put the atoms in random order");
  timer.add_option("--steps", bench.steps, "To time")->check(CLI::Range(1, 1000000))->capture_default_str();
}

int dispatch(int argc, char** argv, Setting& setting) {
  CLI::App app("Lorentz reconstructs the tracks of charged particles, and computes particle-mesh Ewald electrostatics.",
               "lorentz");
  app.set_version_flag("--version", LORENTZ_VERSION);
  app.require_subcommand(1);
  std::function<int()> action;
  Commands commands(setting, action);
  CLI::App& benchmarks = *app.add_subcommand("bench", "Time a job")->require_subcommand(1);
  add_tracking_commands(commands, app, benchmarks, setting);
  add_ewald_commands(commands, app, benchmarks);
  commands.add<InfoCommand>(app, "info", "Print the version and the back end", "lorentz info");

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
