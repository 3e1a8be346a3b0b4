#pragma once

#include <vector>

#include "lorentz/tracking/module.hpp"
#include "lorentz/tracking/track.hpp"

namespace lorentz::tracking {

/// The error of a centroid, in pitches, for clusters one, two and more channels wide.
struct ClusterOptions {
  float analog_error[3] = {0.25F, 0.13F, 0.08F};
  float digital_error[3] = {0.26F, 0.21F, 0.21F};  ///< for a cluster whose cells all have one value
  /// Per channel of width, for a cluster that the module's edge cuts or that is too full for one particle.
  float irregular_error = 0.25F;
};

struct StereoOptions {
  float min_pt = 0.9F;  ///< a slower track bends between the two modules, which moves the crossing off their ends
  float max_gap = 12;   ///< between the modules of a pair
};

enum class Seeder : std::uint8_t {
  triplet,  ///< each hit's best triplet that a fourth hit confirms
  gbts,     ///< graph-based: chains of triplets that win their hits
};

enum class Finder : std::uint8_t {
  ckf,          ///< the combinatorial Kalman filter
  progressive,  ///< takes the best hit of each layer, and never branches
};

struct SeedOptions {
  float min_pt = 0.38F;
  float max_d0 = 0.3F;                ///< distance from the beam, beyond what scattering explains
  float max_z0 = 220;                 ///< half the length of the luminous region
  float max_pitch = max_pixel_pitch;  ///< seeds are made on layers at least this fine
  float max_chi2 = 13;                ///< for the third and for the confirming hit
  int skipped_layers = 0;             ///< layers that may lack a hit between one seed hit and the next: 0, 1 or 2
  float min_score = 3;                ///< log-likelihood of those two hits against chance
  Seeder seeder = Seeder::triplet;
  float mass = pion_mass;
  int min_known_hits = 0;  ///< a known track with fewer leaves its hits free, to be found again with more
};

struct FindOptions {
  float max_chi2 = 25;  ///< of one hit against the prediction
  int max_holes = 3;    ///< layers crossed with no hit
  int max_holes_in_a_row = 1;
  int max_branches = 6;     ///< tried for one seed in each direction; 1 follows the best hit only
  float branch_margin = 4;  ///< a branch is followed while its score is within this of the best
  float hole_penalty = 3;   ///< minus the logarithm of the chance of a hole
  int min_hits = 6;
  float min_score = 12;
  float mass = pion_mass;
  Finder finder = Finder::ckf;
};

struct AmbiguityOptions {
  int min_hits = 3;
  int max_shared_hits = 2;  ///< a track may keep this many hits in common with others
};

struct FitOptions {
  float outlier_chi2 = 20;  ///< of a hit against the track fitted without it
  int max_outliers = 1;
  bool smoothed_states = false;
  float mass = pion_mass;
};

struct PipelineOptions {
  ClusterOptions clusters{};
  /// Seeding and finding run once for each; a pass makes no seeds from the hits of earlier passes' tracks.
  std::vector<SeedOptions> passes = {{}, {.min_pt = 0.48F, .max_d0 = 3, .skipped_layers = 1}};
  FindOptions finding{};
  AmbiguityOptions ambiguity{};
  FitOptions fit{};
  bool cluster_labels = false;  ///< whether the result tells each cell's cluster
};

/// Passes from tight to loose, down to the slowest tracks and out to those that start far from the beam.
PipelineOptions full_preset();

}  // namespace lorentz::tracking
