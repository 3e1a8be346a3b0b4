#pragma once

#include <array>
#include <memory>
#include <vector>

#include "lorentz/core/vector.hpp"

namespace lorentz::tracking {

/// The curvature, in 1/mm, of a unit charge of 1 GeV across a field of 1 T.
inline constexpr float curvature_per_tesla = 0.000299792458F;

/// Values of a field on a regular grid.
struct FieldMap {
  /// The grid's axes are r and z and its values (B_r, 0, B_z), not x, y and z and (B_x, B_y, B_z).
  bool cylindrical = false;
  Vec3 low{}, high{};           ///< its first and last node; a cylindrical one's are (r, z, 0)
  std::array<int, 3> counts{};  ///< its nodes along each axis
  std::vector<Vec3> values{};   ///< the first axis runs fastest
};

inline constexpr int max_field_nodes = 1 << 26;

/// Where a device holds a field. Only CUDA has textures; elsewhere both mean memory.
enum class FieldStorage : std::uint8_t { memory, texture };
inline constexpr FieldStorage default_field_storage = FieldStorage::texture;

/// Interpolates a FieldTable's nodes, wherever they are held.
struct FieldView {
  struct alignas(16) Node {
    Vec3 value;  ///< on a cylindrical grid B_r / r, which is smooth on the axis, 0 and B_z
    float unused = 0;
  };

  const Node* nodes = nullptr;
  unsigned long long texture = 0;  ///< if not 0, a CUDA texture that device code reads instead
  Vec3 centre;                     ///< of the symmetries
  Vec3 low, nodes_per_mm;
  int count_x = 1, count_y = 1, count_z = 1;
  bool cylindrical = false;
  bool mirror_xy = false, mirror_z = false;  ///< the grid holds the positive side only, of a field like a solenoid's

  /// Beyond the table, the nodes at its edge hold.
  template <class R>
  [[nodiscard]] LORENTZ_INLINE Vector3<R> at(const Vector3<R>& position) const {
    using namespace lorentz::detail;
    if (count_x == 1) return nodes[0].value.as<R>();
    const Vector3<R> d = position - centre.as<R>();
    const R z = mirror_z ? fabs(d.z) : d.z;
    const R flip = mirror_z ? copysign(R(1), d.z) : R(1);
    const Vector3<R> b = sample(cylindrical ? Vector3<R>{transverse(d), z, 0}
                                : mirror_xy ? Vector3<R>{fabs(d.x), fabs(d.y), z}
                                            : Vector3<R>{d.x, d.y, z});
    if (cylindrical) return {flip * b.x * d.x, flip * b.x * d.y, b.z};
    if (mirror_xy) return {copysign(R(1), d.x) * flip * b.x, copysign(R(1), d.y) * flip * b.y, b.z};
    return {flip * b.x, flip * b.y, b.z};
  }
  [[nodiscard]] LORENTZ_INLINE Vec3 at(const Vec3& position) const { return at<float>(position); }

 private:
  template <class R>
  [[nodiscard]] LORENTZ_INLINE Vector3<R> sample(const Vector3<R>& point) const {
    using namespace lorentz::detail;
    const Vector3<R> d = point - low.as<R>();
    const Vector3<R> index{d.x * nodes_per_mm.x, d.y * nodes_per_mm.y, d.z * nodes_per_mm.z};
#ifdef __CUDA_ARCH__
    if (texture != 0) {
      const float4 value = tex3D<float4>(texture, index.x + 0.5F, index.y + 0.5F, index.z + 0.5F);
      return {value.x, value.y, value.z};
    }
#endif
    IntOf<R> first = 0;
    const auto split = [&](R x, int count, int stride) LORENTZ_INLINE_LAMBDA {
      const R within = clamp(x, 0.0F, static_cast<float>(count - 1));
      const IntOf<R> below = min(to_int(within), count - 2);
      first += below * stride;
      return within - to_real(below);
    };
    const int plane = count_x * count_y;
    const Vector3<R> share{split(index.x, count_x, 1), split(index.y, count_y, count_x),
                           cylindrical ? R(0) : split(index.z, count_z, plane)};
    const Vector3<R> below = bilinear(first, share);
    return cylindrical ? below : mix(below, bilinear(first + plane, share), share.z);
  }

  template <class R>
  [[nodiscard]] LORENTZ_INLINE Vector3<R> bilinear(lorentz::detail::IntOf<R> first, const Vector3<R>& share) const {
    using lorentz::detail::row_of;
    return mix(
        mix(row_of(nodes, first)(&Node::value), row_of(nodes + 1, first)(&Node::value), share.x),
        mix(row_of(nodes + count_x, first)(&Node::value), row_of(nodes + count_x + 1, first)(&Node::value), share.x),
        share.y);
  }

  template <class R>
  LORENTZ_INLINE static Vector3<R> mix(const Vector3<R>& a, const Vector3<R>& b, R share) {
    return a + share * (b - a);
  }
};

class Field;

/// A field as nodes to interpolate between.
class FieldTable {
 public:
  /// For a cylinder round the origin. Throws an InputError if the field is a map that does not cover it.
  FieldTable(const Field& field, double radius, double half_length);

  explicit FieldTable(const FieldMap& map);

  [[nodiscard]] const std::vector<FieldView::Node>& nodes() const { return *nodes_; }

  /// A view that reads `nodes`, a copy of this table's.
  [[nodiscard]] FieldView view(const FieldView::Node* nodes) const {
    FieldView result = shape_;
    result.nodes = nodes;
    return result;
  }

 private:
  FieldView shape_;
  std::shared_ptr<const std::vector<FieldView::Node>> nodes_;
};

/// A magnetic field, mostly along z.
class Field {
 public:
  static Field constant(double tesla);

  /// A thin current sheet with this field at its centre.
  static Field solenoid(double tesla, double radius, double length, Vec3d centre = {});

  /// Interpolates linearly. A map that starts at z = 0, or at x = y = 0, is mirrored there as a solenoid's field is.
  static Field map(const FieldMap& map);

  /// The exact value.
  [[nodiscard]] Vec3d at(Vec3d position) const;

  [[nodiscard]] Vec3d centre() const { return centre_; }

  /// The distance over which a solenoid's field changes; otherwise 0.
  [[nodiscard]] double scale() const { return min(radius_, length_); }

 private:
  friend class FieldTable;

  double tesla_ = 0, radius_ = 0, length_ = 0;
  Vec3d centre_;
  std::shared_ptr<const FieldTable> map_;
};

}  // namespace lorentz::tracking
