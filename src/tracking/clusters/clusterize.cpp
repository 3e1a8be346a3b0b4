#include <bit>

#include "lorentz/core/error.hpp"
#include "lorentz/tracking/stages.hpp"

#include "core/allot.hpp"
#include "core/warp.hpp"
#include "tracking/clusters/cell_table.hpp"

namespace lorentz::tracking {
namespace {

using detail::CellTable;
using namespace lorentz::detail;

constexpr int end_of_list = -1;
constexpr int left_out = -2;  // in place of a cell's successor: it is a repeat, or was refused

/// Lock-free union-find. A set's root is its lowest index, so the result does not depend on timing.
struct Forest {
  Span<int> parent;

  [[nodiscard]] LORENTZ_INLINE int root(int i) const {
    int up = peek(&parent(i));
    while (up != i) {
      const int above = peek(&parent(up));
      if (above != up) poke(&parent(i), above);
      i = up;
      up = above;
    }
    return i;
  }

  LORENTZ_INLINE void join(int a, int b) const {
    while (true) {
      a = root(a);
      b = root(b);
      if (a == b) return;
      const int high = max(a, b);
      if (Kokkos::atomic_compare_exchange(&parent(high), high, min(a, b)) == high) return;
    }
  }
};

/// Each cluster's cells, as a linked list in no particular order.
struct Members {
  Span<int> first, next;
};

struct Bounds {
  int low = max_channels, high = -1;

