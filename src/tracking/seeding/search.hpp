#pragma once

// What the steps of seeding share.

#include "lorentz/tracking/stages.hpp"

#include "core/queue.hpp"
#include "tracking/kalman/material.hpp"
#include "tracking/navigation/window.hpp"

namespace lorentz::tracking::detail {

/// What the search about a middle hit starts from.
struct alignas(16) Site {
  float phi = 0, curvature_at_1_gev = 0;
  float max_d0 = 0;          ///< scattering included
  int first_neighbour = -1;  ///< its place in GeometryView::first_neighbour; -1 if it can be no middle hit
};

/// The free hits of the layers that seeds are made on, in their order, as arrays that lanes can read in runs.
struct Nodes {
  Extent extent;
  float *x, *y, *z, *radius;  ///< x and y are from the beam
  int* hit;
  Site* sites;
  int* bin_start;
  std::uint8_t* is_used;  ///< for every hit
};

/// Three hits that passed the quick tests.
struct alignas(16) Triplet {
  int inner, middle, outer;
  float curvature_at_1_gev;
};

/// A triplet's score and its inner and outer hits, in one word whose maximum is the best. Zero is none.
struct TripletKey {
  std::uint64_t bits = 0;

  LORENTZ_INLINE static TripletKey of(float score, int inner, int outer) {
    const auto rank = static_cast<std::uint64_t>(clamp(score * 512 + 16384, 1.0F, 65535.0F));
    return {rank << 48 | static_cast<std::uint64_t>(inner) << 24 | static_cast<std::uint64_t>(outer)};
  }
  /// A lower score cannot displace it.
  [[nodiscard]] LORENTZ_INLINE float least_rival() const { return (static_cast<float>(bits >> 48) - 16385) / 512; }
  [[nodiscard]] LORENTZ_INLINE int inner() const { return static_cast<int>(bits >> 24) & max_event_size; }
  [[nodiscard]] LORENTZ_INLINE int outer() const { return static_cast<int>(bits & max_event_size); }
};

/// The curvature across the beam, with its error.
template <class R>
struct Curvature {
  R value = 0, variance = 0;
};

/// Scattering further in makes a track seem to miss the beam, by about this share of the radius for each unit of kink.
inline constexpr float miss_per_kink = 0.6F;

struct SeedSearch {
  GeometryView geometry;
  Hits hits;
  Nodes nodes;
  SeedOptions options;

  /// The variance of the kink across the beam where a helix crosses a layer.
  template <class LayerRow, class R>
  [[nodiscard]] LORENTZ_INLINE R kink_variance(const LayerRow& layer, MaskOf<R> is_disc, R cot_theta,
                                               Curvature<R> curvature, R curvature_at_1_gev) const {
    constexpr float log_term = 0.87F;  // Highland's correction for thin layers, and a margin
    constexpr float stiffest = 0.3F;   // 1 / GeV: below this, the approximations here outweigh scattering
    const R inverse_pt_squared =
        min((square(curvature.value) + curvature.variance) / square(curvature_at_1_gev), 1 / square(options.min_pt));
    const R secant_squared = 1 + square(cot_theta);
    const R slant = sqrt(secant_squared) / choose<R>(is_disc, max(fabs(cot_theta), 0.3F), 1);
    const R material = layer(&Layer::material) + layer(&Layer::wall_material);
    return square(highland_momentum * log_term) * geometry.thickness<R>(material, is_disc, slant) *
           (inverse_pt_squared + square(stiffest)) * (1 + square(options.mass) * inverse_pt_squared / secant_squared);
  }

  /// The variance of the distance by which a track through a hit at this radius seems to miss the beam.
  template <class R>
  [[nodiscard]] LORENTZ_INLINE R miss_variance(R kink, R radius) const {
    return square(options.max_d0) / options.max_chi2 + kink * square(miss_per_kink * radius);
  }
};

/// The variance in z, at a given radius, that a layer's pitch leaves a track with.
template <class LayerRow, class R>
LORENTZ_INLINE R z_variance(const LayerRow& layer, MaskOf<R> is_disc, R cot_theta) {
  return layer(&Layer::variance_along) * choose<R>(is_disc, square(cot_theta), 1);
}

/// Also clears `keys`, which has two for each hit.
SeedSearch prepare_search(const ExecutionSpace& space, const GeometryView& geometry, const Hits& hits,
                          const SeedOptions& options, const List<const Candidate>& known,
                          const Span<std::uint64_t>& keys, Workspace& workspace);

/// Queues the triplets of every `slices`-th middle hit.
Queue<Triplet> find_triplets(const ExecutionSpace& space, const SeedSearch& search, int slice, int slices,
                             Workspace& workspace);

/// Each seeder leaves the TripletKey of a seed at its middle hit.
void choose_confirmed(const ExecutionSpace& space, const SeedSearch& search, const Span<std::uint64_t>& best,
                      Workspace& workspace);
void choose_by_graph(const ExecutionSpace& space, const SeedSearch& search, const Span<std::uint64_t>& best,
                     Workspace& workspace);

}  // namespace lorentz::tracking::detail
