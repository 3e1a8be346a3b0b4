#pragma once

// The decisions in the fit of one candidate. The arithmetic is the Fitter's.

#include "lorentz/tracking/stages.hpp"

#include "tracking/fit/parameters.hpp"
#include "tracking/kalman/estimate.hpp"

namespace lorentz::tracking::detail {

/// A run of the filter over a candidate's hits.
enum class Pass : std::uint8_t {
  scout,   ///< outwards, to find where along its strips the track runs
  fit,     ///< inwards, to the perigee
  smooth,  ///< outwards; its prediction at a hit and the fit's make up the track without that hit
  done
};

/// A candidate's hits in the order of flight.
class HitList {
 public:
  int size;
  int hits[max_track_size];
  int layers[max_track_size];

  LORENTZ_INLINE void assign(const Candidate& candidate, const Spacepoint* points) {
    size = candidate.size;
    for (int k = 0; k < size; ++k) {
      hits[k] = candidate.hits[k];
      layers[k] = points[hits[k]].layer;
    }
    if (size > 1 && !is_in_order(points)) sort(points);
  }

  [[nodiscard]] LORENTZ_INLINE bool on_layer(int k, int layer) const {
    return k >= 0 && k < size && layers[k] == layer;
  }

  /// The hits from this one on that are on its layer.
  [[nodiscard]] LORENTZ_INLINE int run_from(int k, int step) const {
    int count = 1;
    while (on_layer(k + step * count, layers[k])) ++count;
    return count;
  }

  /// A hit near the middle of the first `count`, on neither their first layer nor their last if there is one.
  [[nodiscard]] LORENTZ_INLINE int middle_of(int count) const {
    int k = count / 2;
    while (k < count - 2 && layers[k] == layers[0]) ++k;
    while (k > 1 && layers[k] == layers[count - 1]) --k;
    return k;
  }

 private:
  // Short of half a turn, a track always advances along the chord between its ends.
  [[nodiscard]] LORENTZ_INLINE bool is_in_order(const Spacepoint* points) const {
    const Spacepoint& first = points[hits[0]];
    const Spacepoint& last = points[hits[size - 1]];
    bool ordered = first.radius < last.radius;
    for (int k = 1; k < size; ++k) {
      const float advance =
          dot(points[hits[k]].position - points[hits[k - 1]].position, last.position - first.position);
      ordered = ordered && (layers[k] == layers[k - 1] || advance > 0);
    }
    return ordered;
  }

  LORENTZ_INLINE void sort(const Spacepoint* points) {
    Vec3 start = points[hits[0]].position;
    for (int k = 1; k < size; ++k) {
      if (points[hits[k]].radius < transverse(start)) start = points[hits[k]].position;
    }
    Vec3 chord;
    for (int k = 0; k < size; ++k) {
      const Vec3 d = points[hits[k]].position - start;
      if (dot(d, d) > dot(chord, chord)) chord = d;
    }
    for (int k = 1; k < size; ++k) {
      const int hit = hits[k];
      int place = k;
      for (; place > 0 && dot(points[hits[place - 1]].position - points[hit].position, chord) > 0; --place)
        hits[place] = hits[place - 1];
      hits[place] = hit;
    }
    for (int k = 0; k < size; ++k) layers[k] = points[hits[k]].layer;
  }
};

struct FitJob {
  HitList list;
  Track track;
  TrackState* predicted = nullptr;  ///< by the inward filter; a place for each hit
  Parameters* states = nullptr;     ///< likewise, or null
  Pass pass = Pass::done;
  Momentum start;                          ///< material is crossed at this momentum
  std::uint32_t outliers = 0, strips = 0;  ///< a bit for each hit
  int restarts = 0, rejections = 0;
  bool may_reject = false;

