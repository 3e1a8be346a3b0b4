#pragma once

#include <bit>
#include <cstring>

#include "lorentz/core/macros.hpp"

namespace lorentz::detail {

#if defined(__CUDACC__) || defined(__HIPCC__)

/// N numbers that are worked on together: on a GPU, one thread's registers.
template <class T, int N>
struct Pack {
  static constexpr int width = N;
  T lanes[N];

  /// a * b + c, where any may be a scalar.
  template <class A, class B, class C>
  LORENTZ_INLINE static Pack multiply_add(const A& a, const B& b, const C& c) {
    Pack result;
    LORENTZ_UNROLL
    for (int i = 0; i < N; ++i) result.lanes[i] = lane(a, i) * lane(b, i) + lane(c, i);
    return result;
  }

  LORENTZ_INLINE static Pack load(const T* from) {
    Pack result;
    LORENTZ_UNROLL
    for (int i = 0; i < N; ++i) result.lanes[i] = from[i];
    return result;
  }

  LORENTZ_INLINE void store(T* to) const {
    LORENTZ_UNROLL
    for (int i = 0; i < N; ++i) to[i] = lanes[i];
  }

  /// The same bits as another type of the same size.
  template <class U>
  [[nodiscard]] LORENTZ_INLINE Pack<U, N> bits_as() const {
    Pack<U, N> result;
    std::memcpy(result.lanes, lanes, sizeof lanes);
    return result;
  }

  LORENTZ_INLINE friend T dot(const Pack& a, const Pack& b) {
    T total = a.lanes[0] * b.lanes[0];
    LORENTZ_UNROLL
    for (int i = 1; i < N; ++i) total += a.lanes[i] * b.lanes[i];
    return total;
  }

 private:
  LORENTZ_INLINE static T lane(const Pack& pack, int i) { return pack.lanes[i]; }
  LORENTZ_INLINE static T lane(T scalar, int /*i*/) { return scalar; }
};

#else

/// N numbers that are worked on together: on a CPU, a vector register. Operations take its whole width.
template <class T, int N>
struct Pack {
  static constexpr int width = std::bit_ceil(unsigned{N});
  static_assert(width == 4 || width == 8);
  // NOLINTBEGIN(modernize-use-using): g++ needs this form
  typedef T Lanes __attribute__((vector_size(width * sizeof(T))));
  typedef T Unaligned __attribute__((vector_size(width * sizeof(T)), aligned(sizeof(T)), may_alias));
  // NOLINTEND(modernize-use-using)
  Lanes lanes;

  /// a * b + c, where any may be a scalar.
  template <class A, class B, class C>
  LORENTZ_INLINE static Pack multiply_add(const A& a, const B& b, const C& c) {
    return {all(a) * all(b) + all(c)};
  }

  LORENTZ_INLINE static Pack load(const T* from) { return {*reinterpret_cast<const Unaligned*>(from)}; }
  LORENTZ_INLINE void store(T* to) const { *reinterpret_cast<Unaligned*>(to) = lanes; }

  /// The same bits as another type of the same size.
  template <class U>
  [[nodiscard]] LORENTZ_INLINE Pack<U, N> bits_as() const {
    return {reinterpret_cast<typename Pack<U, N>::Lanes>(lanes)};
  }

  LORENTZ_INLINE friend T dot(const Pack& a, const Pack& b) {
    const Lanes all = a.lanes * b.lanes;
    auto four = __builtin_shufflevector(all, all, 0, 1, 2, 3);
    if constexpr (width == 8) four += __builtin_shufflevector(all, all, 4, 5, 6, 7);
    four += __builtin_shufflevector(four, four, 2, 3, 0, 1);
    return four[0] + four[1];
  }

 private:
  LORENTZ_INLINE static const Lanes& all(const Pack& pack) { return pack.lanes; }
  LORENTZ_INLINE static T all(T scalar) { return scalar; }
};

#endif

/// The widest that a Pack is here, in items.
inline constexpr int max_pack_width = 8;

}  // namespace lorentz::detail
