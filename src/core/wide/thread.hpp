#pragma once

// On a GPU each thread is one lane. vector.hpp says what these do.

#include <type_traits>

#include "lorentz/core/lanes.hpp"

namespace lorentz::detail {

inline constexpr int lane_count = 1;
using Real = float;

template <class T>
LORENTZ_INLINE T lane_of(T values, int /*lane*/) {
  return values;
}

template <class T>
LORENTZ_INLINE void set_lane(T& values, int /*lane*/, std::type_identity_t<T> value) {
  values = value;
}

template <template <class> class Struct>
LORENTZ_INLINE Struct<float> extract(const Struct<Real>& values, int /*lane*/) {
  return values;
}

template <template <class> class Struct>
LORENTZ_INLINE void insert(Struct<Real>& values, int /*lane*/, const Struct<float>& value) {
  values = value;
}

template <class T, class Value>
LORENTZ_INLINE T from_lanes(const Value& value) {
  return value(0);
}

LORENTZ_INLINE unsigned lane_bits(bool mask) { return mask ? 1 : 0; }
LORENTZ_INLINE bool mask_of(unsigned bits) { return bits != 0; }
LORENTZ_INLINE int first_lane(unsigned /*bits*/) { return 0; }
LORENTZ_INLINE int count_lanes(unsigned bits) { return static_cast<int>(bits); }
LORENTZ_INLINE int lane_numbers() { return 0; }
LORENTZ_INLINE void prefetch(const void* /*address*/) {}
LORENTZ_INLINE float load_lanes(const float* from) { return *from; }
LORENTZ_INLINE void store_lanes(float* to, float value) { *to = value; }

template <class T>
LORENTZ_INLINE void store_packed(T* to, T value, unsigned /*bits*/) {
  *to = value;
}

}  // namespace lorentz::detail
