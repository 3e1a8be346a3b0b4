#pragma once

#include "tracking/finding/search.hpp"

namespace lorentz::tracking::detail {

/// Takes a track in each lane from layer to layer, as its Search decides.
class Follower {
 public:
  LORENTZ_INLINE Follower(const FindContext& context, Sense sense, Trail* trails)
      : context_(context), sense_(sense), trails_(trails) {}

  /// Starts a lane at a state on `progress.layer`, to take `capacity` hits at most.
  LORENTZ_INLINE void start(int lane, const TrackState& state, const Progress& progress, int capacity) {
    const FindOptions& options = context_.options;
    insert(flights_, lane, start_flight(context_.geometry, state, progress.layer, sense_));
    searches_[lane] = {trails_ + lane, progress, capacity,
                       options.finder == Finder::ckf ? options.max_branches - 1 : 0};
  }

  /// Returns the lanes that have more to do.
  LORENTZ_INLINE Mask step(Mask busy) {
    const Mask visiting = advance(busy);
    if (any(visiting)) visit(visiting);
    return lanes_where(busy, [&](int lane) {
      return searches_[lane].go_on(context_.options, lane_of(visiting, lane), flights_, lane);
    });
  }

  /// A lane's best branch. Its hits are in the lane's trail.
  [[nodiscard]] LORENTZ_INLINE const Leg& best(int lane) const { return searches_[lane].best; }

 private:
  /// What scattering is to be expected at, given the error.
  [[nodiscard]] LORENTZ_INLINE Real qop_squared() const {
    return square(flights_.state.qop) + flights_.state.covariance(4, 4);
  }

  /// Moves those that have done their layer to the next. Returns the lanes that are on a layer to visit.
  LORENTZ_INLINE Mask advance(Mask busy) {
    const Mask leaving = lanes_where(busy, [&](int lane) { return searches_[lane].now.choice == Progress::search; });
    if (!any(leaving)) return busy;
    const HelixOf<Real> helix = helix_of(flights_.state, flights_.field);
    const CrossingOf<Real> crossing = flights_.navigator.next(context_.geometry, helix, leaving);
    const Mask moving = crossing.layer >= 0;
    fly(context_.geometry, flights_, crossing.path * helix.secant(), moving, qop_squared(), context_.options.mass,
        sense_);
    for_lanes(moving, [&](int lane) {
      searches_[lane].now.layer = lane_of(crossing.layer, lane);
      searches_[lane].now.inside = lane_of(crossing.inside, lane);
    });
    return moving || (busy && !leaving);
  }

  /// Takes a hit and those of overlapping modules that agree with it, or a hole, and crosses the layer's material.
  LORENTZ_INLINE void visit(Mask visiting) {
    const FindOptions& options = context_.options;
    const GeometryView& geometry = context_.geometry;
    StateOf<Real>& state = flights_.state;
    const Int index = from_lanes<int>([&](int lane) { return searches_[lane].now.layer; });
    const auto layer = row_of(geometry.layers, index);
    const Mask is_disc = index >= geometry.cylinders;
    const Real slant = obliquity(is_disc, state.position, state.direction);
    const Real thickness = geometry.thickness(layer(&Layer::material), is_disc, slant);
    const Real expected = qop_squared();
    // The hits lie before and behind the place where all of the layer's scattering is put.
    const Real depth = layer(&Layer::half_thickness) * slant;
    const Real with_walls = geometry.thickness(layer(&Layer::material) + layer(&Layer::wall_material), is_disc, slant);
    const Real noise = scattering_variance(with_walls, expected, options.mass) * square(depth) / 2;

    const Int choices = from_lanes<int>([&](int lane) { return searches_[lane].now.choice; });
    const Matches matches =
        match_hits(context_, flights_, index, layer, depth, noise, visiting && choices != int{Progress::hole});
    Int hits = -1;
    const Mask in_material = lanes_where(visiting, [&](int lane) {
      const int hit = searches_[lane].pick(options, matches, flights_, lane);
      set_lane(hits, lane, hit);
      return hit >= 0 || searches_[lane].now.inside;
    });
    take(hits, matches, noise);
    cross_material(state, thickness, expected, options.mass, sense_, choose<Real>(in_material, 1, 0),
                   layer(&Layer::ionization));
  }

  /// Updates the states with the chosen hits, then with each other match that still fits.
  LORENTZ_INLINE void take(Int hits, Matches matches, Real noise) {
    const Real radius = transverse(flights_.state.position);
    for (Mask taking = hits >= 0; any(taking);) {
      const Residual<Real> residual = context_.residual(flights_, max(hits, 0), noise);
      const Real score = context_.score(residual, radius);
      const Mask taken = lanes_where(taking, [&](int lane) {
        const bool on_disc = searches_[lane].now.layer >= context_.geometry.cylinders;
        return searches_[lane].take(lane_of(hits, lane), lane_of(score, lane), [&](int hit) {
          const Spacepoint& point = context_.hits.points[hit];
          return static_cast<float>(sense_) *
                 (on_disc ? point.position.z * lane_of(flights_.state.direction.z, lane) : point.radius);
        });
      });
      if (any(taken)) residual.update(flights_.state, taken);

      for (Mask seeking = taking; any(seeking);) {
        hits = choose(seeking, matches.pop(seeking), hits);
        seeking = lanes_where(seeking && hits >= 0,
                              [&](int lane) { return !searches_[lane].may_take(context_.hits, lane_of(hits, lane)); });
      }
      taking = taking && hits >= 0;
    }
  }

  const FindContext& context_;
  Sense sense_;
  Trail* trails_;
  FlightOf<Real> flights_{};
  Search searches_[lane_count];
};

}  // namespace lorentz::tracking::detail
