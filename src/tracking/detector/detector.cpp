#include "lorentz/tracking/detector.hpp"

#include <utility>

#include "lorentz/core/error.hpp"

namespace lorentz::tracking {

Detector::Detector(const ExecutionSpace& space, Geometry geometry)
    : geometry_(std::make_shared<const Geometry>(std::move(geometry))),
      sensors_(to_device(space, geometry_->sensors())),
      layers_(to_device(space, geometry_->layers())),
      field_(to_device(space, geometry_->field().nodes())),
      view_(geometry_->view()) {
  require(std::fabs(view_.field.at({}).z) >= 0.05F,
          "the field at the origin is below 0.05 T, too weak to measure momenta");
  view_.sensors = sensors_.data();
  view_.layers = layers_.data();
  view_.field = geometry_->field().view(field_.data());
}

}  // namespace lorentz::tracking
