#include "lorentz/tracking/stages.hpp"

#include "core/parallel.hpp"

namespace lorentz::tracking {
namespace {

Hits enqueue(const ExecutionSpace& space, const Sensor* sensors, const SortedMeasurements& sorted,
             Workspace& workspace) {
  const auto measurements = sorted.measurements;
  const auto points = workspace.array<Spacepoint>(space, "lorentz::tracking::spacepoints", measurements.capacity());
  lorentz::detail::for_each(
      space, "lorentz::tracking::form_spacepoints", measurements.extent, KOKKOS_LAMBDA(int i) {
        const Measurement m = measurements[i];
        const Sensor& sensor = sensors[m.module];
        const Vec3 position = sensor.to_global(m.u, m.v);
        points(i) = {position, transverse(position), m.variance_u, m.variance_v, m.module, sensor.layer};
      });
  return {measurements, {points, measurements.extent}, sorted.bin_start};
}

}  // namespace

Hits form_spacepoints(const ExecutionSpace& space, const Detector& detector, const SortedMeasurements& sorted,
                      Workspace& workspace) {
  return workspace.complete(space, [&] { return enqueue(space, detector.view().sensors, sorted, workspace); });
}

}  // namespace lorentz::tracking
