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

 private:
  LORENTZ_INLINE static T lane(const Pack& pack, int i) { return pack.lanes[i]; }
  LORENTZ_INLINE static T lane(T scalar, int /*i*/) { return scalar; }
};

#else

/// N numbers that are worked on together: on a CPU, a vector register. `load` reads its whole width.
template <class T, int N>
struct Pack {
  static constexpr int width = std::bit_ceil(unsigned{N});
  typedef T Lanes __attribute__((vector_size(width * sizeof(T))));  // NOLINT(modernize-use-using): g++ needs this form
  Lanes lanes;

  /// a * b + c, where any may be a scalar.
  template <class A, class B, class C>
  LORENTZ_INLINE static Pack multiply_add(const A& a, const B& b, const C& c) {
    return {all(a) * all(b) + all(c)};
  }

  LORENTZ_INLINE static Pack load(const T* from) {
    Pack result;
    std::memcpy(&result.lanes, from, sizeof(Lanes));
    return result;
  }

 private:
  LORENTZ_INLINE static const Lanes& all(const Pack& pack) { return pack.lanes; }
  LORENTZ_INLINE static T all(T scalar) { return scalar; }
};

#endif

/// The widest that a Pack is here, in items.
inline constexpr int max_pack_width = 8;

}  // namespace lorentz::detail
