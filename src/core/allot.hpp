#pragma once

// Ordered scans. They take half the time of Kokkos's on a GPU, which spreads a scan over few of its blocks.

#include "lorentz/core/workspace.hpp"

#include "core/parallel.hpp"

namespace lorentz::detail {

inline constexpr int scan_threads = runs_on_host ? 1 : 256;
using ScanPolicy = Kokkos::TeamPolicy<ExecutionSpace, Kokkos::LaunchBounds<256>>;

/// Calls place(i, sum of the weights before i, weight(i)) for each item, and then once with the length, the total and
/// 0. It may overwrite the weight of i.
template <class Weight, class Place>
void scan(const ExecutionSpace& space, const char* label, const Extent& items, Workspace& workspace,
          const Weight& weight, const Place& place) {
  const int size = launch_size(space, items) + 1;
  const int per_thread = runs_on_host ? 2048 : size <= 65536 ? 1 : 4;
  const int per_team = per_thread * scan_threads;
  const int teams = (size + per_team - 1) / per_team;
  const auto sums = workspace.array<int>(space, "lorentz::core::team_sums", items.capacity / 256 + 1);
  const auto policy = by_value(ScanPolicy(space, teams, scan_threads));
  Kokkos::parallel_for(
      label, policy, KOKKOS_LAMBDA(const ScanPolicy::member_type& team) {
        const int first = team.league_rank() * per_team;
        int sum = 0;
        Kokkos::parallel_reduce(
            Kokkos::TeamThreadRange(team, first, clamp(items.size(), first, first + per_team)),
            [&](int i, int& part) { part += weight(i); }, sum);
        if (team.team_rank() == 0) sums(team.league_rank()) = sum;
      });
  Kokkos::parallel_for(
      label, policy, KOKKOS_LAMBDA(const ScanPolicy::member_type& team) {
        const int length = items.size();
        const int first = team.league_rank() * per_team;
        if (first > length) return;
        int offset = 0;
        Kokkos::parallel_reduce(
            Kokkos::TeamThreadRange(team, team.league_rank()), [&](int other, int& part) { part += sums(other); },
            offset);
        const int begin = first + team.team_rank() * per_thread;
        const int end = min(begin + per_thread, length);
        if (scan_threads > 1) {
          int own = 0;
          for (int i = begin; i < end; ++i) own += weight(i);
          offset += team.team_scan(own);
        }
        for (int i = begin; i < end; ++i) {
          const int count = weight(i);
          place(i, offset, count);
          offset += count;
        }
        if (length >= begin && length < begin + per_thread) place(length, offset, 0);
      });
}

/// Gives each input item weight(i) places in the output, in order, and resizes the output to their sum. It calls
/// place(i, first) for the items that have places and fit.
template <class Weight, class Place>
void allot(const ExecutionSpace& space, const char* label, const Extent& input, const Extent& output,
           Workspace& workspace, const Weight& weight, const Place& place) {
  scan(
      space, label, input, workspace, weight, KOKKOS_LAMBDA(int i, int first, int count) {
        if (count > 0 && first + count <= output.capacity) place(i, first);
        if (count == 0 && i == input.size()) output.resize(first);
      });
}

}  // namespace lorentz::detail
