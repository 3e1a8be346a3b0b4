#pragma once

#include "tracking/fit/combine.hpp"
#include "tracking/fit/job.hpp"
#include "tracking/kalman/flight.hpp"

namespace lorentz::tracking::detail {

/// Runs one pass of a job in each lane: through its hits, and through the layers between them that have none.
class Fitter {
 public:
  LORENTZ_INLINE Fitter(const GeometryView& geometry, const Spacepoint* points, const FitOptions& options, Pass pass)
      : geometry_(geometry),
        points_(points),
        options_(options),
        pass_(pass),
        sense_(pass == Pass::fit ? inwards : outwards) {}

  LORENTZ_INLINE void start(int lane, FitJob& job) {
    constexpr float inflation = 25;  // enough to forget the start, and little enough for single precision
    const HitList& list = job.list;
    const int k = sense_ == inwards ? list.size - 1 : 0;
    const int run = list.run_from(k, sense_);
    const TrackState state =
        pass_ == Pass::fit && job.strips != 0
            ? job.predicted[k]
            : estimate_state(geometry_, points_[list.hits[k]], points_[list.hits[k + sense_ * run]], sense_, job.start,
                             options_.mass, inflation);
    jobs_[lane] = &job;
    insert(flights_, lane, start_flight(geometry_, state, list.layers[k], sense_));
    insert(tallies_, lane,
           {k, sense_ == inwards ? -1 - perigee_steps : list.size, list.layers[k], 1 / static_cast<float>(run),
            square(job.start.qop)});
  }

  /// Goes to the next hit, to a layer before it, or towards the perigee. Returns the lanes that have more to do.
  LORENTZ_INLINE Mask step(Mask busy) {
    Tally<Real>& tally = tallies_;
    StateOf<Real>& state = flights_.state;
    const Mask to_hit = busy && tally.next >= 0;
    Int index = 0;
    Int target = -1;
    const Mask measured = lanes_where(to_hit, [&](int lane) {
      const int k = lane_of(tally.next, lane);
      set_lane(index, lane, jobs_[lane]->list.hits[k]);
      set_lane(target, lane, jobs_[lane]->list.layers[k]);
      return !jobs_[lane]->is_outlier(k);
    });
    const HitOf<Real> hit = hit_of(geometry_, points_, index);
    Vector3<Real> aim = hit.position;
    if (any(hit.reach > 0)) aim = aim + place_on_strip(hit, state, flights_.field) * hit.axis_v;
    const HelixOf<Real> helix = helix_of(state, flights_.field);
    Real path = path_to(state, flights_.field, aim);
    if (any(busy && !to_hit)) path = choose(to_hit, path, helix.path_to_perigee() * helix.secant());

    const Mask leaving = busy && target != tally.layer;
    const Int empty = empty_layer_before(helix, target, path, leaving);
    fly(geometry_, flights_, path, busy, tally.qop_squared, options_.mass, sense_);
    const Mask arrived = busy && empty < 0;
    const Mask at_hit = to_hit && arrived;
    tally.layer = choose(arrived, target, tally.layer);
    tally.holes += choose<Int>(to_hit && !arrived, 1, 0);
    flights_.navigator.pass(geometry_, target, at_hit);

    // The hits of a layer share its material. Both filters meet on the outer side of a hit's share.
    for_lanes(at_hit, [&](int lane) {
      const int k = lane_of(tally.next, lane);
      if (lane_of(leaving, lane))
        set_lane(tally.share, lane, 1 / static_cast<float>(jobs_[lane]->list.run_from(k, sense_)));
      if (pass_ == Pass::fit) jobs_[lane]->predicted[k] = extract(state, lane);
    });
    scatter(max(choose(arrived, target, empty), 0), choose(at_hit, tally.share, choose<Real>(empty >= 0, 1, 0)));
    if (pass_ == Pass::smooth && any(at_hit)) smooth(hit, index, at_hit, measured);
    if (any(at_hit && measured)) {
      const Residual<Real> residual(state, flights_.field, hit);
      tally.chi2 += choose<Real>(at_hit && measured, residual.chi2(), 0);
      residual.update(state, at_hit && measured);
    }
    tally.next += choose<Int>(arrived, int{sense_}, 0);
    return busy && tally.next != tally.end;
  }

  LORENTZ_INLINE void finish(int lane) {
    FitJob& job = *jobs_[lane];
    const Tally<float> tally = extract(tallies_, lane);
    const Flight flight = extract(flights_, lane);
    if (pass_ == Pass::smooth) return job.after_smoothing(options_, tally.worst_hit, tally.worst_chi2);
    if (pass_ == Pass::scout) return job.after_scout(flight.state);
    job.track.perigee = perigee_parameters(flight.state, flight.field);
    job.track.chi2 = tally.chi2;
    job.track.hole_count = static_cast<std::uint8_t>(tally.holes);
    job.after_fit(options_);
  }

