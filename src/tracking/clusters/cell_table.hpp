#pragma once

#include <cstdint>

#include "lorentz/core/list.hpp"
#include "lorentz/tracking/event.hpp"

namespace lorentz::tracking::detail {

/// Finds a cell by its module and channels, in constant time and whatever order the cells came in.
///
/// It is an open-addressed hash table. A slot holds the cell's index plus one and eight bits of its row's hash, which
/// spare most visits to cells that do not match. The cells of a row get adjacent slots, so that neighbours share a
/// cache line.
struct CellTable {
  Span<const Cell> cells;
  Span<std::uint32_t> slots;  ///< zeroed; a power of two, and at least twice the cells

  /// Of cells on one channel, the one with the largest value stays.
  KOKKOS_INLINE_FUNCTION void insert(int index) const {
    const Cell cell = cells(index);
    const std::uint32_t hash = row_hash(cell.module, cell.channel0);
    const std::uint32_t entry = (hash << index_bits) | static_cast<std::uint32_t>(index + 1);
    std::uint32_t slot = first_slot(hash, cell.channel1);
    std::uint32_t expected = 0;
    while (true) {
      const std::uint32_t found = Kokkos::atomic_compare_exchange(&slots(slot), expected, entry);
      if (found == expected) return;
      if (matches(found, hash, cell.module, cell.channel0, cell.channel1)) {
        if (cells(index_of(found)).value >= cell.value) return;
        expected = found;
      } else {
        slot = next_slot(slot, hash);
      }
    }
  }

  /// The cell's index, or -1.
  [[nodiscard]] LORENTZ_INLINE int find(int module, int channel0, int channel1) const {
    const std::uint32_t hash = row_hash(module, channel0);
    for (std::uint32_t slot = first_slot(hash, channel1);; slot = next_slot(slot, hash)) {
      const std::uint32_t found = slots(slot);
      if (found == 0 || matches(found, hash, module, channel0, channel1)) return index_of(found);
    }
  }

 private:
  static constexpr int index_bits = 24;
  static_assert(max_event_size < 1 << index_bits);

  LORENTZ_INLINE static std::uint32_t row_hash(int module, int channel0) {
    const auto key = (static_cast<std::uint64_t>(module) << 17) + static_cast<std::uint64_t>(channel0);
    const std::uint64_t mixed = key * 0x9e3779b97f4a7c15U;
    return static_cast<std::uint32_t>(((mixed ^ (mixed >> 29)) * 0xbf58476d1ce4e5b9U) >> 32);
  }
  LORENTZ_INLINE static int index_of(std::uint32_t entry) { return static_cast<int>(entry % (1U << index_bits)) - 1; }

  [[nodiscard]] LORENTZ_INLINE std::uint32_t wrap(std::uint32_t slot) const {
    return slot & static_cast<std::uint32_t>(slots.extent(0) - 1);
  }
  [[nodiscard]] LORENTZ_INLINE std::uint32_t first_slot(std::uint32_t hash, int channel1) const {
    return wrap((hash >> 7) + static_cast<std::uint32_t>(channel1));
  }
  /// A long, odd stride: a step of one would have to walk the length of each row that it meets.
  [[nodiscard]] LORENTZ_INLINE std::uint32_t next_slot(std::uint32_t slot, std::uint32_t hash) const {
    return wrap(slot + (hash | 1U));
  }
  [[nodiscard]] LORENTZ_INLINE bool matches(std::uint32_t entry, std::uint32_t hash, int module, int channel0,
                                            int channel1) const {
    if (entry >> index_bits != (hash & 0xffU)) return false;
    const Cell& cell = cells(index_of(entry));
    return cell.module == module && cell.channel0 == channel0 && cell.channel1 == channel1;
  }
};

}  // namespace lorentz::tracking::detail
