#pragma once

#include "lorentz/tracking/stages.hpp"

#include "core/warp.hpp"
#include "tracking/fit/combine.hpp"
#include "tracking/fit/parameters.hpp"
#include "tracking/kalman/estimate.hpp"

namespace lorentz::tracking::detail {

/// Fits one candidate. A filter run inwards gives the perigee and the chi2. If that chi2 is suspect, or states are
/// wanted, a second filter runs outwards; the two predictions at a hit make up the fit without it.
class Fitter {
 public:
  /// `predicted` and `states` have a place for each hit of the candidate; `states` may be null.
  LORENTZ_INLINE Fitter(const GeometryView& geometry, const List<const Spacepoint>& points, const FitOptions& options,
                        const Candidate& candidate, TrackState* predicted, Parameters* states)
      : geometry_(geometry),
        points_(points),
        options_(options),
        candidate_(candidate),
        predicted_(predicted),
        states_(states) {}

  /// Fills all of the track but its range of hits.
  LORENTZ_INLINE void fit(Track& track) {
    track.status = FitStatus::too_few_hits;
    const lorentz::detail::Warp warp;
    const int layers = layers_with_hits();
    warp.rejoin();
    if (layers < 3) return;
    track.status = FitStatus::diverged;
    start_ = estimate_momentum(geometry_, point(0), point(middle_hit()), point(size() - 1));
    start_.variance = 4 * start_.variance + square(0.04F * start_.qop);  // for what three hits leave out
    if (candidate_.qop != 0) start_.qop = candidate_.qop;

    // One loop for both filters, so that the kernel holds one copy of them.
    Parameters perigee;
    float chi2 = 0;
    for (Step step = Step::filter_inwards; step != Step::done;) {
      filter(step == Step::filter_inwards ? inwards : outwards);
      if (step == Step::filter_inwards) {
        perigee = reach_perigee();
        chi2 = chi2_;
        step = after_inwards(perigee);
      } else {
        step = after_outwards();
      }
    }
    if (!is_sound(perigee) || !is_finite(chi2) || chi2 < 0) return;
    for (int k = 0; states_ != nullptr && k < size(); ++k) {
      if (!is_sound(states_[k])) return;
    }
    track.perigee = perigee;
    track.chi2 = chi2;
    track.ndf = ndf();
    track.outlier_count = static_cast<std::int16_t>(outlier_count_);
    track.status = FitStatus::ok;
  }

  [[nodiscard]] LORENTZ_INLINE bool is_outlier(int k) const { return (outliers_ >> k & 1U) != 0; }

 private:
  enum class Step : std::uint8_t { filter_inwards, filter_outwards, done };

  LORENTZ_INLINE Step after_inwards(const Parameters& perigee) {
    // Material is crossed at the starting momentum, which must therefore be about right.
    const float qop = perigee.values[Parameter::qop];
    if (square(qop - start_.qop) > square(0.15F * qop) + 4 * perigee.covariance(4, 4) && restarts_++ < 2) {
      start_.qop = qop;
      return Step::filter_inwards;
    }
    const bool suspect = chi2_ > max(options_.outlier_chi2, static_cast<float>(ndf()) + 0.6F * options_.outlier_chi2);
    // With four hits there is no telling which is wrong.
    may_reject_ = suspect && outlier_count_ < options_.max_outliers && size() - outlier_count_ > 4;
    return may_reject_ || states_ != nullptr ? Step::filter_outwards : Step::done;
  }

  LORENTZ_INLINE Step after_outwards() {
    if (!may_reject_ || !(worst_chi2_ > options_.outlier_chi2)) return Step::done;
    outliers_ |= 1U << worst_hit_;
    ++outlier_count_;
    return Step::filter_inwards;
  }

  [[nodiscard]] LORENTZ_INLINE int ndf() const { return 2 * (size() - outlier_count_) - 5; }
  [[nodiscard]] LORENTZ_INLINE int size() const { return candidate_.size; }
  [[nodiscard]] LORENTZ_INLINE const Spacepoint& point(int k) const { return points_[candidate_.hits[k]]; }
  [[nodiscard]] LORENTZ_INLINE bool on_layer(int k, int layer) const {
    return k >= 0 && k < size() && point(k).layer == layer;
  }

  [[nodiscard]] LORENTZ_INLINE int layers_with_hits() const {
    int count = 0;
    for (int k = 0; k < size(); ++k) count += on_layer(k - 1, point(k).layer) ? 0 : 1;
    return count;
  }

  /// A hit near the middle, on neither the first layer nor the last.
  [[nodiscard]] LORENTZ_INLINE int middle_hit() const {
    int k = size() / 2;
    while (k < size() - 2 && point(k).layer == point(0).layer) ++k;
    while (k > 1 && point(k).layer == point(size() - 1).layer) --k;
    return k;
  }

  LORENTZ_INLINE void scatter(bool is_disc, float material, Sense sense, float share = 1) {
    const float thickness =
        geometry_.thickness(material, is_disc, obliquity(is_disc, state_.position, state_.direction));
    cross_material(state_, thickness, square(start_.qop), options_.mass, sense, share);
  }

