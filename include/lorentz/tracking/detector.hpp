#pragma once

#include <memory>

#include "lorentz/core/list.hpp"
#include "lorentz/tracking/geometry.hpp"

namespace lorentz::tracking {

/// A Geometry on the device. It never changes; copies are cheap and share it, across threads and instances.
class Detector {
 public:
  Detector(const ExecutionSpace& space, Geometry geometry);

  [[nodiscard]] const Geometry& geometry() const { return *geometry_; }

  /// For kernels.
  [[nodiscard]] const GeometryView& view() const { return view_; }

 private:
  std::shared_ptr<const Geometry> geometry_;
  Kokkos::View<Sensor*, MemorySpace> sensors_;
  Kokkos::View<Layer*, MemorySpace> layers_;
  Kokkos::View<FieldView::Node*, MemorySpace> field_;
  GeometryView view_;
};

}  // namespace lorentz::tracking
