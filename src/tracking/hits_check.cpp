#include "tracking/hits_check.hpp"

#include <string>

#include "lorentz/core/error.hpp"

#include "core/parallel.hpp"
#include "tracking/sorting/placement.hpp"

namespace lorentz::tracking::detail {
namespace {

template <class IsSound>
void require_all(const ExecutionSpace& space, int count, const char* item, const char* cause, const IsSound& is_sound) {
  int first = 0;
  Kokkos::parallel_reduce(
      "lorentz::tracking::check_hits", lorentz::detail::LightPolicy(space, 0, count),
      KOKKOS_LAMBDA(int i, int& lowest) { lowest = is_sound(i) ? lowest : min(lowest, i); }, Kokkos::Min<int>(first));
  if (first < count) throw InputError(std::string(item) + ' ' + std::to_string(first) + ' ' + cause);
}

}  // namespace

void require_sound_bins(const ExecutionSpace& space, const GeometryView& geometry, const Span<const int>& bin_start,
                        const Extent& hits, const Workspace& workspace) {
  const int bins = geometry.bins;
  require(bin_start.extent_int(0) == bins + 1, "the sorted event's bins are not this detector's");
  if (workspace.holds(bin_start_label, bin_start.data()) && hits.counts != nullptr) return;
  require_all(
      space, bins + 1, "bin", "does not begin where the last one ends, or the bins do not hold all the hits",
      KOKKOS_LAMBDA(int bin) {
        return (bin == 0 ? bin_start(0) == 0 : bin_start(bin) >= bin_start(bin - 1)) &&
               (bin < bins || bin_start(bins) == hits.size());
      });
}

void require_sound(const ExecutionSpace& space, const GeometryView& geometry, const Hits& hits,
                   const Workspace& workspace) {
  require(hits.measurements.capacity() == hits.points.capacity(), "the hits need one measurement for each point");
  require(hits.points.capacity() <= 2 * max_event_size, "an event may have 16,777,215 measurements at most");
  require_sound_bins(space, geometry, hits.bin_start, hits.points.extent, workspace);
  if (workspace.holds(spacepoints_label, hits.points.items.data()) &&
      workspace.holds(bin_start_label, hits.bin_start.data()))
    return;
  require_all(
      space, hits.points.capacity(), "spacepoint", "is not finite, not on its module's layer or not in its bin",
      KOKKOS_LAMBDA(int i) {
        if (i >= hits.points.size()) return true;
        const Spacepoint point = hits.points[i];
        return i <= max_event_size && point.module >= 0 && point.module < geometry.sensor_count &&
               point.layer == geometry.sensors[point.module].layer && is_finite(point.position) &&
               std::fabs(point.radius - transverse(point.position - geometry.beam)) < 0.01F && point.variance_u > 0 &&
               point.variance_v > 0 && is_in_its_bin(geometry, hits.bin_start.data(), point, i);
      });
}

}  // namespace lorentz::tracking::detail
