#pragma once

#include "lorentz/core/macros.hpp"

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

}  // namespace lorentz::detail
