#pragma once

// The full test of a triplet, and the search for a fourth hit. Each lane has a triplet.

#include "core/lockstep.hpp"
#include "tracking/seeding/search.hpp"

namespace lorentz::tracking::detail {

/// Two hits of a would-be track.
template <class R>
struct Pair {
  R chord_x, chord_y;  ///< from the inner to the outer; a unit vector
  R length;            ///< of that chord
  R rise;              ///< in z

  LORENTZ_INLINE Pair(const Vector3<R>& inner, const Vector3<R>& outer)
      : length(transverse(outer - inner)), rise(outer.z - inner.z) {
    chord_x = (outer.x - inner.x) / length;
    chord_y = (outer.y - inner.y) / length;
  }

  /// Of the circle from the beam through it.
  [[nodiscard]] LORENTZ_INLINE R curvature_from_beam(const Vector3<R>& inner_from_beam, R inner_radius,
                                                     R outer_radius) const {
    return 2 * (inner_from_beam.x * chord_y - inner_from_beam.y * chord_x) / (inner_radius * outer_radius);
  }
};

/// How well the helix through a pair predicts a hit on another layer, a path beyond the pair's near end.
template <class R>
struct Prediction {
  R sag;    ///< the shift for a unit change of curvature
  R noise;  ///< the variance across the beam if the curvature is known
  R variance_z;

  template <class LayerRow>
  LORENTZ_INLINE Prediction(const LayerRow& near, MaskOf<R> near_is_disc, const LayerRow& other,
                            MaskOf<R> other_is_disc, R base, R path, R cot_theta, R kink)
      : sag(path * (path + base) / 2) {
    const R lever = square(1 + path / base) + square(path / base);
    noise = kink * square(path) + near(&Layer::variance_phi) * lever + other(&Layer::variance_phi);
    variance_z = kink * square(path) * (1 + square(cot_theta)) + z_variance(near, near_is_disc, cot_theta) * lever +
                 z_variance(other, other_is_disc, cot_theta);
  }
};

struct FittedTriplet {
  Mask good;
  Real score;                 ///< of the inner hit, given the other two and the beam
  Curvature<Real> curvature;  ///< with the beam
  Curvature<Real> own;        ///< from the three hits alone
  Real chi2_z;
  Real area;  ///< the determinant of the outer hit's residual, given the other two, per unit of curvature variance
};

LORENTZ_INLINE FittedTriplet fit_triplet(const SeedSearch& search, const RowOf<Triplet>& triplet, Mask wanted) {
  const GeometryView& geometry = search.geometry;
  const Spacepoint* points = search.hits.points.items.data();
  const auto inner = row_of(points, triplet(&Triplet::inner));
  const auto middle = row_of(points, triplet(&Triplet::middle));
  const auto outer = row_of(points, triplet(&Triplet::outer));
  const Real at_1_gev = triplet(&Triplet::curvature_at_1_gev);
  const Real max_curvature = at_1_gev / search.options.min_pt;
  const Vector3<Real> ends[2] = {inner(&Spacepoint::position), outer(&Spacepoint::position)};
  const Vector3<Real> position = middle(&Spacepoint::position);
  const Pair<Real> before(ends[0], position);
  const Pair<Real> after(position, ends[1]);
  const Real own =
      2 * (before.chord_x * after.chord_y - before.chord_y * after.chord_x) / transverse(ends[1] - ends[0]);

  // The outer pair's curvature is only known for as far as the track's distance from the beam is.
  const auto layer = row_of(geometry.layers, middle(&Spacepoint::layer));
  const Mask is_disc = middle(&Spacepoint::layer) >= geometry.cylinders;
  const Real radius = middle(&Spacepoint::radius);
  const Real outer_radius = outer(&Spacepoint::radius);
  Curvature<Real> prior{after.curvature_from_beam(position - geometry.beam.as<Real>(), radius, outer_radius)};
  const Real bend = min(fabs(own), max_curvature);
  const Real base = arc(after.length, bend);
  const Real path = arc(before.length, bend);
  const Real cot_theta = after.rise / base;
  const Real miss = search.miss_variance(search.kink_variance(layer, is_disc, cot_theta, prior, at_1_gev), radius) +
                    2 * layer(&Layer::variance_phi) * square(radius / after.length);
  prior.variance = miss * square(2 / (radius * outer_radius));

  const Int inner_layer = inner(&Spacepoint::layer);
  const Prediction<Real> expected(layer, is_disc, row_of(geometry.layers, inner_layer),
                                  inner_layer >= geometry.cylinders, base, path, cot_theta,
                                  search.kink_variance(layer, is_disc, cot_theta, prior, at_1_gev));
  const Real own_variance = expected.noise / square(expected.sag);
  const Real weight = 1 / (own_variance + prior.variance);
  const Real chi2_z = square(before.rise - cot_theta * path) / expected.variance_z;
  const Real chi2 = weight * square(own - prior.value) + chi2_z;
  const Real area = square(expected.sag) * expected.variance_z / (1 + square(cot_theta));
  const Curvature<Real> curvature{prior.value + prior.variance * weight * (own - prior.value),
                                  prior.variance * own_variance * weight};
  const Real excess = fabs(curvature.value) - max_curvature;
  const Real inner_radius = inner(&Spacepoint::radius);
  return {wanted && chi2 < search.options.max_chi2 && (excess < 0 || square(excess) < curvature.variance),
          hit_score(chi2, area / weight, inner_radius, occupancy(geometry, search.hits)),
          curvature,
          {own, own_variance},
          chi2_z,
          area * square(square(base / path))};
}

/// The chi2 of hits against a helix that has come a path from a pair.
template <class R>
struct Target {
  HelixOf<R> there;
  R per_path, turn;  ///< of the path from the pair
  R weight_aside, weight_z;

