#pragma once

// Moves data between host and device without waiting. Where the two share their memory, nothing moves.

#include <cstdint>
#include <span>

#include "lorentz/core/workspace.hpp"

#include "core/parallel.hpp"

namespace lorentz::detail {

template <class T>
Span<const T> upload(const ExecutionSpace& space, const char* label, std::span<const T> values, Workspace& workspace) {
  if (runs_on_host) return Span<const T>(values.data(), values.size());
  const Span<T> copy = workspace.array<T>(space, label, values.size());
  Kokkos::deep_copy(space, copy, HostSpan<const T>(values.data(), values.size()));
  return copy;
}

/// A list on its way to the host.
template <class T>
struct Download {
  const T* data = nullptr;
  Extent extent;

  /// Once the workspace has settled.
  [[nodiscard]] std::span<const T> span(const Workspace& workspace) const {
    return {data, static_cast<std::size_t>(workspace.size(extent))};
  }
};

/// A kernel makes the copy, since only the device knows how much there is. It goes by words, which coalesce.
template <class T>
Download<T> download(const ExecutionSpace& space, const char* label, const List<T>& list, Workspace& workspace) {
  if (runs_on_host || list.capacity() == 0) return {list.items.data(), list.extent};
  static_assert(sizeof(T) % sizeof(std::uint32_t) == 0);
  T* copy = workspace.pinned<T>(space, label, list.capacity());
  const auto* from = reinterpret_cast<const std::uint32_t*>(list.items.data());
  auto* to = reinterpret_cast<std::uint32_t*>(copy);
  // The bus sets the pace, and more threads than these would only take up room.
  constexpr int threads = 8192;
  const Extent extent = list.extent;
  for_each(
      space, label, {threads}, KOKKOS_LAMBDA(int thread) {
        const std::size_t words = extent.size() * (sizeof(T) / sizeof(std::uint32_t));
        for (std::size_t i = thread; i < words; i += threads) to[i] = from[i];
      });
  return {copy, list.extent};
}

}  // namespace lorentz::detail
