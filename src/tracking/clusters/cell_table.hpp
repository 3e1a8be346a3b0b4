#pragma once

#include <cstdint>

#include "lorentz/core/list.hpp"
#include "lorentz/tracking/event.hpp"

#include "core/wide.hpp"

namespace lorentz::tracking::detail {

/// Finds a cell by its module and channels, in constant time and whatever order the cells came in.
///
/// It is an open-addressed hash table. A slot holds the cell's index plus one and eight bits of its row's hash, which
/// spare most visits to cells that do not match. The cells of a row get adjacent slots, so that neighbours share a
/// cache line.
struct CellTable {
  Span<const Cell> cells;
  Span<std::uint32_t> slots;  ///< zeroed; a power of two, and at least four times the cells

  /// Of cells on one channel, the one with the largest value stays. Returns the channel's slot.
  [[nodiscard]] KOKKOS_INLINE_FUNCTION int insert(int index) const {
    const Cell cell = cells(index);
    const std::uint32_t hash = row_hash(cell.module, cell.channel0);
    const std::uint32_t entry = (hash << index_bits) | static_cast<std::uint32_t>(index + 1);
    std::uint32_t slot = first_slot(hash, cell.channel1);
    std::uint32_t expected = 0;
    for (std::uint32_t tries = 0;;) {
      const std::uint32_t found = Kokkos::atomic_compare_exchange(&slots(slot), expected, entry);
      if (found == expected) return static_cast<int>(slot);
      if (matches(found, hash, cell.module, cell.channel0, cell.channel1)) {
        if (cells(index_of(found)).value >= cell.value) return static_cast<int>(slot);
        expected = found;
      } else {
        slot = next_slot(slot, ++tries);
      }
    }
  }

  /// For a loop that will come to a cell soon after this one, and look in that cell's row or the one before.
  LORENTZ_INLINE void prefetch_after(int index, int rows_before) const {
    if (!runs_on_host) return;
    const Cell& cell = cells(min(index + 12, cells.extent_int(0) - 1));
    lorentz::detail::prefetch(&slots(first_slot(row_hash(cell.module, cell.channel0 - rows_before), cell.channel1)));
  }

  [[nodiscard]] LORENTZ_INLINE int cell_in(int slot) const { return index_of(slots(slot)); }

  /// The cell's index, or -1.
  [[nodiscard]] LORENTZ_INLINE int find(int module, int channel0, int channel1) const {
    const std::uint32_t hash = row_hash(module, channel0);
    for (std::uint32_t slot = first_slot(hash, channel1), tries = 0;; slot = next_slot(slot, ++tries)) {
      const std::uint32_t found = slots(slot);
      if (found == 0 || matches(found, hash, module, channel0, channel1)) return index_of(found);
    }
  }

 private:
  static constexpr int index_bits = 24;
  static_assert(max_event_size < 1 << index_bits);

  LORENTZ_INLINE static std::uint32_t row_hash(int module, int channel0) {
    const std::uint32_t key =
        static_cast<std::uint32_t>(module) * 0x9e3779b1U + static_cast<std::uint32_t>(channel0) * 0x85ebca77U;
    const std::uint32_t mixed = (key ^ (key >> 15)) * 0x2c1b3c6dU;
    return mixed ^ (mixed >> 13);
  }
  LORENTZ_INLINE static int index_of(std::uint32_t entry) { return static_cast<int>(entry % (1U << index_bits)) - 1; }

  [[nodiscard]] LORENTZ_INLINE std::uint32_t wrap(std::uint32_t slot) const {
    return slot & static_cast<std::uint32_t>(slots.extent(0) - 1);
  }
  [[nodiscard]] LORENTZ_INLINE std::uint32_t first_slot(std::uint32_t hash, int channel1) const {
    return wrap((hash >> 5) + static_cast<std::uint32_t>(channel1));
  }
  /// The first steps stay near, in the cache; later ones grow, to get past the longest row. They reach every slot.
  [[nodiscard]] LORENTZ_INLINE std::uint32_t next_slot(std::uint32_t slot, std::uint32_t tries) const {
    return wrap(slot + 5 * tries);
  }
  [[nodiscard]] LORENTZ_INLINE bool matches(std::uint32_t entry, std::uint32_t hash, int module, int channel0,
                                            int channel1) const {
    if (entry >> index_bits != (hash & 0xffU)) return false;
    const Cell& cell = cells(index_of(entry));
    return cell.module == module && cell.channel0 == channel0 && cell.channel1 == channel1;
  }
};

}  // namespace lorentz::tracking::detail
