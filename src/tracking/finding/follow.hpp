#pragma once

// The combinatorial Kalman filter's search from one start, in one direction.

#include "tracking/finding/layer_search.hpp"

namespace lorentz::tracking::detail {

/// One way to continue a track.
struct Branch {
  static constexpr int search = -1;  ///< go to the next layer and take its best hit
  static constexpr int hole = -2;    ///< take no hit on this layer

  TrackState state;
  Vec3 field{};
  Navigator navigator{};
  int layer = 0;
  int choice = search;  ///< or the hit to take on this layer
  bool inside = true;
  std::uint8_t size = 0, steps = 0, holes = 0, holes_in_a_row = 0;
  float score = 0;
};

/// The best branch of a search.
struct Leg {
  int size = 0, holes = 0;
  float score = -unreachable;
  float qop = 0, qop_variance = 0;
};

/// A depth-first search. It follows the best hit of each layer and stacks the runner-up, and the hole, where they come
/// close; it then follows those for as long as they keep up with the best score seen after as many layers.
class Follower {
 public:
  LORENTZ_INLINE explicit Follower(const FindContext& context) : context_(context) {}

  /// Writes the best branch's hits, `capacity` at most, in the order met.
  LORENTZ_INLINE Leg follow(Branch branch, int* best_hits, int capacity) {
    const FindOptions& options = context_.options;
    Leg best;
    int steps_seen = 0;
    int branches = 1;
    stacked_ = 0;
    for (bool more = true; more;) {
      bool alive =
          branch.steps < max_steps && branch.size < capacity && (branch.choice != Branch::search || advance(branch));
      bool complete = !alive;
      if (alive) {
        visit(branch, capacity, branches < options.max_branches);
        float& lead = lead_[branch.steps++];
        lead = branch.steps > steps_seen ? branch.score : max(lead, branch.score);
        steps_seen = max<int>(steps_seen, branch.steps);
        complete = branch.holes > options.max_holes || branch.holes_in_a_row > options.max_holes_in_a_row;
        alive = !complete && branch.score > lead - options.branch_margin - options.hole_penalty;
      }
      if (complete && branch.score > best.score) {
        best = {branch.size, branch.holes - branch.holes_in_a_row, branch.score, branch.state.qop,
                branch.state.covariance(4, 4)};
        for (int i = 0; i < branch.size; ++i) best_hits[i] = hits_[i];
      }
      more = alive || (stacked_ > 0 && branches++ < options.max_branches);
      if (more && !alive) branch = stack_[--stacked_];
    }
    return best;
  }

 private:
  static constexpr int stack_capacity = 4;
  static constexpr int max_steps = 40;

  LORENTZ_INLINE bool advance(Branch& branch) const {
    const Helix helix = helix_of(branch.state, branch.field);
    const Crossing crossing = branch.navigator.next(context_.geometry, helix);
    if (crossing.layer < 0) return false;
    propagate(branch.state, branch.field, context_.geometry.field,
              crossing.path * std::sqrt(1 + square(helix.cot_theta)));
    branch.layer = crossing.layer;
    branch.inside = crossing.inside;
    return true;
  }

  LORENTZ_INLINE void stack(const Branch& branch, int choice) {
    if (stacked_ == stack_capacity) return;
    stack_[stacked_] = branch;
    stack_[stacked_++].choice = choice;
  }

  /// Takes a hit and those of overlapping modules that agree with it, or a hole, and crosses the layer's material.
  LORENTZ_INLINE void visit(Branch& branch, int capacity, bool may_branch) {
    const FindOptions& options = context_.options;
    const Layer& layer = context_.geometry.layers[branch.layer];
    TrackState& state = branch.state;
    const float slant = obliquity(layer.is_disc, state.position, state.direction);
    const float thickness = context_.geometry.thickness(layer.material, layer.is_disc, slant);
    const float qop_squared = square(state.qop) + state.covariance(4, 4);
    // The hits lie before and behind the place where all of the layer's scattering is put.
    const float noise =
        scattering_variance(thickness, qop_squared, options.mass) * square(layer.half_thickness * slant) / 2;
    const float hole_score = branch.inside ? -options.hole_penalty : 0;

    Matches matches;
    if (branch.choice != Branch::hole) matches = match_hits(context_, layer, state, branch.field, noise);
    int choice = branch.choice;
    if (choice == Branch::search) {
      choice = matches.scores[0] > hole_score ? matches.hits[0] : Branch::hole;
      const float enough = max(matches.scores[0], hole_score) - options.branch_margin;
      if (may_branch && choice != Branch::hole && hole_score > enough) stack(branch, Branch::hole);
      const int rival = choice == Branch::hole ? 0 : 1;
      if (may_branch && (rival == 0 ? matches.scores[0] : matches.scores[1]) > enough) {
        stack(branch, rival == 0 ? matches.hits[0] : matches.hits[1]);
      }
    }

    if (choice == Branch::hole) {
      branch.score += hole_score;
      branch.holes += branch.inside ? 1 : 0;
      branch.holes_in_a_row += branch.inside ? 1 : 0;
    } else {
      take(branch, choice, matches, noise, capacity);
    }
    if (choice != Branch::hole || branch.inside)
      cross_material(state, thickness, qop_squared, options.mass, branch.navigator.sense);
    branch.choice = Branch::search;
  }

  /// Updates the state with the chosen hit, then with each other match that is on a module of its own and still fits.
  LORENTZ_INLINE void take(Branch& branch, int choice, Matches matches, float noise, int capacity) {
    const int first = branch.size;
    for (int hit = choice; hit >= 0 && branch.size < capacity; hit = matches.hits[0], matches.pop()) {
      const Spacepoint point = context_.hits.points[hit];
      bool taken = false;
      for (int i = first; i < branch.size; ++i) taken = taken || context_.hits.points[hits_[i]].module == point.module;
      if (taken) continue;
      const Residual residual = context_.residual(Probe(branch.state, branch.field), point, noise);
      const float score = context_.score(residual, point);
      if (branch.size > first && score < 0) continue;

      // Keep the layer's hits in the order met.
      const auto depth = [&](const Spacepoint& p) {
        const bool on_disc = branch.layer >= context_.geometry.cylinders;
        return static_cast<float>(branch.navigator.sense) *
               (on_disc ? p.position.z * branch.state.direction.z : p.radius);
      };
      int place = branch.size++;
      for (; place > first && depth(context_.hits.points[hits_[place - 1]]) > depth(point); --place) {
        hits_[place] = hits_[place - 1];
      }
      hits_[place] = hit;
      residual.update(branch.state);
      branch.score += score;

      // A runner-up that turns out to be an overlap needs no branch of its own.
      if (stacked_ > 0 && stack_[stacked_ - 1].choice == hit && stack_[stacked_ - 1].steps == branch.steps) --stacked_;
    }
    branch.holes_in_a_row = 0;
  }

  const FindContext& context_;
  union {  // left uninitialised
    Branch stack_[stack_capacity];
  };
  int stacked_ = 0;
  int hits_[max_track_size];  // of the branch in hand; a stacked branch shares the first `size` of them
  float lead_[max_steps];     // the best score after each number of layers
};

}  // namespace lorentz::tracking::detail
