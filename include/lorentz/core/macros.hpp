#pragma once

#include <Kokkos_Macros.hpp>

/// Small arithmetic for host and device. It is always inlined, so that its operands stay in registers.
#define LORENTZ_INLINE KOKKOS_FORCEINLINE_FUNCTION

/// Unrolls a short loop of fixed length, for the same reason.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define LORENTZ_UNROLL _Pragma("unroll")
#elif defined(__NVCC__)
#define LORENTZ_UNROLL
#else
#define LORENTZ_UNROLL _Pragma("GCC unroll 16")
#endif
