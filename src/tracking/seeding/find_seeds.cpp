#include "lorentz/core/error.hpp"
#include "lorentz/tracking/stages.hpp"

#include "core/allot.hpp"
#include "tracking/hits_check.hpp"
#include "tracking/seeding/triplet_fit.hpp"

namespace lorentz::tracking {
namespace {

using namespace detail;
using namespace lorentz::detail;

/// Whether two seeds with a hit in common run the same way.
LORENTZ_INLINE bool same_particle(const Hits& hits, Vec3 beam, const Seed& a, const Seed& b) {
  constexpr float max_eta_difference = 0.02F;
  constexpr float max_turn_difference = 0.03F;
  struct Shape {
    float curvature, cot_theta, radius;
  };
  const auto shape_of = [&](const Seed& seed) {
    const Spacepoint& inner = hits.points[seed.inner];
    const Spacepoint& outer = hits.points[seed.outer];
    const Pair<float> pair(inner.position, outer.position);
    const float curvature = pair.curvature_from_beam(inner.position - beam, inner.radius, outer.radius);
    return Shape{curvature, pair.rise / arc(pair.length, curvature), inner.radius};
  };
  const Shape first = shape_of(a);
  const Shape second = shape_of(b);
  return square(first.cot_theta - second.cot_theta) < square(max_eta_difference) * (1 + square(first.cot_theta)) &&
         std::fabs(first.curvature - second.curvature) * first.radius < max_turn_difference;
}

/// A particle gives a seed on each of its layers. Each hit goes to the seed that starts furthest in, and a seed that
/// loses a hit to one of the same particle is dropped.
void drop_duplicates(const ExecutionSpace& space, const Hits& hits, Vec3 beam, const Span<const std::uint64_t>& best,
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
          if (owner != i && same_particle(hits, beam, seed_at(owner), seed)) return;
        }
        kept(i) = 1;
      });
  allot(
      space, "lorentz::tracking::collect_seeds", hits.points.extent, seeds.extent, workspace,
      KOKKOS_LAMBDA(int i) { return static_cast<int>(kept(i)); },
      KOKKOS_LAMBDA(int i, int place) { seeds[place] = seed_at(i); });
}

void validate(const SeedOptions& options, const Geometry& geometry) {
  require(options.min_pt > 0 && options.max_d0 >= 0 && options.max_z0 > 0 && options.max_chi2 > 0 && options.mass >= 0,
          "seeding needs a positive min_pt, max_z0 and max_chi2, and a max_d0 and mass that are not negative");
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
  require_sound(space, detector.view(), hits, workspace);
  return workspace.complete(space, [&] {
    const std::size_t capacity = hits.points.capacity();
    const auto seeds = workspace.list<Seed>(space, "lorentz::tracking::seeds", hits.points.capacity() / 10);
    const auto keys = workspace.array<std::uint64_t>(space, "lorentz::tracking::seed_keys", 2 * capacity);
    const Span<std::uint64_t> best(keys.data(), capacity);
    const GeometryView& geometry = detector.view();
    const SeedSearch search = prepare_search(space, geometry, hits, options, known, keys, workspace);
    (options.seeder == Seeder::gbts ? choose_by_graph : choose_confirmed)(space, search, best, workspace);
    drop_duplicates(space, hits, geometry.beam, best, Span<std::uint64_t>(keys.data() + capacity, capacity), seeds,
                    workspace);
    return seeds;
  });
}

}  // namespace lorentz::tracking