  [[nodiscard]] LORENTZ_INLINE float chi2(Vec3 point) const {
    const Vec3 d = point - there.position;
    const float ahead = d.x * there.tx + d.y * there.ty;
    const float aside = d.y * there.tx - d.x * there.ty;
    // A track that is off to one side has come a little further, or less far, to draw level.
    const float detour = aside * (0.5F * aside * per_path + turn * (1.0F / 6));
    return weight_aside * square(aside) + weight_z * square(d.z - there.cot_theta * (ahead + detour));
  }
};

/// The score of the best free hit that continues a triplet outwards; very low if there is none. It goes on to a further
/// layer only if one has no such hit, and the options allow. No hit scores more than a perfect one on an earlier layer
/// would, so the search can stop as soon as that falls short of what is `needed`.
LORENTZ_INLINE Real fourth_hit_score(const SeedSearch& search, const RowOf<Triplet>& triplet, Curvature<Real> curvature,
                                     Real needed, Mask wanted) {
  const GeometryView& geometry = search.geometry;
  const Spacepoint* points = search.hits.points.items.data();
  const auto outer = row_of(points, triplet(&Triplet::outer));
  const Vector3<Real> near = outer(&Spacepoint::position);
  const Int near_index = outer(&Spacepoint::layer);
  const auto near_layer = row_of(geometry.layers, near_index);
  const Mask near_is_disc = near_index >= geometry.cylinders;
  const Pair<Real> pair(row_of(points, triplet(&Triplet::middle))(&Spacepoint::position), near);
  const Real sine = clamp(curvature.value * pair.length / 2, -0.9F, 0.9F);
  const Real cosine = sqrt(1 - square(sine));
  const Real base = pair.length * arc_per_chord(square(sine));
  const HelixOf<Real> helix{near, cosine * pair.chord_x - sine * pair.chord_y,
                            cosine * pair.chord_y + sine * pair.chord_x, pair.rise / base, curvature.value};
  const float max_chi2 = search.options.max_chi2;
  Real kink =
      search.kink_variance(near_layer, near_is_disc, helix.cot_theta, curvature, triplet(&Triplet::curvature_at_1_gev));
  NavigatorOf<Real> navigator;
  for_lanes(wanted, [&](int lane) {
    insert(navigator, lane,
           Navigator(geometry, lane_of(near_index, lane), extract(near, lane), lane_of(pair.rise, lane) > 0, outwards));
  });

  Real score = -unreachable;
  Real ceiling = unreachable;
  for (Int missed = 0; any(wanted);) {
    const CrossingOf<Real> crossing = navigator.next(geometry, helix, wanted);
    wanted = crossing.layer >= 0;
    if (!any(wanted)) continue;
    const auto layer = row_of(geometry.layers, max(crossing.layer, 0));
    const Mask is_disc = crossing.layer >= geometry.cylinders;
    const Prediction<Real> expected(near_layer, near_is_disc, layer, is_disc, base, fabs(crossing.path),
                                    helix.cot_theta, kink);
    const Real variance_aside = expected.noise + curvature.variance * square(expected.sag);
    const Target<Real> target{helix.after(crossing.path), 1 / crossing.path, helix.curvature * crossing.path,
                              1 / variance_aside, 1 / expected.variance_z};
    const Real determinant = variance_aside * expected.variance_z / (1 + square(helix.cot_theta));
    const Real perfect =
        perfect_hit_score(determinant, transverse(target.there.position), occupancy(geometry, search.hits));
    ceiling = min(ceiling, perfect);
    wanted = wanted && ceiling >= needed;
    if (!any(wanted)) continue;
    const WindowOf<Real> window =
        window_on(layer, is_disc, target.there, sqrt(max_chi2 * variance_aside), sqrt(max_chi2 * expected.variance_z));
    WindowHits nearby[lane_count];
    open_windows(geometry, search.hits, crossing.layer, window, wanted, nearby);
    Real chi2 = max_chi2;
    for_lanes(wanted, [&](int lane) {
      const Target<float> own = extract(target, lane);
      float least = max_chi2;
      nearby[lane].for_each([&](int hit) {
        const float misfit = own.chi2(points[hit].position);
        if (misfit < least && search.nodes.is_used[hit] == 0) least = misfit;
      });
      set_lane(chi2, lane, least);
    });
    const Mask found = chi2 < max_chi2;
    score = choose(found, min(perfect - misfit_of(chi2), ceiling), score);
    missed += choose<Int>(crossing.inside, 1, 0);
    wanted = wanted && !found && missed <= search.options.skipped_layers;
    kink *= 1.3F;  // for the layer just crossed
  }
  return score;
}

/// Calls body(first, triplets, lanes) for the queued triplets, a place in each lane.
template <class Body>
void for_each_triplet(const ExecutionSpace& space, const char* label, const Queue<Triplet>& queue, const Body& body) {
  for_each<UnevenPolicy>(
      space, label, {queue.places().capacity / lane_count + 1}, KOKKOS_LAMBDA(int i) {
        const int first = i * lane_count;
        const Mask held = lane_numbers() < queue.held_from(first);
        if (any(held)) body(first, row_of(&queue[0], choose<Int>(held, first + lane_numbers(), first)), held);
      });
}

}  // namespace lorentz::tracking::detail
