#pragma once

// Arithmetic that is written for "lanes": a type R that is either one float, as here and on a GPU, or a CPU's vector of
// them with a track in each. These are the one-lane forms of what such code needs beyond operators.

#include <cmath>
#include <cstdint>
#include <cstring>

#include "lorentz/core/macros.hpp"

namespace lorentz::detail {

using std::copysign;
using std::fabs;
using std::sqrt;

template <class R>
struct LaneTypes {
  using Int = int;
  using Mask = bool;
};
template <class R>
using IntOf = typename LaneTypes<R>::Int;
template <class R>
using MaskOf = typename LaneTypes<R>::Mask;

template <class T>
LORENTZ_INLINE T choose(bool mask, const T& chosen, const T& otherwise) {
  return mask ? chosen : otherwise;
}

LORENTZ_INLINE bool any(bool mask) { return mask; }
LORENTZ_INLINE int to_int(float x) { return static_cast<int>(x); }
LORENTZ_INLINE float to_real(int i) { return static_cast<float>(i); }

/// The same bits as another type of the same size.
template <class To, class From>
LORENTZ_INLINE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(static_cast<void*>(&to), &from, sizeof from);
  return to;
}

/// An item of an array for each lane. row(&Item::member) reads that member of each.
template <class Item>
struct Row {
  const Item* item;

  template <class T>
  LORENTZ_INLINE T operator()(T Item::* member) const {
    return item->*member;
  }
};

template <class Item>
LORENTZ_INLINE Row<Item> row_of(const Item* items, int index) {
  return {items + index};
}

}  // namespace lorentz::detail
