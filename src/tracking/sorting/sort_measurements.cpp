#include "lorentz/core/error.hpp"
#include "lorentz/tracking/stages.hpp"

#include "core/parallel.hpp"

namespace lorentz::tracking {
namespace {

using namespace lorentz::detail;

constexpr int refused = -1;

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
  const int bins = geometry.bins;
  const auto start = workspace.array<int>(space, "lorentz::tracking::bin_start", bins + 1);
  const auto bin_of = workspace.array<int>(space, "lorentz::tracking::bin_of_measurement", capacity);
  const auto arrival = workspace.array<int>(space, "lorentz::tracking::arrival_in_bin", capacity);
  const auto by_bin = workspace.array<int>(space, "lorentz::tracking::measurements_by_bin", capacity);
  const auto sorted = workspace.list<Measurement>(space, "lorentz::tracking::sorted_measurements", capacity);
  const Fault unknown_module = workspace.fault("measurement", "is on an unknown module");
  const Fault unusable = workspace.fault("measurement", "is outside its module, or has no finite, positive variance");

  clear(space, start);
  for_each(
      space, "lorentz::tracking::bin_measurements", input.extent, KOKKOS_LAMBDA(int i) {
        const Measurement m = input[i];
        bin_of(i) = refused;
        if (m.module < 0 || m.module >= geometry.sensor_count) return unknown_module.raise(i);
        const Sensor& sensor = geometry.sensors[m.module];
        if (!is_usable(m, sensor)) return unusable.raise(i);
        const Layer& layer = geometry.layers[sensor.layer];
        const Vec3 point = sensor.to_global(m.u, m.v);
        bin_of(i) = layer.bin(Layer::column(fast_atan2(point.y, point.x)), layer.row(layer.along(point)));
        arrival(i) = Kokkos::atomic_fetch_add(&start(bin_of(i)), 1);
      });
  Kokkos::parallel_scan(
      "lorentz::tracking::sum_bins", LightPolicy(space, 0, bins + 1), KOKKOS_LAMBDA(int bin, int& sum, bool final) {
        const int count = start(bin);
        if (final) start(bin) = sum;
        if (final && bin == bins) sorted.extent.resize(sum);
        sum += count;
      });
  for_each(
      space, "lorentz::tracking::fill_bins", input.extent, KOKKOS_LAMBDA(int i) {
        if (bin_of(i) != refused) by_bin(start(bin_of(i)) + arrival(i)) = i;
      });
  for_each(
      space, "lorentz::tracking::order_bins", input.extent, KOKKOS_LAMBDA(int i) {
        const int bin = bin_of(i);
        if (bin == refused) return;
        const Measurement m = input[i];
        int place = start(bin);
        for (int k = place, end = start(bin + 1); k < end; ++k) {
          const int other = by_bin(k);
          if (other != i && precedes(input[other], other, m, i)) ++place;
        }
        sorted[place] = m;
      });
  return {sorted, start};
}

}  // namespace

SortedMeasurements sort_measurements(const ExecutionSpace& space, const Detector& detector,
                                     const List<const Measurement>& measurements, Workspace& workspace) {
  require(measurements.extent.counts != nullptr || measurements.items.size() <= max_event_size,
          "an event may have 16,777,215 measurements at most");
  return workspace.complete(space, [&] { return enqueue(space, detector.view(), measurements, workspace); });
}

}  // namespace lorentz::tracking
