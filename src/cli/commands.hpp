#pragma once

// The program's commands, apart from the parsing of their options. Each returns the exit status.

#include <optional>
#include <string>
#include <vector>

#include "lorentz/simulation/simulator.hpp"

namespace lorentz::cli {

inline constexpr int exit_failure = 1;
inline constexpr int exit_bad_input = 2;

/// What all commands share.
struct Setting {
  std::string detector = "builtin";
  std::string field = "trackml";
  bool json = false;
};

/// What `track` and `bench track` share.
struct Reconstruction {
  std::vector<std::string> events;
  std::string from = "cells";
  std::optional<float> min_pt;
};

struct TrackCommand {
  Reconstruction reconstruction;
  std::string out;
  bool covariance = false;
};

struct SimulateCommand {
  simulation::SimulationOptions options;
  int events = 1;
  std::string out;
};

struct BenchCommand {
  Reconstruction reconstruction;
  simulation::SimulationOptions simulation;
  int simulated = 8;
  int streams = 16;
  double seconds = 2;
};

int run(const Setting& setting, const TrackCommand& command);
int run(const Setting& setting, const SimulateCommand& command);
int run(const Setting& setting, const BenchCommand& command);
int info(const Setting& setting);

}  // namespace lorentz::cli