  /// Sets the first pass, unless there is too little to fit.
  LORENTZ_INLINE void prepare(const GeometryView& geometry, const Spacepoint* points, const Candidate& candidate,
                              float mass) {
    list.assign(candidate, points);
    track.hit_count = list.size;
    track.ndf = -5;
    int layers = 0;
    int full_hits = 0;  // those before the first strip, if they are on three layers
    for (int k = 0; k < list.size; ++k) {
      prefetch(geometry.sensors + points[list.hits[k]].module);
      const bool is_strip =
          geometry.has_strips_or_fans && geometry.sensors[points[list.hits[k]].module].channels_v == 1;
      strips |= static_cast<std::uint32_t>(is_strip) << k;
      track.ndf += is_strip ? 1 : 2;
      layers += list.on_layer(k - 1, list.layers[k]) ? 0 : 1;
      if (strips == 0 && layers >= 3) full_hits = k + 1;
      for (int before = k - 1; list.on_layer(before, list.layers[k]) && !is_outlier(k); --before) {
        if (list.hits[before] == list.hits[k]) reject(k);
      }
    }
    track.status = layers < 3 || track.ndf < 1 ? FitStatus::too_few_hits : FitStatus::diverged;
    if (track.status == FitStatus::too_few_hits) return;
    const int count = full_hits > 0 ? full_hits : list.size;
    start = estimate_momentum(geometry, points[list.hits[0]], points[list.hits[list.middle_of(count)]],
                              points[list.hits[count - 1]], mass);
    start.variance = 4 * start.variance + square(0.04F * start.qop);  // for what three hits leave out
    if (candidate.qop != 0) start.qop = candidate.qop;
    pass = strips != 0 ? Pass::scout : Pass::fit;
  }

  [[nodiscard]] LORENTZ_INLINE bool is_outlier(int k) const { return (outliers >> k & 1U) != 0; }

  /// The fit starts from the scout's last state, with errors so wide that it all but forgets them.
  LORENTZ_INLINE void after_scout(TrackState state) {
    constexpr float inflation = 200;
    const Symmetric<5> found = state.covariance;
    state.covariance = {};
    LORENTZ_UNROLL
    for (int i = 0; i < 5; ++i) state.covariance(i, i) = inflation * found(i, i);
    predicted[list.size - 1] = state;
    start.qop = state.qop;
    pass = Pass::fit;
  }

  LORENTZ_INLINE void after_fit(const FitOptions& options) {
    const float qop = track.perigee.values[Parameter::qop];
    if (square(qop - start.qop) > square(0.15F * qop) + 4 * track.perigee.covariance(4, 4) && restarts++ < 2) {
      start.qop = qop;
      return;
    }
    const bool suspect =
        track.chi2 > max(options.outlier_chi2, static_cast<float>(track.ndf) + 0.6F * options.outlier_chi2);
    // With four hits there is no telling which is wrong.
    may_reject = suspect && rejections < options.max_outliers && track.ndf > 3;
    pass = may_reject || states != nullptr ? Pass::smooth : Pass::done;
  }

  LORENTZ_INLINE void after_smoothing(const FitOptions& options, int worst_hit, float worst_chi2) {
    pass = Pass::done;
    if (!may_reject || !(worst_chi2 > options.outlier_chi2)) return;
    reject(worst_hit);
    ++rejections;
    pass = Pass::fit;
  }

  /// Sets the status, and clears what a failed fit left behind.
  LORENTZ_INLINE void conclude() {
    bool sound =
        track.status == FitStatus::diverged && is_sound(track.perigee) && is_finite(track.chi2) && track.chi2 >= 0;
    for (int k = 0; states != nullptr && k < list.size; ++k) sound = sound && is_sound(states[k]);
    if (sound) {
      track.status = FitStatus::ok;
      return;
    }
    track = {.first_hit = track.first_hit, .hit_count = track.hit_count, .status = track.status};
    outliers = 0;
    for (int k = 0; states != nullptr && k < list.size; ++k) states[k] = {};
  }

 private:
  LORENTZ_INLINE void reject(int k) {
    outliers |= 1U << k;
    ++track.outlier_count;
    track.ndf -= (strips >> k & 1U) != 0 ? 1 : 2;
  }
};

}  // namespace lorentz::tracking::detail
