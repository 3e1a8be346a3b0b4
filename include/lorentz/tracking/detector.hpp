#pragma once

#include <atomic>
#include <memory>

#include "lorentz/core/list.hpp"
#include "lorentz/tracking/geometry.hpp"

namespace lorentz::tracking {

/// A Geometry on the device. It never changes; copies are cheap and share it, across threads and instances.
class Detector {
 public:
  Detector(const ExecutionSpace& space, Geometry geometry, FieldStorage storage = default_field_storage);

  [[nodiscard]] const Geometry& geometry() const { return *geometry_; }

  /// For kernels.
  [[nodiscard]] const GeometryView& view() const { return view_; }

 private:
  friend class Pipeline;

  std::shared_ptr<const Geometry> geometry_;
  std::vector<std::shared_ptr<const void>> tables_;
  GeometryView view_;
  std::shared_ptr<std::atomic<int>> events_in_flight_ = std::make_shared<std::atomic<int>>();
};

}  // namespace lorentz::tracking
