#pragma once

#include "core/allot.hpp"

namespace lorentz::detail {

/// The storage of a counting sort: `start` has a place for each bin and one more, the others one for each item.
struct Bins {
  Span<int> start;    ///< where each bin begins in `members`; the last is the total
  Span<int> members;  ///< the items by bin, in no particular order within one
  Span<int> bin_of, arrival;

  static constexpr int left_out = -1;

  /// An item's place once its bin is ordered by precedes(other).
  template <class Precedes>
  [[nodiscard]] LORENTZ_INLINE int place_of(int item, const Precedes& precedes) const {
    int place = start(bin_of(item));
    for (int k = place, end = start(bin_of(item) + 1); k < end; ++k)
      place += members(k) != item && precedes(members(k)) ? 1 : 0;
    return place;
  }
};

/// Sorts items by classify(item), a bin or Bins::left_out.
template <class Classify>
void counting_sort(const ExecutionSpace& space, const char* label, const Extent& items, const Bins& bins,
                   Workspace& workspace, const Classify& classify) {
  clear(space, bins.start);
  for_each(
      space, label, items, KOKKOS_LAMBDA(int i) {
        const int bin = classify(i);
        bins.bin_of(i) = bin;
        if (bin != Bins::left_out) bins.arrival(i) = Kokkos::atomic_fetch_add(&bins.start(bin), 1);
      });
  scan(
      space, label, {bins.start.extent_int(0) - 1}, workspace, KOKKOS_LAMBDA(int bin) { return bins.start(bin); },
      KOKKOS_LAMBDA(int bin, int first, int /*count*/) { bins.start(bin) = first; });
  for_each(
      space, label, items, KOKKOS_LAMBDA(int i) {
        if (bins.bin_of(i) != Bins::left_out) bins.members(bins.start(bins.bin_of(i)) + bins.arrival(i)) = i;
      });
}

}  // namespace lorentz::detail