 private:
  static constexpr int perigee_steps = 2;  // the helix that predicts the path there is only approximate

  template <class R>
  struct Tally {
    IntOf<R> next = 0, end = 0;  // places in the list of hits; below 0, steps to the perigee
    IntOf<R> layer = 0;          // of the last hit
    R share = 0;                 // of that layer's material, for each of its hits
    R qop_squared = 0;
    R chi2 = 0, worst_chi2 = 0;
    IntOf<R> worst_hit = 0, holes = 0;
  };

  LORENTZ_INLINE void scatter(Int layer, Real share) {
    StateOf<Real>& state = flights_.state;
    const Mask is_disc = layer >= geometry_.cylinders;
    const Real thickness = geometry_.thickness(row_of(geometry_.layers, layer)(&Layer::material), is_disc,
                                               obliquity(is_disc, state.position, state.direction));
    cross_material(state, thickness, tallies_.qop_squared, options_.mass, sense_, share,
                   row_of(geometry_.layers, layer)(&Layer::ionization));
  }

  /// The next layer that the track crosses short of `path` and of the target layer, or -1. If there is one, `path`
  /// becomes the path to it.
  LORENTZ_INLINE Int empty_layer_before(const HelixOf<Real>& helix, Int target, Real& path, Mask seeking) {
    const Real secant = helix.secant();
    const Real whole = fabs(path);
    Int empty = -1;
    while (any(seeking)) {
      NavigatorOf<Real> ahead = flights_.navigator;
      const CrossingOf<Real> crossing = ahead.next(geometry_, helix, seeking, 0);
      const Real distance = static_cast<float>(sense_) * crossing.path * secant;
      const Mask before = crossing.layer >= 0 && crossing.layer != target && distance < whole;
      // It must not run past a layer beyond the target, which it will look for again from there.
      flights_.navigator = choose(before || (seeking && crossing.layer == target), ahead, flights_.navigator);
      const Mask found = before && crossing.inside && distance > 0;
      empty = choose(found, crossing.layer, empty);
      path = choose(found, crossing.path * secant, path);
      seeking = before && !found;
    }
    return empty;
  }

  LORENTZ_INLINE void smooth(const HitOf<Real>& hit, Int index, Mask at_hit, Mask measured) {
    StateOf<Real> other = flights_.state;
    for_lanes(at_hit, [&](int lane) { insert(other, lane, jobs_[lane]->predicted[lane_of(tallies_.next, lane)]); });
    StateOf<Real> smoothed = combine(flights_.state, other, flights_.field);
    const Residual<Real> residual(smoothed, flights_.field, hit);
    const Mask worse = at_hit && measured && residual.chi2() > tallies_.worst_chi2;
    tallies_.worst_chi2 = choose(worse, residual.chi2(), tallies_.worst_chi2);
    tallies_.worst_hit = choose(worse, tallies_.next, tallies_.worst_hit);
    if (!options_.smoothed_states) return;

    residual.update(smoothed, measured);
    const Vector3<Real> normal = cross(hit.axis_u, hit.axis_v);
    const Real path = dot(hit.position - smoothed.position, normal) / dot(smoothed.direction, normal);
    transport_covariance(smoothed.covariance, helix_step(smoothed, flights_.field, path));
    for_lanes(at_hit, [&](int lane) {
      jobs_[lane]->states[lane_of(tallies_.next, lane)] =
          module_parameters(extract(smoothed, lane), extract(flights_.field, lane),
                            geometry_.sensors[points_[lane_of(index, lane)].module]);
    });
  }

  const GeometryView& geometry_;
  const Spacepoint* points_;
  const FitOptions& options_;
  Pass pass_;
  Sense sense_;
  FitJob* jobs_[lane_count] = {};
  FlightOf<Real> flights_{};
  Tally<Real> tallies_{};
};

/// Takes jobs through all their passes.
LORENTZ_INLINE void run_passes(const GeometryView& geometry, const Spacepoint* points, const FitOptions& options,
                               FitJob* jobs, int count) {
  // One loop for all passes, so that the kernel holds one copy of the filter.
  Pass pass = Pass::scout;
  for (bool more = true; more; pass = pass == Pass::fit ? Pass::smooth : Pass::fit) {
    Fitter fitter(geometry, points, options, pass);
    run_in_lockstep(
        count,
        [&](int task, int lane) {
          if (jobs[task].pass == pass) fitter.start(lane, jobs[task]);
          return jobs[task].pass == pass;
        },
        [&](Mask busy) { return fitter.step(busy); }, [&](int /*task*/, int lane) { fitter.finish(lane); });
    more = false;
    for (int task = 0; task < count; ++task) more = more || jobs[task].pass != Pass::done;
  }
}

}  // namespace lorentz::tracking::detail