  /// Runs through the hits, and through the layers between them that have none.
  LORENTZ_INLINE void filter(Sense sense) {
    constexpr float inflation = 25;  // enough to forget the start, and little enough for single precision
    int k = sense == inwards ? size() - 1 : 0;
    int other = k;
    while (on_layer(other + sense, point(k).layer)) other += sense;
    state_ = estimate_state(geometry_, point(k), point(other + sense), sense, start_, inflation);
    field_ = geometry_.field.at(state_.position);
    chi2_ = 0;
    worst_chi2_ = 0;

    int layer_index = point(k).layer;
    float share = 1 / static_cast<float>(1 + sense * (other - k));
    navigator_ = Navigator(geometry_, layer_index, state_.position, state_.direction.z > 0, sense);
    while (k >= 0 && k < size()) {
      const Spacepoint hit = point(k);
      float path = path_to(state_, field_, hit.position);
      const bool new_layer = hit.layer != layer_index;
      const int empty = new_layer ? empty_layer_before(hit.layer, path) : -1;
      propagate(state_, field_, geometry_.field, path);
      if (new_layer && empty < 0) {
        layer_index = hit.layer;
        int count = 1;
        while (on_layer(k + sense * count, layer_index)) ++count;
        share = 1 / static_cast<float>(count);
        navigator_ = Navigator(geometry_, layer_index, hit.position, state_.direction.z > 0, sense);
      }

      // The hits of a layer share its material. Both filters meet on the outer side of a hit's share.
      if (empty < 0 && sense == inwards) predicted_[k] = state_;
      const Layer& layer = geometry_.layers[empty < 0 ? layer_index : empty];
      scatter(layer.is_disc, layer.material, sense, empty < 0 ? share : 1);
      if (empty < 0 && sense == outwards) smooth(k, hit);
      if (empty < 0 && !is_outlier(k)) {
        const Residual residual(Probe(state_, field_), hit, geometry_.sensors[hit.module]);
        chi2_ += residual.chi2();
        residual.update(state_);
      }
      k += empty < 0 ? sense : 0;
    }
  }

  /// The next layer that the track crosses short of `path` and of the target layer, or -1. If there is one, `path`
  /// becomes the path to it.
  LORENTZ_INLINE int empty_layer_before(int target, float& path) {
    const Helix helix = helix_of(state_, field_);
    const float secant = std::sqrt(1 + square(helix.cot_theta));
    Crossing crossing;
    bool before = true;
    while (before && !crossing.inside) {
      crossing = navigator_.next(geometry_, helix, 0);
      before = crossing.layer >= 0 && crossing.layer != target && std::fabs(crossing.path * secant) < std::fabs(path);
    }
    if (before) path = crossing.path * secant;
    return before ? crossing.layer : -1;
  }

  LORENTZ_INLINE void smooth(int k, const Spacepoint& hit) {
    const Sensor& sensor = geometry_.sensors[hit.module];
    TrackState smoothed = combine(state_, predicted_[k], field_);
    if (!is_outlier(k)) {
      const Residual residual(Probe(smoothed, field_), hit, sensor);
      if (residual.chi2() > worst_chi2_) {
        worst_chi2_ = residual.chi2();
        worst_hit_ = k;
      }
      if (states_ != nullptr) residual.update(smoothed);
    }
    if (states_ == nullptr) return;
    const Vec3 normal = cross(sensor.axis_u, sensor.axis_v);
    const float path = dot(sensor.centre - smoothed.position, normal) / dot(smoothed.direction, normal);
    transport_covariance(smoothed.covariance, helix_step(smoothed, field_, path));
    states_[k] = module_parameters(smoothed, field_, sensor);
  }

  /// Takes the inward filter's state on through any layers with no hit and the beam pipe.
  LORENTZ_INLINE Parameters reach_perigee() {
    constexpr int corrections = 2;  // the helix that predicts the path is only approximate
    bool outside_pipe = geometry_.beam_pipe.material > 0;
    for (int arrivals = 0; arrivals < corrections;) {
      const Helix helix = helix_of(state_, field_);
      const float secant = std::sqrt(1 + square(helix.cot_theta));
      float path = helix.path_to_perigee() * secant;
      const int empty = arrivals == 0 ? empty_layer_before(-1, path) : -1;
      const float to_pipe = outside_pipe && empty < 0 ? helix.path_to_radius(geometry_.beam_pipe.radius) : unreachable;
      const bool at_pipe = to_pipe < 0;
      propagate(state_, field_, geometry_.field, at_pipe ? to_pipe * secant : path);
      if (empty >= 0 || at_pipe) {
        scatter(!at_pipe && geometry_.layers[empty].is_disc,
                at_pipe ? geometry_.beam_pipe.material : geometry_.layers[empty].material, inwards);
      } else {
        ++arrivals;
      }
      outside_pipe = outside_pipe && empty >= 0;
    }
    return perigee_parameters(state_, field_);
  }

  const GeometryView& geometry_;
  const List<const Spacepoint>& points_;
  const FitOptions& options_;
  const Candidate& candidate_;
  TrackState* predicted_;
  Parameters* states_;

  Momentum start_;
  std::uint32_t outliers_ = 0;  // a bit for each hit
  TrackState state_;
  Vec3 field_;
  Navigator navigator_;
  float chi2_ = 0, worst_chi2_ = 0;
  int worst_hit_ = 0, outlier_count_ = 0, restarts_ = 0;
  bool may_reject_ = false;
};

}  // namespace lorentz::tracking::detail
