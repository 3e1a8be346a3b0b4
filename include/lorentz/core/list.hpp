#pragma once

#include <span>
#include <type_traits>
#include <vector>

#include <Kokkos_Core.hpp>

#include "lorentz/core/math.hpp"

namespace lorentz {

/// Lorentz is compiled for the default execution space of the Kokkos that it was built with.
using ExecutionSpace = Kokkos::DefaultExecutionSpace;
using MemorySpace = ExecutionSpace::memory_space;

/// Host memory that the device reaches at full speed.
using PinnedSpace = Kokkos::SharedHostPinnedSpace;

inline constexpr bool runs_on_host = Kokkos::SpaceAccessibility<Kokkos::HostSpace, MemorySpace>::accessible;

/// Device memory that someone else owns. Any one-dimensional View converts to it.
template <class T>
using Span = Kokkos::View<T*, MemorySpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

template <class T>
using HostSpan = Kokkos::View<T*, Kokkos::HostSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

/// A length that is kept on the device, so that the host need not wait to learn it.
struct Extent {
  int capacity = 0;
  /// The items wanted now and the most ever wanted, on the device. Null: the length is the capacity.
  int* counts = nullptr;

  /// For kernels only.
  [[nodiscard]] LORENTZ_INLINE int size() const { return counts == nullptr ? capacity : min(counts[0], capacity); }

  [[nodiscard]] LORENTZ_INLINE bool overflowed() const { return counts != nullptr && counts[0] > capacity; }

  /// For one thread of one kernel. A size beyond the capacity makes the Workspace grow and repeat the work.
  LORENTZ_INLINE void resize(int wanted) const {
    counts[0] = wanted;
    demand(wanted);
  }

  /// For any thread: asks for this much room, and leaves the size as it is.
  LORENTZ_INLINE void demand(int room) const { Kokkos::atomic_max(&counts[1], room); }
};

/// Items on the device, with their number. It owns nothing.
template <class T>
struct List {
  Span<T> items;
  Extent extent;

  List() = default;
  List(const Span<T>& storage, Extent length) : items(storage), extent(length) {}

  /// All of a View.
  template <class U, class... Properties>
  List(const Kokkos::View<U*, Properties...>& view)  // NOLINT(google-explicit-constructor)
      : items(view), extent{view.extent_int(0)} {}

  /// The same items, read-only.
  template <class U>
    requires std::is_same_v<const U, T>
  List(const List<U>& other) : items(other.items), extent(other.extent) {}  // NOLINT(google-explicit-constructor)

  LORENTZ_INLINE T& operator[](int i) const { return items(i); }
  [[nodiscard]] LORENTZ_INLINE int size() const { return extent.size(); }
  [[nodiscard]] LORENTZ_INLINE int capacity() const { return extent.capacity; }
};

/// Copies host data into a new View, and waits for the copy.
template <class T>
Kokkos::View<T*, MemorySpace> to_device(const ExecutionSpace& space, const std::vector<T>& values) {
  Kokkos::View<T*, MemorySpace> view(Kokkos::view_alloc(space, Kokkos::WithoutInitializing, "lorentz::core::to_device"),
                                     values.size());
  Kokkos::deep_copy(space, view, HostSpan<const T>(values.data(), values.size()));
  space.fence("lorentz::core::to_device");
  return view;
}

/// Waits for the instance and copies a list to the host.
template <class T>
std::vector<std::remove_const_t<T>> to_host(const ExecutionSpace& space, const List<T>& list) {
  int size = list.capacity();
  if (list.extent.counts != nullptr) {
    Kokkos::deep_copy(space, HostSpan<int>(&size, 1), Span<const int>(list.extent.counts, 1));
    space.fence("lorentz::core::to_host");
  }
  std::vector<std::remove_const_t<T>> values(min(size, list.capacity()));
  Kokkos::deep_copy(space, HostSpan<std::remove_const_t<T>>(values.data(), values.size()),
                    Span<T>(list.items.data(), values.size()));
  space.fence("lorentz::core::to_host");
  return values;
}

}  // namespace lorentz
