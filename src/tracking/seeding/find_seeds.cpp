#include "lorentz/core/error.hpp"
#include "lorentz/tracking/stages.hpp"

#include "core/queue.hpp"
#include "tracking/candidate_check.hpp"
#include "tracking/seeding/triplets.hpp"

namespace lorentz::tracking {
namespace {

using namespace detail;
using namespace lorentz::detail;

/// Threads that share one middle hit.
constexpr int lanes = runs_on_host ? 1 : 4;
constexpr int hits_per_slice = 400000;

Span<const std::uint8_t> mark_used(const ExecutionSpace& space, const Hits& hits, const List<const Candidate>& known,
                                   Workspace& workspace) {
  const auto used = workspace.array<std::uint8_t>(space, "lorentz::tracking::used_hits", hits.points.capacity());
  const CandidateCheck check(workspace);
  clear(space, used);
  for_each<LightPolicy, hit_lanes>(
      space, "lorentz::tracking::mark_used_hits", known.extent, KOKKOS_LAMBDA(int i) {
        check.for_each_hit(known[i / hit_lanes], i, hits.points.size(), [&](int hit) { used(hit) = 1; });
      });
  return used;
}

/// Finds the best confirmed triplet of every `slices`-th middle hit.
void search(const ExecutionSpace& space, const GeometryView& geometry, const Hits& hits,
            const Span<const std::uint8_t>& used, const SeedOptions& options, int slice, int slices,
            const Span<std::uint64_t>& best, Workspace& workspace) {
  const int capacity = hits.points.capacity();
  const Queue<Doublet> doublets(space, workspace, "lorentz::tracking::doublets", "lorentz::tracking::doublet_counts",
                                4 * capacity);
  const Queue<Triplet> triplets(space, workspace, "lorentz::tracking::triplets", "lorentz::tracking::triplet_counts",
                                capacity);
  for_each<UnevenPolicy, lanes>(
      space, "lorentz::tracking::find_doublets", {capacity / slices + 1}, KOKKOS_LAMBDA(int i) {
        const int index = i / lanes * slices + slice;
        if (index >= hits.points.size() || used(index) != 0) return;
        const Spacepoint& middle = hits.points[index];
        if (geometry.layers[middle.layer].pitch > options.max_pitch) return;
        const float tesla = max(std::fabs(geometry.field.at(middle.position).z), 0.01F);
        find_doublets<lanes>({geometry, hits, used, options, curvature_per_tesla * tesla}, index, i % lanes,
                             [&](const Doublet& doublet) { doublets.push(i, doublet); });
      });
  for_each<UnevenPolicy>(
      space, "lorentz::tracking::find_triplets", doublets.places(), KOKKOS_LAMBDA(int i) {
        if (!doublets.holds(i)) return;
        find_triplets(
            {geometry, hits, used, options, doublets[i].curvature_at_1_gev}, doublets[i],
            [&](int inner, float score, Curvature curvature) { triplets.push(i, {i, inner, score, curvature}); });
      });
  for_each<UnevenPolicy>(
      space, "lorentz::tracking::confirm_triplets", triplets.places(), KOKKOS_LAMBDA(int i) {
        if (!triplets.holds(i)) return;
        const Triplet triplet = triplets[i];
        const Doublet doublet = doublets[triplet.doublet];
        const float score = confirm({geometry, hits, used, options, doublet.curvature_at_1_gev}, doublet, triplet);
        if (score > options.min_score)
          Kokkos::atomic_max(&best(doublet.middle), TripletKey::of(score, triplet.inner, doublet.outer).bits);
      });
}

/// Whether two seeds with a hit in common run the same way.
LORENTZ_INLINE bool same_particle(const Hits& hits, const Seed& a, const Seed& b) {
  constexpr float max_eta_difference = 0.02F;
  constexpr float max_turn_difference = 0.03F;
  struct Shape {
    float curvature, cot_theta, radius;
  };
  const auto shape_of = [&](const Seed& seed) {
    const Spacepoint& inner = hits.points[seed.inner];
    const Spacepoint& outer = hits.points[seed.outer];
    const Pair pair = pair_of(inner.position, outer.position);
    const float curvature = curvature_from_beam(pair, inner.position, inner.radius, outer.radius);
    return Shape{curvature, pair.rise / arc(pair.length, curvature), inner.radius};
  };
  const Shape first = shape_of(a);
  const Shape second = shape_of(b);
  return square(first.cot_theta - second.cot_theta) < square(max_eta_difference) * (1 + square(first.cot_theta)) &&
         std::fabs(first.curvature - second.curvature) * first.radius < max_turn_difference;
}

/// A particle gives a seed on each of its layers. Each hit goes to the seed that starts furthest in, and a seed that
/// loses a hit to one of the same particle is dropped.
void drop_duplicates(const ExecutionSpace& space, const Hits& hits, const Span<const std::uint64_t>& best,
                     const Span<std::uint64_t>& claim, const List<Seed>& seeds, Workspace& workspace) {
  const auto kept = workspace.array<std::uint8_t>(space, "lorentz::tracking::kept_seeds", hits.points.capacity());
  const auto seed_at = KOKKOS_LAMBDA(int middle) {
    const TripletKey key{best(middle)};
    return Seed{key.inner(), middle, key.outer()};
  };
  for_each(
      space, "lorentz::tracking::claim_seed_hits", hits.points.extent, KOKKOS_LAMBDA(int i) {
        if (best(i) == 0) return;
        const Seed seed = seed_at(i);
        const std::uint64_t bid =
            static_cast<std::uint64_t>(~bits_of(hits.points[i].radius)) << 32 | static_cast<unsigned>(i);
        for (const int hit : {seed.inner, seed.middle, seed.outer}) Kokkos::atomic_max(&claim(hit), bid);
      });
  for_each(
      space, "lorentz::tracking::drop_duplicate_seeds", hits.points.extent, KOKKOS_LAMBDA(int i) {
        kept(i) = 0;
        if (best(i) == 0) return;
        const Seed seed = seed_at(i);
        for (const int hit : {seed.inner, seed.middle, seed.outer}) {
          const int owner = static_cast<int>(claim(hit) & max_event_size);
          if (owner != i && same_particle(hits, seed_at(owner), seed)) return;
        }
        kept(i) = 1;
      });
  allot(
      space, "lorentz::tracking::collect_seeds", hits.points.extent, seeds.extent,
      KOKKOS_LAMBDA(int i) { return static_cast<int>(kept(i)); },
      KOKKOS_LAMBDA(int i, int place) { seeds[place] = seed_at(i); });
}

void validate(const SeedOptions& options, const Geometry& geometry) {
  require(options.min_pt > 0 && options.max_d0 >= 0 && options.max_z0 > 0 && options.max_chi2 > 0,
          "seeding needs a positive min_pt, max_z0 and max_chi2, and a max_d0 that is not negative");
  require(options.skipped_layers >= 0 && options.skipped_layers <= 2, "seeding can skip 0, 1 or 2 layers");
  int fine = 0;
  for (const Layer& layer : geometry.layers()) fine += layer.pitch <= options.max_pitch ? 1 : 0;
  require(fine >= 2 && geometry.layers().size() >= 4,
          "seeding needs four layers, two of them with a pitch of at most max_pitch (0.3 mm by default) both ways");
}

}  // namespace

List<Seed> find_seeds(const ExecutionSpace& space, const Detector& detector, const Hits& hits, Workspace& workspace,
                      const SeedOptions& options, const List<const Candidate>& known) {
  validate(options, detector.geometry());
  return workspace.complete(space, [&] {
    const std::size_t capacity = hits.points.capacity();
    const auto seeds = workspace.list<Seed>(space, "lorentz::tracking::seeds", hits.points.capacity() / 12);
    const auto keys = workspace.array<std::uint64_t>(space, "lorentz::tracking::seed_keys", 2 * capacity);
    const Span<std::uint64_t> best(keys.data(), capacity);
    clear(space, keys);
    const auto used = mark_used(space, hits, known, workspace);
    // Doublets grow as the square of the hits, so a large event goes through the queues a slice at a time.
    const int slices = 1 + static_cast<int>(square(static_cast<double>(capacity) / hits_per_slice));
    for (int slice = 0; slice < slices; ++slice)
      search(space, detector.view(), hits, used, options, slice, slices, best, workspace);
    drop_duplicates(space, hits, best, Span<std::uint64_t>(keys.data() + capacity, capacity), seeds, workspace);
    return seeds;
  });
}

}  // namespace lorentz::tracking
