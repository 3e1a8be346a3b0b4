#pragma once

// Row, for the lanes of a vector register.

#include "lorentz/core/vector.hpp"

#include "core/wide/vector.hpp"

namespace lorentz::detail {

template <class Item>
struct WideRow {
  const Item* items[lane_count];

  template <class T>
  LORENTZ_INLINE auto operator()(T Item::* member) const {
    if constexpr (std::is_same_v<T, bool>) {
      return from_lanes<int>([&](int lane) { return int{items[lane]->*member}; }) != 0;
    } else {
      return from_lanes<T>([&](int lane) { return items[lane]->*member; });
    }
  }

  /// It reads the word after the member too, and transposes four by four.
  LORENTZ_INLINE Vector3<Real> operator()(Vec3 Item::* member) const {
    const Real::Lanes rows[4] = {quads<lane_count>(member, 0), quads<lane_count>(member, 1),
                                 quads<lane_count>(member, 2), quads<lane_count>(member, 3)};
    const Real::Lanes low[2] = {mix<0, 0, 1, 1, 1>(rows[0], rows[1]), mix<0, 0, 1, 1, 1>(rows[2], rows[3])};
    const Real::Lanes high[2] = {mix<2, 2, 3, 3, 1>(rows[0], rows[1]), mix<2, 2, 3, 3, 1>(rows[2], rows[3])};
    return {Real(mix<0, 1, 0, 1, 2>(low[0], low[1])), Real(mix<2, 3, 2, 3, 2>(low[0], low[1])),
            Real(mix<0, 1, 0, 1, 2>(high[0], high[1]))};
  }

 private:
  /// Four words from every fourth lane's item, side by side.
  template <int N>
  [[nodiscard]] LORENTZ_INLINE typename Native<float, N>::Type quads(Vec3 Item::* member, int lane) const {
    if constexpr (N == 4) {
      typename Native<float, N>::Type words;
      std::memcpy(&words, static_cast<const void*>(&(items[lane]->*member)), sizeof words);
      return words;
    } else {
      return [&]<int... I>(std::integer_sequence<int, I...>) LORENTZ_INLINE_LAMBDA {
        return __builtin_shufflevector(quads<N / 2>(member, lane), quads<N / 2>(member, lane + N / 2), I...);
      }(std::make_integer_sequence<int, N>());
    }
  }

  /// In each four, takes the words A, B, C, D from `a` and `b`, which take turns in runs of `Run`.
  template <int A, int B, int C, int D, int Run>
  LORENTZ_INLINE static Real::Lanes mix(Real::Lanes a, Real::Lanes b) {
    return [&]<int... I>(std::integer_sequence<int, I...>) LORENTZ_INLINE_LAMBDA {
      constexpr int words[4] = {A, B, C, D};
      return __builtin_shufflevector(a, b, (I / 4 * 4 + words[I % 4] + I / Run % 2 * lane_count)...);
    }(std::make_integer_sequence<int, lane_count>());
  }
};

template <class Item>
LORENTZ_INLINE WideRow<Item> row_of(const Item* items, Wide<int> index) {
  WideRow<Item> row;
  LORENTZ_UNROLL
  for (int lane = 0; lane < lane_count; ++lane) row.items[lane] = items + static_cast<unsigned>(index.lanes[lane]);
  return row;
}

}  // namespace lorentz::detail
