#pragma once

// Hints to the CUDA compiler that Kokkos has no word for.

#include "lorentz/core/list.hpp"

namespace lorentz::detail {

/// The threads that run in step where it is made. It changes no result, and on a CPU it is nothing.
///
/// nvcc does not bring a warp together after a loop that an early return follows; the parts then run the rest of the
/// kernel one after another.
class Warp {
 public:
#ifdef __CUDA_ARCH__
  /// All of the threads must call it.
  LORENTZ_INLINE void rejoin() const { __syncwarp(mask_); }

 private:
  unsigned mask_ = __activemask();
#else
  LORENTZ_INLINE void rejoin() const {}
#endif
};

/// An atomic addition in team scratch. Unlike Kokkos's, CUDA's own becomes a shared-memory instruction.
template <class Word>
LORENTZ_INLINE void add_in_scratch(Word* word, Word value) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<std::conditional_t<sizeof(Word) == 4, unsigned, unsigned long long>*>(word), value);
#else
  Kokkos::atomic_add(word, value);
#endif
}

}  // namespace lorentz::detail
