#pragma once

#include "core/parallel.hpp"

namespace lorentz::detail {

template <int N>
struct Sums {
  double values[N] = {};

  LORENTZ_INLINE double& operator[](int i) { return values[i]; }
  LORENTZ_INLINE double operator[](int i) const { return values[i]; }
  LORENTZ_INLINE Sums& operator+=(const Sums& other) {
    LORENTZ_UNROLL
    for (int i = 0; i < N; ++i) values[i] += other.values[i];
    return *this;
  }
};

template <int N, class Body>
struct Summation {
  using value_type = Sums<N>;  // NOLINT(readability-identifier-naming): Kokkos's name
  Body body;

  LORENTZ_INLINE void operator()(int i, Sums<N>& sums) const { body(i, sums); }
  LORENTZ_INLINE void init(Sums<N>& sums) const { sums = {}; }
  LORENTZ_INLINE void join(Sums<N>& sums, const Sums<N>& other) const { sums += other; }
};

/// Calls body(i, sums) for each i below the count, and leaves the total in pinned memory, without waiting.
///
/// The order of the additions is fixed: on a GPU by the launch, and on a CPU by blocks that ignore the thread count.
template <int N, class Body>
void sum(const ExecutionSpace& space, const char* label, int count, Sums<N>* total, const Body& body) {
  if constexpr (runs_on_host) {
    constexpr int blocks = 256;
    Sums<N> partial[blocks];
    Kokkos::parallel_for(label, HeavyPolicy(space, 0, blocks, Kokkos::ChunkSize(1)), [&](std::int64_t block) {
      Sums<N> sums;
      for (auto i = block * count / blocks; i < (block + 1) * count / blocks; ++i) body(static_cast<int>(i), sums);
      partial[block] = sums;
    });
    space.fence("lorentz::core::sum");
    *total = {};
    for (const Sums<N>& sums : partial) *total += sums;
  } else {
    const Kokkos::View<Sums<N>, MemorySpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>> result(total);
    Kokkos::parallel_reduce(label, by_value(LightPolicy(space, 0, count)), Summation<N, Body>{body}, result);
  }
}

}  // namespace lorentz::detail