  LORENTZ_INLINE void include(int channel) {
    low = min(low, channel);
    high = max(high, channel);
  }
  [[nodiscard]] LORENTZ_INLINE int width() const { return high - low + 1; }
};

/// The variance of a centroid along one side, in pitches squared.
LORENTZ_INLINE float centroid_variance(Bounds bounds, int channels, bool digital, bool overfull,
                                       const ClusterOptions& options) {
  const int width = bounds.width();
  const auto pick = [&](const float (&errors)[3]) {
    return width == 1 ? errors[0] : width == 2 ? errors[1] : errors[2];
  };
  const bool irregular = overfull || bounds.low == 0 || bounds.high == channels - 1;
  return square(max(digital ? pick(options.digital_error) : pick(options.analog_error),
                    irregular ? options.irregular_error * static_cast<float>(width) : 0.0F));
}

KOKKOS_INLINE_FUNCTION Measurement measure(const Span<const Cell>& cells, const Members& members, int root,
                                           const Sensor* sensors, const ClusterErrors* calibrations,
                                           const ClusterOptions& options) {
  Bounds u;
  Bounds v;
  int count = 0;
  float largest = 0;
  float smallest = Kokkos::Experimental::finite_max_v<float>;
  for (int i = members.first(root); i != end_of_list; i = members.next(i), ++count) {
    const Cell cell = cells(i);
    u.include(cell.channel0);
    v.include(cell.channel1);
    largest = max(largest, cell.value);
    smallest = min(smallest, cell.value);
  }

  // Integer weights make the sums independent of the list's order.
  constexpr float full_weight = 1 << 22;
  const bool digital = smallest == largest;
  std::int64_t total = 0;
  std::int64_t moment_u = 0;
  std::int64_t moment_v = 0;
  for (int i = members.first(root); i != end_of_list; i = members.next(i)) {
    const Cell cell = cells(i);
    const std::int64_t weight =
        digital ? 1 : static_cast<int>(clamp(cell.value / largest, 0.0F, 1.0F) * full_weight) + 1;
    total += weight;
    moment_u += weight * (cell.channel0 - u.low);
    moment_v += weight * (cell.channel1 - v.low);
  }
  const auto centroid = [&](Bounds bounds, std::int64_t moment) {
    return static_cast<float>(bounds.low) + static_cast<float>(moment) / static_cast<float>(total);
  };

  const int module = cells(root).module;
  const Sensor& sensor = sensors[module];
  const bool overfull = count > u.width() + v.width();  // a straight path crosses fewer cells
  Measurement result{module,
                     sensor.origin_u + sensor.pitch_u * centroid(u, moment_u),
                     sensor.origin_v + sensor.pitch_v * centroid(v, moment_v),
                     square(sensor.pitch_u) * centroid_variance(u, sensor.channels_u, digital, overfull, options),
                     square(sensor.pitch_v) * centroid_variance(v, sensor.channels_v, digital, overfull, options),
                     root};
  if (sensor.cluster_errors < 0) return result;
  const auto calibrate = [](float& variance, const float* errors, int width) {
    if (width <= ClusterErrors::widths && errors[width - 1] > 0) variance = square(errors[width - 1]);
  };
  calibrate(result.variance_u, calibrations[sensor.cluster_errors].u, u.width());
  calibrate(result.variance_v, calibrations[sensor.cluster_errors].v, v.width());
  return result;
}

void index_cells(const ExecutionSpace& space, const GeometryView& geometry, const CellTable& table,
                 const Forest& forest, const Members& members, Workspace& workspace) {
  const Fault unknown_module = workspace.fault("cell", "is on an unknown module");
  const Fault outside = workspace.fault("cell", "has a channel outside its module");
  const Fault bad_value = workspace.fault("cell", "has a value that is negative or not finite");
  const Sensor* sensors = geometry.sensors;
  const int sensor_count = geometry.sensor_count;
  clear(space, table.slots);
  for_each(
      space, "lorentz::tracking::index_cells", {table.cells.extent_int(0)}, KOKKOS_LAMBDA(int i) {
        const Cell cell = table.cells(i);
        table.prefetch_after(i, 0);
        forest.parent(i) = i;
        members.first(i) = end_of_list;
        members.next(i) = left_out;
        if (cell.module < 0 || cell.module >= sensor_count) return unknown_module.raise(i);
        const Sensor& sensor = sensors[cell.module];
        if (cell.channel0 >= sensor.channels_u || cell.channel1 >= sensor.channels_v) return outside.raise(i);
        if (!is_finite(cell.value) || cell.value < 0) return bad_value.raise(i);
        members.next(i) = table.insert(i);  // until it is joined
      });
}

void join_neighbours(const ExecutionSpace& space, const CellTable& table, const Forest& forest,
                     const Members& members) {
  for_each(
      space, "lorentz::tracking::join_cells", {table.cells.extent_int(0)}, KOKKOS_LAMBDA(int i) {
        const Cell cell = table.cells(i);
        table.prefetch_after(i, 0);
        table.prefetch_after(i, 1);
        const auto neighbour = [&](int du, int dv) {
          return table.find(cell.module, cell.channel0 + du, cell.channel1 + dv);
        };
        // A repeat joins the cell that was kept, and a side neighbour makes the links to the corners that it touches.
        const Warp warp;
        int first = members.next(i) == left_out ? int{left_out} : table.cell_in(members.next(i));
        members.next(i) = first == i ? end_of_list : left_out;
        if (first == i) first = neighbour(-1, 0);
        warp.rejoin();
        const int second = first == -1 ? neighbour(-1, 1) : -1;
        warp.rejoin();
        if (first == -1) first = neighbour(0, -1);
        warp.rejoin();
        if (first == -1) first = neighbour(-1, -1);
        warp.rejoin();
        if (first >= 0) forest.join(i, first);
        if (second >= 0) forest.join(i, second);
      });
}

Clusters enqueue(const ExecutionSpace& space, const GeometryView& geometry, const Span<const Cell>& cells,
                 Workspace& workspace, const ClusterOptions& options) {
  const std::size_t size = cells.size();
  const Extent all{static_cast<int>(size)};
  // The buffer is asked for in proportion to the cells, so that crossing a power of two does not reallocate it.
  const auto slots = workspace.array<std::uint32_t>(space, "lorentz::tracking::cell_table", 8 * size + 2);
  const CellTable table{cells, Span<std::uint32_t>(slots.data(), std::bit_floor(slots.size()))};
  const Forest forest{workspace.array<int>(space, "lorentz::tracking::cell_parent", size)};
  const Members members{workspace.array<int>(space, "lorentz::tracking::first_cell", size),
                        workspace.array<int>(space, "lorentz::tracking::next_cell", size)};
  const auto source = workspace.array<int>(space, "lorentz::tracking::source_of_cell", size);
  const auto measurements = workspace.list<Measurement>(space, "lorentz::tracking::clusters", all.capacity / 3);

  index_cells(space, geometry, table, forest, members, workspace);
  join_neighbours(space, table, forest, members);
  for_each(
      space, "lorentz::tracking::gather_cells", all, KOKKOS_LAMBDA(int i) {
        const int root = forest.root(i);
        source(i) = root;
        if (members.next(i) != left_out) members.next(i) = Kokkos::atomic_exchange(&members.first(root), i);
      });
  allot(
      space, "lorentz::tracking::count_clusters", all, measurements.extent, workspace,
      KOKKOS_LAMBDA(int i) { return members.first(i) != end_of_list ? 1 : 0; },
      KOKKOS_LAMBDA(int i, int place) { measurements[place].source = i; });
  for_each<UnevenPolicy>(
      space, "lorentz::tracking::measure_clusters", measurements.extent, KOKKOS_LAMBDA(int i) {
        measurements[i] =
            measure(cells, members, measurements[i].source, geometry.sensors, geometry.cluster_errors, options);
      });
  return {measurements, source};
}

}  // namespace

Clusters clusterize(const ExecutionSpace& space, const Detector& detector, const Span<const Cell>& cells,
                    Workspace& workspace, const ClusterOptions& options) {
  require(cells.size() <= max_event_size, "an event may have 16,777,215 cells at most");
  for (int i = 0; i < 3; ++i) {
    require(options.analog_error[i] > 0 && options.digital_error[i] > 0, "cluster errors must be positive");
  }
  return workspace.complete(space, [&] { return enqueue(space, detector.view(), cells, workspace, options); });
}

}  // namespace lorentz::tracking
