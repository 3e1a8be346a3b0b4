#include "lorentz/tracking/stages.hpp"

#include "core/parallel.hpp"
#include "tracking/hits_check.hpp"
#include "tracking/sorting/placement.hpp"

namespace lorentz::tracking {
namespace {

using namespace detail;

Hits enqueue(const ExecutionSpace& space, const GeometryView& geometry, const SortedMeasurements& sorted,
             Workspace& workspace) {
  const auto measurements = sorted.measurements;
  const int* bin_start = sorted.bin_start.data();
  const auto points = workspace.array<Spacepoint>(space, spacepoints_label, measurements.capacity());
  const Fault disorder = workspace.fault("sorted measurement", "is not usable or not in its bin: sort them again");
  lorentz::detail::for_each(
      space, "lorentz::tracking::form_spacepoints", measurements.extent, KOKKOS_LAMBDA(int i) {
        const int module = measurements[i].module;
        const bool known = module >= 0 && module < geometry.sensor_count;
        const Sensor& sensor = geometry.sensors[known ? module : 0];
        const Measurement m = as_read(measurements[i], sensor);
        const bool usable = known && is_usable(m, sensor);
        points(i) = spacepoint_of(geometry, usable ? m : Measurement{});
        if (!usable || !is_in_its_bin(geometry, bin_start, points(i), i)) disorder.raise(i);
      });
  return {measurements, {points, measurements.extent}, sorted.bin_start, sorted.index_of_input};
}

}  // namespace

Hits form_spacepoints(const ExecutionSpace& space, const Detector& detector, const SortedMeasurements& sorted,
                      Workspace& workspace) {
  require_sound_bins(space, detector.view(), sorted.bin_start, sorted.measurements.extent, workspace);
  return workspace.complete(space, [&] { return enqueue(space, detector.view(), sorted, workspace); });
}

}  // namespace lorentz::tracking
