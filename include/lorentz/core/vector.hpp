#pragma once

#include "lorentz/core/math.hpp"

namespace lorentz {

template <class T>
struct Vector3 {
  T x{}, y{}, z{};

  LORENTZ_INLINE friend Vector3 operator+(Vector3 a, Vector3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  LORENTZ_INLINE friend Vector3 operator-(Vector3 a, Vector3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  LORENTZ_INLINE friend Vector3 operator*(T s, Vector3 a) { return {s * a.x, s * a.y, s * a.z}; }
  LORENTZ_INLINE friend T dot(Vector3 a, Vector3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
  LORENTZ_INLINE friend T norm(Vector3 a) {
    using std::sqrt;
    return sqrt(dot(a, a));
  }
  LORENTZ_INLINE friend Vector3 normalized(Vector3 a) { return (1 / norm(a)) * a; }
  LORENTZ_INLINE friend Vector3 cross(Vector3 a, Vector3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
  }
  /// Distance from the z axis.
  LORENTZ_INLINE friend T transverse(Vector3 a) {
    using std::sqrt;
    return sqrt(a.x * a.x + a.y * a.y);
  }

  template <class U>
  [[nodiscard]] LORENTZ_INLINE Vector3<U> as() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }
};

using Vec3 = Vector3<float>;
using Vec3d = Vector3<double>;

LORENTZ_INLINE bool is_finite(Vec3 a) { return is_finite(a.x) && is_finite(a.y) && is_finite(a.z); }

}  // namespace lorentz
