#pragma once

// The plain data types and their arithmetic need no Kokkos header, so that a host compiler can read them in any build.

/// Small arithmetic for host and device. It is always inlined, so that its operands stay in registers.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define LORENTZ_INLINE __host__ __device__ __attribute__((always_inline)) inline
#else
#define LORENTZ_INLINE __attribute__((always_inline)) inline
#endif

/// Unrolls a short loop of fixed length, for the same reason.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define LORENTZ_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define LORENTZ_UNROLL
#else
#define LORENTZ_UNROLL _Pragma("GCC unroll 16")
#endif

/// For a loop whose unrolled body would overflow a CPU's few vector registers.
#if defined(__CUDACC__)
#define LORENTZ_UNROLL_ON_GPU LORENTZ_UNROLL
#else
#define LORENTZ_UNROLL_ON_GPU _Pragma("GCC unroll 1")
#endif
