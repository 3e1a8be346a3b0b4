#pragma once

// The decisions of one lane's search from one start, in one direction. The arithmetic is the Follower's.

#include "tracking/finding/layer_search.hpp"

namespace lorentz::tracking::detail {

/// How far one way to continue a track has come.
struct Progress {
  static constexpr int search = -1;  ///< go to the next layer and take its best hit
  static constexpr int hole = -2;    ///< take no hit on this layer

  int layer = 0;
  int choice = search;  ///< or the hit to take on this layer
  bool inside = true;
  int size = 0, steps = 0, holes = 0, holes_in_a_row = 0;
  float score = 0;
};

/// The best branch of a search.
struct Leg {
  int size = 0, holes = 0;
  float score = -unreachable;
  float qop = 0, qop_variance = 0;
};

/// A search's arrays. They are apart from it so that a GPU can keep the rest in registers.
struct Trail {
  static constexpr int stack_capacity = 4;
  static constexpr int max_steps = 40;
  struct Branch {
    Flight flight;
    Progress progress;
  };

  union {  // left uninitialised
    Branch stack[stack_capacity];
  };
  int hits[max_track_size];       ///< of the branch in hand; a stacked branch shares the first `size` of them
  int best_hits[max_track_size];  ///< in the order met
  float lead[max_steps];          ///< the best score after each number of layers

  LORENTZ_INLINE Trail() {}  // NOLINT(modernize-use-equals-default): that would be deleted
};

/// A depth-first search. It follows the best hit of each layer and stacks the runner-up, and the hole, where they come
/// close; it then follows those for as long as they keep up with the best score seen after as many layers.
struct Search {
  Trail* trail = nullptr;
  Progress now{};
  int capacity = 0;       ///< the most hits to take
  int branches_left = 0;  ///< beside the one in hand
  Leg best{};
  int stacked = 0, steps_seen = 0;
  int first_on_layer = 0;

  [[nodiscard]] LORENTZ_INLINE bool has_room() const { return now.steps < Trail::max_steps && now.size < capacity; }

  /// Picks among a layer's two best hits and a hole, and stacks what else comes close. Returns the hit, or -1.
  LORENTZ_INLINE int pick(const FindOptions& options, const Matches& matches, const FlightOf<Real>& flights, int lane) {
    const float hole_score = now.inside ? -options.hole_penalty : 0;
    if (now.choice == Progress::search) {
      const float best_score = lane_of(matches.scores[0], lane);
      const bool hole = !(best_score > hole_score);
      const float enough = max(best_score, hole_score) - options.branch_margin;
      if (!hole && hole_score > enough) stack(flights, lane, Progress::hole);
      if ((hole ? best_score : lane_of(matches.scores[1], lane)) > enough)
        stack(flights, lane, hole ? lane_of(matches.hits[0], lane) : lane_of(matches.hits[1], lane));
      now.choice = hole ? int{Progress::hole} : lane_of(matches.hits[0], lane);
    }
    const int hit = max(now.choice, -1);
    now.choice = Progress::search;
    first_on_layer = now.size;
    now.score += hit < 0 ? hole_score : 0;
    now.holes += hit < 0 && now.inside ? 1 : 0;
    now.holes_in_a_row = hit >= 0 ? 0 : now.holes_in_a_row + (now.inside ? 1 : 0);
    return hit;
  }

  /// Whether a further hit of this layer could join those taken: it must be on a module of its own.
  [[nodiscard]] LORENTZ_INLINE bool may_take(const Hits& event, int hit) const {
    bool free = now.size < capacity;
    for (int i = first_on_layer; i < now.size; ++i)
      free = free && event.points[trail->hits[i]].module != event.points[hit].module;
    return free;
  }

  /// Takes a hit, unless it is a further one that does not fit. depth(hit) rises in the order in which they are met.
  template <class Depth>
  LORENTZ_INLINE bool take(int hit, float score, const Depth& depth) {
    if (now.size > first_on_layer && score < 0) return false;
    int place = now.size++;
    for (; place > first_on_layer && depth(trail->hits[place - 1]) > depth(hit); --place)
      trail->hits[place] = trail->hits[place - 1];
    trail->hits[place] = hit;
    now.score += score;
    // A runner-up that turns out to be an overlap needs no branch of its own.
    if (stacked > 0 && trail->stack[stacked - 1].progress.choice == hit &&
        trail->stack[stacked - 1].progress.steps == now.steps) {
      --stacked;
    }
    return true;
  }

  /// Ends a step, in which it visited a layer or found none. Goes back to a stacked branch if this one is done, and
  /// returns false if there is none.
  LORENTZ_INLINE bool go_on(const FindOptions& options, bool visited, FlightOf<Real>& flights, int lane) {
    bool complete = !visited;
    bool alive = false;
    if (visited) {
      float& lead = trail->lead[now.steps++];
      lead = now.steps > steps_seen ? now.score : max(lead, now.score);
      steps_seen = max(steps_seen, now.steps);
      complete = now.holes > options.max_holes || now.holes_in_a_row > options.max_holes_in_a_row || !has_room();
      alive = !complete && now.score > lead - options.branch_margin - options.hole_penalty;
    }
    if (complete && now.score > best.score) {
      best = {now.size, now.holes - now.holes_in_a_row, now.score, lane_of(flights.state.qop, lane),
              lane_of(flights.state.covariance(4, 4), lane)};
      for (int i = 0; i < now.size; ++i) trail->best_hits[i] = trail->hits[i];
    }
    if (alive || stacked == 0 || branches_left == 0) return alive;
    --branches_left;
    const Trail::Branch& branch = trail->stack[--stacked];
    insert(flights, lane, branch.flight);
    now = branch.progress;
    return true;
  }

 private:
  LORENTZ_INLINE void stack(const FlightOf<Real>& flights, int lane, int choice) {
    if (branches_left == 0 || stacked == Trail::stack_capacity) return;
    trail->stack[stacked] = {extract(flights, lane), now};
    trail->stack[stacked++].progress.choice = choice;
  }
};

}  // namespace lorentz::tracking::detail
