#pragma once

// The plain data types and their arithmetic need no Kokkos header, so that a host compiler can read them in any build.

/// Small arithmetic for host and device. It is always inlined, so that its operands stay in registers.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define LORENTZ_INLINE __host__ __device__ __attribute__((always_inline)) inline
#else
#define LORENTZ_INLINE __attribute__((always_inline)) inline
#endif

/// The same for a lambda, after its parameters.
#ifdef __CUDACC__
#define LORENTZ_INLINE_LAMBDA
#else
#define LORENTZ_INLINE_LAMBDA __attribute__((always_inline))
#endif

/// Unrolls a short loop of fixed length, for the same reason.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define LORENTZ_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define LORENTZ_UNROLL
#else
#define LORENTZ_UNROLL _Pragma("GCC unroll 16")
#endif

/// For a longer one that only moves words.
#if defined(__CUDACC__) || defined(__clang__)
#define LORENTZ_UNROLL_ALL LORENTZ_UNROLL
#else
#define LORENTZ_UNROLL_ALL _Pragma("GCC unroll 64")
#endif

/// For a loop with a long body, which the kernel should hold once.
#if defined(__CUDA_ARCH__) || defined(__clang__)
#define LORENTZ_NO_UNROLL _Pragma("unroll 1")
#elif defined(__CUDACC__)
#define LORENTZ_NO_UNROLL
#else
#define LORENTZ_NO_UNROLL _Pragma("GCC unroll 1")
#endif

/// For a loop whose unrolled body would overflow a CPU's few vector registers.
#if defined(__CUDACC__)
#define LORENTZ_UNROLL_ON_GPU LORENTZ_UNROLL
#else
#define LORENTZ_UNROLL_ON_GPU _Pragma("GCC unroll 1")
#endif
