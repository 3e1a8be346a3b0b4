#pragma once

// Teams that work in scratch memory. On a CPU a team is one thread.

#include "core/parallel.hpp"

namespace lorentz::ewald::detail {

inline constexpr int max_team_size = 512;
using TeamPolicy =
    Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<max_team_size>, Kokkos::Schedule<Kokkos::Dynamic>>;
using Team = TeamPolicy::member_type;
inline constexpr int scratch_level = runs_on_host ? 1 : 0;

/// Each team gets room for `words`.
template <class Word>
auto team_policy(const ExecutionSpace& space, int teams, int threads, int words) {
  TeamPolicy policy(space, teams, runs_on_host ? 1 : threads);
  policy.set_scratch_size(scratch_level, Kokkos::PerTeam((words + 1) * sizeof(Word)));
  return lorentz::detail::by_value(policy.set_chunk_size(1));
}

/// Once for each team.
template <class Word>
LORENTZ_INLINE Word* team_scratch(const Team& team, int words) {
  auto* memory =
      static_cast<Word*>(team.team_scratch(int{scratch_level}).get_shmem_aligned(words * sizeof(Word), alignof(Word)));
#ifdef __CUDA_ARCH__
  __builtin_assume(__isShared(memory));  // so that it is reached by shared-memory instructions
#endif
  return memory;
}

/// The step from one of a thread's items to its next. It is a constant on a CPU, so that such loops vectorise.
LORENTZ_INLINE int team_stride(const Team& team) { return runs_on_host ? 1 : team.team_size(); }

/// Divides numbers below 2^20 by one divisor, in a fraction of the time of an integer division.
class Divider {
 public:
  LORENTZ_INLINE explicit Divider(int divisor) : inverse_(1 / static_cast<float>(divisor)) {}
  LORENTZ_INLINE int operator()(int number) const {
    return static_cast<int>((static_cast<float>(number) + 0.5F) * inverse_);
  }

 private:
  float inverse_;
};

}  // namespace lorentz::ewald::detail
