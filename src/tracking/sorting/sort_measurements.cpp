#include "lorentz/core/error.hpp"
#include "lorentz/tracking/stages.hpp"

#include "core/counting_sort.hpp"
#include "tracking/sorting/placement.hpp"

namespace lorentz::tracking {
namespace {

using namespace detail;
using namespace lorentz::detail;

/// The order within a bin. The input's own order only decides between measurements at the very same place.
LORENTZ_INLINE bool precedes(const Measurement& a, int index_a, const Measurement& b, int index_b) {
  if (a.module != b.module) return a.module < b.module;
  if (a.u != b.u) return a.u < b.u;
  if (a.v < b.v || b.v < a.v) return a.v < b.v;
  return index_a < index_b;
}

/// A counting sort by bin, then each measurement's rank among the few of its bin.
SortedMeasurements enqueue(const ExecutionSpace& space, const GeometryView& geometry,
                           const List<const Measurement>& input, Workspace& workspace) {
  const int capacity = input.capacity();
  const Bins bins{workspace.array<int>(space, bin_start_label, geometry.bins + 1),
                  workspace.array<int>(space, "lorentz::tracking::measurements_by_bin", capacity),
                  workspace.array<int>(space, "lorentz::tracking::bin_of_measurement", capacity),
                  workspace.array<int>(space, "lorentz::tracking::arrival_in_bin", capacity)};
  const auto sorted = workspace.list<Measurement>(space, "lorentz::tracking::sorted_measurements", capacity);
  const auto index_of_input = workspace.array<int>(space, "lorentz::tracking::index_of_input", capacity);
  const Fault unknown_module = workspace.fault("measurement", "is on an unknown module");
  const Fault unusable = workspace.fault("measurement", "is outside its module, or has no finite, positive variance");

  counting_sort(
      space, "lorentz::tracking::bin_measurements", input.extent, bins, workspace, KOKKOS_LAMBDA(int i) {
        const int module = input[i].module;
        const bool known = module >= 0 && module < geometry.sensor_count;
        const Measurement m = known ? as_read(input[i], geometry.sensors[module]) : input[i];
        if (!known || !is_usable(m, geometry.sensors[module])) {
          (known ? unusable : unknown_module).raise(i);
          return int{Bins::left_out};
        }
        return bin_of(geometry, spacepoint_of(geometry, m));
      });
  // The loop has one more turn than there can be measurements, so that an empty event gets its size too.
  for_each(
      space, "lorentz::tracking::order_bins", {capacity + 1}, KOKKOS_LAMBDA(int i) {
        if (i == capacity) sorted.extent.resize(bins.start(geometry.bins));
        if (i == capacity) return;
        index_of_input(i) = -1;
        if (i >= input.size() || bins.bin_of(i) == Bins::left_out) return;
        const Measurement m = input[i];
        const int place = bins.place_of(i, [&](int other) { return precedes(input[other], other, m, i); });
        sorted[place] = m;
        index_of_input(i) = place;
      });
  return {sorted, bins.start, index_of_input};
}

}  // namespace

SortedMeasurements sort_measurements(const ExecutionSpace& space, const Detector& detector,
                                     const List<const Measurement>& measurements, Workspace& workspace) {
  require(measurements.extent.counts != nullptr || measurements.items.size() <= max_event_size,
          "an event may have 16,777,215 measurements at most");
  return workspace.complete(space, [&] { return enqueue(space, detector.view(), measurements, workspace); });
}

}  // namespace lorentz::tracking
