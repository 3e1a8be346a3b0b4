#pragma once

#include "lorentz/tracking/stages.hpp"

#include "core/lockstep.hpp"
#include "tracking/navigation/helix.hpp"

namespace lorentz::tracking::detail {

/// A part of a layer to search.
template <class R>
struct WindowOf {
  R phi = 0, half_phi = 0;
  R low = 0, high = 0;  ///< along the layer
};
using Window = WindowOf<float>;

/// Where the hits of a helix can be, given that it is on or near the layer and may be off by `half_aside` across the
/// beam and by `half_z` along it. It allows for modules lying on either side of the layer's ideal surface.
template <class LayerRow, class R>
LORENTZ_INLINE WindowOf<R> window_on(const LayerRow& layer, MaskOf<R> is_disc, const HelixOf<R>& helix, R half_aside,
                                     R half_z) {
  const R radius = max(transverse(helix.position), 1.0F);
  const R per_radius = 1 / radius;
  const R cosine = max(helix.outward() * per_radius, 0.1F);
  const R sine = helix.sideways() * per_radius;
  const R spread = half_aside * fabs(sine);

  // The path to the ideal surface, and how much longer or shorter it can be to a hit.
  const R per_slope = 1 / choose(is_disc, helix.cot_theta, cosine);
  const R path = (layer(&Layer::position) - choose(is_disc, helix.position.z, radius)) * per_slope;
  const R half_path = (layer(&Layer::half_thickness) + choose(is_disc, half_z, spread)) * fabs(per_slope);

  const R along = choose(is_disc, radius + path * cosine, helix.position.z + path * helix.cot_theta);
  const R half_along = choose(is_disc, half_path * cosine + spread, half_path * fabs(helix.cot_theta) + half_z);
  return {fast_atan2(helix.position.y, helix.position.x) + path * sine * per_radius,
          (half_aside * cosine + half_path * fabs(sine)) * per_radius, along - half_along, along + half_along};
}

/// Goes through the hits in the bins that a window touches: a run of adjacent indices for each column.
class WindowHits {
 public:
  int begin = 0, end = 0;  ///< what is left of the run

  WindowHits() = default;

  LORENTZ_INLINE WindowHits(const int* bin_start, const Layer& layer, const Window& window) : stride_(layer.rows) {
    const int first_row = layer.row(window.low);
    const float phi = clamp(window.phi, -1.5F * pi, 1.5F * pi);
    const float half_phi = clamp(window.half_phi, 0.0F, 0.9F * pi);
    starts_ = bin_start + layer.first_bin + first_row;
    rows_ = max(layer.row(window.high) - first_row + 1, 0);
    column_ = Layer::column(phi - half_phi);
    last_column_ = Layer::column(phi + half_phi);
    prefetch(starts_of(column_));
    prefetch(starts_of(last_column_));
  }

  /// False if there is none.
  LORENTZ_INLINE bool next_run() {
    if (column_ > last_column_) return false;
    const int* start = starts_of(column_++);
    begin = start[0];
    end = start[rows_];
    return true;
  }

  /// Moves on to a run that has hits left, if there is one.
  LORENTZ_INLINE bool has_more() {
    while (begin >= end && next_run()) {
    }
    return begin < end;
  }

  /// The next hit that passes a test, or -1.
  template <class Test>
  LORENTZ_INLINE int next(const Test& test) {
    int found = -1;
    while (found < 0 && has_more()) found = test(begin++) ? begin - 1 : -1;
    return found;
  }

  template <class Visit>
  LORENTZ_INLINE void for_each(const Visit& visit) {
    while (next_run()) {
      for (; begin < end; ++begin) visit(begin);
    }
  }

 private:
  [[nodiscard]] LORENTZ_INLINE const int* starts_of(int column) const {
    return starts_ + (column & (Layer::columns - 1)) * stride_;
  }

  const int* starts_ = nullptr;
  int stride_ = 0, rows_ = 0, column_ = 0, last_column_ = -1;
};

/// Opens a window for each of some lanes. All ask for their bins, then for their first hits, before any waits.
LORENTZ_INLINE void open_windows(const GeometryView& geometry, const Hits& hits, Int layer,
                                 const WindowOf<Real>& window, Mask lanes, WindowHits (&opened)[lane_count]) {
  for_lanes(lanes, [&](int lane) {
    opened[lane] = {hits.bin_start.data(), geometry.layers[lane_of(layer, lane)], extract(window, lane)};
  });
  if (lane_count == 1) return;
  for_lanes(lanes, [&](int lane) {
    WindowHits ahead = opened[lane];
    for (int run = 0; run < 2; ++run) {
      ahead.next_run();
      prefetch(hits.points.items.data() + ahead.begin);
      prefetch(hits.points.items.data() + max(ahead.end - 1, 0));
    }
  });
}

/// The hits on one layer in a unit of pseudorapidity, on average.
LORENTZ_INLINE float occupancy(const GeometryView& geometry, const Hits& hits) {
  constexpr float least = 100;  // so that a nearly empty event does not make any alignment look like a track
  return max(static_cast<float>(hits.points.size()) / geometry.eta_coverage, least);
}

/// The log-likelihood that a hit with no residual is the track's and not there by chance. `determinant` is that of the
/// residual's covariance in the plane across the track, where unrelated hits have a density of occupancy / (2 pi r²).
template <class R>
LORENTZ_INLINE R perfect_hit_score(R determinant, R radius, float occupancy) {
  return 0.5F * fast_log(square(square(radius)) / (square(occupancy) * determinant));
}

/// What a residual takes off it. Scattering, slow heavy particles and merged clusters give a longer tail than a
/// Gaussian's.
template <class R>
LORENTZ_INLINE R misfit_of(R chi2) {
  return min(0.5F * chi2, 1.8F + 0.2F * chi2);
}

template <class R>
LORENTZ_INLINE R hit_score(R chi2, R determinant, R radius, float occupancy) {
  return perfect_hit_score(determinant, radius, occupancy) - misfit_of(chi2);
}

}  // namespace lorentz::tracking::detail
