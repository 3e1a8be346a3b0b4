#include "lorentz/core/error.hpp"
#include "lorentz/tracking/stages.hpp"

#include "core/counting_sort.hpp"

namespace lorentz::tracking {
namespace {

using namespace lorentz::detail;

LORENTZ_INLINE bool is_usable(const Measurement& m, const Sensor& sensor) {
  // Some slack, for positions that were smeared or shifted over the edge.
  const auto on_module = [](float x, int channels, float pitch) {
    return std::fabs(x) <= static_cast<float>(channels) * pitch * 0.55F + 2 * pitch;
  };
  return on_module(m.u, sensor.channels_u, sensor.pitch_u) && on_module(m.v, sensor.channels_v, sensor.pitch_v) &&
         m.variance_u > 0 && m.variance_v > 0 && is_finite(m.variance_u + m.variance_v);
}

/// The order within a bin. The input's own order only decides between measurements at the very same place.
LORENTZ_INLINE bool precedes(const Measurement& a, int index_a, const Measurement& b, int index_b) {
  if (a.module != b.module) return a.module < b.module;
  if (a.u != b.u) return a.u < b.u;
  if (a.v != b.v) return a.v < b.v;
  return index_a < index_b;
}

/// A counting sort by bin, then each measurement's rank among the few of its bin.
SortedMeasurements enqueue(const ExecutionSpace& space, const GeometryView& geometry,
                           const List<const Measurement>& input, Workspace& workspace) {
  const int capacity = input.capacity();
  const Bins bins{workspace.array<int>(space, "lorentz::tracking::bin_start", geometry.bins + 1),
                  workspace.array<int>(space, "lorentz::tracking::measurements_by_bin", capacity),
                  workspace.array<int>(space, "lorentz::tracking::bin_of_measurement", capacity),
                  workspace.array<int>(space, "lorentz::tracking::arrival_in_bin", capacity)};
  const auto sorted = workspace.list<Measurement>(space, "lorentz::tracking::sorted_measurements", capacity);
  const Fault unknown_module = workspace.fault("measurement", "is on an unknown module");
  const Fault unusable = workspace.fault("measurement", "is outside its module, or has no finite, positive variance");

  counting_sort(
      space, "lorentz::tracking::bin_measurements", input.extent, bins, KOKKOS_LAMBDA(int i) {
        const Measurement m = input[i];
        const bool known = m.module >= 0 && m.module < geometry.sensor_count;
        if (!known || !is_usable(m, geometry.sensors[m.module])) {
          (known ? unusable : unknown_module).raise(i);
          return int{Bins::left_out};
        }
        const Sensor& sensor = geometry.sensors[m.module];
        const Layer& layer = geometry.layers[sensor.layer];
        const Vec3 point = sensor.to_global(m.u, m.v);
        return layer.bin(Layer::column(fast_atan2(point.y, point.x)), layer.row(layer.along(point)));
      });
  // The loop has one more turn than there can be measurements, so that an empty event gets its size too.
  for_each(
      space, "lorentz::tracking::order_bins", {capacity + 1}, KOKKOS_LAMBDA(int i) {
        if (i == capacity) sorted.extent.resize(bins.start(geometry.bins));
        if (i >= input.size() || bins.bin_of(i) == Bins::left_out) return;
        const Measurement m = input[i];
        sorted[bins.place_of(i, [&](int other) { return precedes(input[other], other, m, i); })] = m;
      });
  return {sorted, bins.start};
}

}  // namespace

SortedMeasurements sort_measurements(const ExecutionSpace& space, const Detector& detector,
                                     const List<const Measurement>& measurements, Workspace& workspace) {
  require(measurements.extent.counts != nullptr || measurements.items.size() <= max_event_size,
          "an event may have 16,777,215 measurements at most");
  return workspace.complete(space, [&] { return enqueue(space, detector.view(), measurements, workspace); });
}

}  // namespace lorentz::tracking
