#include "lorentz/tracking/field.hpp"

#include <cmath>
#include <numbers>

#include "lorentz/core/error.hpp"

namespace lorentz::tracking {
namespace {

constexpr double max_tesla = 100;

struct AxialField {
  double radial, axial;
};

/// One end's share of the field of a current sheet of unit radius and unit strength, at radius r and a distance z.
AxialField end_term(double r, double z) {
  constexpr double near = 1e-4;  // the closed form is singular on the axis and on the sheet
  if (r < near) return {-r / (4 * std::pow(1 + z * z, 1.5)), z / (2 * std::sqrt(1 + z * z))};
  if (std::fabs(r - 1) < near) r = 1 - near;
  const double reach = std::hypot(1 + r, z);
  const double m = 4 * r / square(reach);
  const double k = std::sqrt(m);
  const double first = std::comp_ellint_1(k);
  const double third = std::comp_ellint_3(k, 4 * r / square(1 + r));
  return {((m - 2) * first + 2 * std::comp_ellint_2(k)) / (m * reach * std::numbers::pi),
          z * (first + (1 - r) / (1 + r) * third) / (2 * std::numbers::pi * reach)};
}

}  // namespace

Field Field::constant(double tesla) {
  require(std::fabs(tesla) <= max_tesla, "the field must be a number of tesla, 100 at most");
  Field field;
  field.tesla_ = tesla;
  return field;
}

Field Field::solenoid(double tesla, double radius, double length, Vec3d centre) {
  require(radius >= 1 && length >= 1 && radius <= 1e6 && length <= 1e6,
          "a solenoid's radius and length must be between 1 and 1e6 mm");
  require(norm(centre) <= 1e6, "a solenoid's centre must be within 1e6 mm of the origin");
  Field field = constant(tesla);
  field.radius_ = radius;
  field.length_ = length;
  field.centre_ = centre;
  return field;
}

Field Field::map(const FieldMap& map) {
  Field field;
  field.map_ = std::make_shared<const FieldTable>(map);
  return field;
}

Vec3d Field::at(Vec3d position) const {
  if (map_) return map_->view(map_->nodes().data()).at(position.as<float>()).as<double>();
  if (radius_ == 0) return {0, 0, tesla_};
  const Vec3d d = (1 / radius_) * (position - centre_);
  const double r = transverse(d);
  const double half = length_ / (2 * radius_);
  const AxialField back = end_term(r, d.z + half);
  const AxialField front = end_term(r, d.z - half);
  const double strength = tesla_ / (2 * end_term(0, half).axial);
  const double radial = r > 0 ? strength * (back.radial - front.radial) / r : 0;
  return {radial * d.x, radial * d.y, strength * (back.axial - front.axial)};
}

}  // namespace lorentz::tracking
