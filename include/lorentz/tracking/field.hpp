#pragma once

#include <vector>

#include "lorentz/core/vector.hpp"

namespace lorentz::tracking {

/// The curvature, in 1/mm, of a unit charge of 1 GeV across a field of 1 T.
inline constexpr float curvature_per_tesla = 0.000299792458F;

/// A magnetic field with its axis along z.
class Field {
 public:
  static Field constant(double tesla);

  /// A thin current sheet with this field at its centre.
  static Field solenoid(double tesla, double radius, double length, Vec3d centre = {});

  /// The exact value.
  [[nodiscard]] Vec3d at(Vec3d position) const;

  [[nodiscard]] Vec3d centre() const { return centre_; }

  /// The distance over which the field changes; 0 for a constant one.
  [[nodiscard]] double scale() const { return min(radius_, length_); }

 private:
  double tesla_ = 0, radius_ = 0, length_ = 0;
  Vec3d centre_;
};

/// Interpolates a FieldTable's nodes, wherever they are held.
struct FieldView {
  struct alignas(8) Node {
    float radial_per_mm = 0;  ///< B_r / r, which is smooth on the axis
    float axial = 0;
  };

  const Node* nodes = nullptr;
  Vec3 centre;
  float nodes_per_mm = 0;
  int radial_nodes = 0, axial_nodes = 0;

  /// Beyond the table, the nodes at its edge hold.
  [[nodiscard]] LORENTZ_INLINE Vec3 at(Vec3 position) const {
    const Vec3 d = position - centre;
    const float r = clamp(transverse(d) * nodes_per_mm, 0.0F, static_cast<float>(radial_nodes) - 1.001F);
    const float z = clamp(std::fabs(d.z) * nodes_per_mm, 0.0F, static_cast<float>(axial_nodes) - 1.001F);
    const int i = static_cast<int>(r);
    const int j = static_cast<int>(z);
    const float across = r - static_cast<float>(i);
    const int k = j * radial_nodes + i;
    const Node node = mix(mix(nodes[k], nodes[k + 1], across),
                          mix(nodes[k + radial_nodes], nodes[k + radial_nodes + 1], across), z - static_cast<float>(j));
    const float radial = d.z < 0 ? -node.radial_per_mm : node.radial_per_mm;
    return {radial * d.x, radial * d.y, node.axial};
  }

 private:
  LORENTZ_INLINE static Node mix(Node a, Node b, float t) {
    return {a.radial_per_mm + t * (b.radial_per_mm - a.radial_per_mm), a.axial + t * (b.axial - a.axial)};
  }
};

/// A field sampled on a grid in r and |z| about its centre, over a cylinder round the origin.
class FieldTable {
 public:
  FieldTable(const Field& field, double radius, double half_length);

  [[nodiscard]] const std::vector<FieldView::Node>& nodes() const { return nodes_; }

  /// A view that reads `nodes`, a copy of this table's.
  [[nodiscard]] FieldView view(const FieldView::Node* nodes) const {
    FieldView result = shape_;
    result.nodes = nodes;
    return result;
  }

 private:
  FieldView shape_;
  std::vector<FieldView::Node> nodes_;
};

}  // namespace lorentz::tracking
