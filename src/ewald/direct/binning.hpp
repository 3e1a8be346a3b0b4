#pragma once

#include "lorentz/core/error.hpp"

#include "ewald/frame.hpp"

namespace lorentz::ewald::detail {

/// The bins of the real-space sum, and those of them that this rank stores.
struct Binning {
  static constexpr int bits = 10;

  Frame frame;
  int bins[3] = {}, reach[3] = {};
  int first[3] = {}, stored[3] = {};

  Binning() = default;

  /// Bins half a cutoff wide, or wider where that would leave most of them empty. Short runs of atoms leave lanes idle,
  /// so a short cutoff gets fewer and longer ones. Thin bins let them end close to the cutoff.
  Binning(const Cell& cell, double cutoff, int atoms) : frame(cell) {
    constexpr double max_neighbours = 1e7;
    const double room = cell.volume() / max(atoms, 1);
    const bool has_short_runs = std::pow(cutoff, 3) < (runs_on_host ? 100 : 35) * room;
    const double across = max(has_short_runs ? cutoff : cutoff / 2, std::cbrt(room));
    const double along = max(cutoff / (runs_on_host ? 5 : 3), room / square(across));
    double visited = 1;
    for (int axis = 0; axis < 3; ++axis) {
      const double width = axis < 2 ? across : along;
      stored[axis] = bins[axis] = static_cast<int>(clamp(cell.height(axis) / width, 1.0, 1.0 * (1 << bits)));
      const double steps = std::ceil(cutoff * bins[axis] / cell.height(axis));
      visited *= 2 * steps + 1;
      reach[axis] = static_cast<int>(min(steps, max_neighbours));
    }
    require(visited * max(1.0 * atoms / count(), 1.0) <= max_neighbours,
            "the cutoff is too long for this cell: each atom would visit over 10^7 others");
  }

  /// A block, and what lies within reach of it.
  void store_only(const GridBlock& block) {
    for (int axis = 0; axis < 3; ++axis) {
      if (block.size[axis] + 2 * reach[axis] >= bins[axis]) continue;
      first[axis] = (block.first[axis] - reach[axis] + bins[axis]) % bins[axis];
      stored[axis] = block.size[axis] + 2 * reach[axis];
    }
  }

  [[nodiscard]] int count() const { return stored[0] * stored[1] * stored[2]; }

  /// The three indices of a position's bin, in one word.
  [[nodiscard]] LORENTZ_INLINE int packed_bin(Vec3d position) const {
    int packed = 0;
    LORENTZ_UNROLL
    for (int axis = 0; axis < 3; ++axis) packed |= frame.site(position, axis, bins[axis]) << bits * axis;
    return packed;
  }
  LORENTZ_INLINE static int along(int packed, int axis) { return packed >> bits * axis & ((1 << bits) - 1); }

  /// Its number among the stored bins.
  [[nodiscard]] LORENTZ_INLINE int index_of(int packed) const {
    int index = 0;
    LORENTZ_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const int place = along(packed, axis) - first[axis];
      index = index * stored[axis] + place + (place < 0 ? bins[axis] : 0);
    }
    return index;
  }

  /// From a stored bin's corner to the nearest image of a position.
  [[nodiscard]] LORENTZ_INLINE Vec3d offset(Vec3d position, int index) const {
    double within[3];
    LORENTZ_UNROLL
    for (int axis = 2; axis >= 0; index /= stored[axis--]) {
      const double corner = 1.0 * (index % stored[axis] + first[axis]) / bins[axis];
      within[axis] = frame.fraction(position, axis) - corner;
      within[axis] -= std::rint(within[axis] - 0.5 / bins[axis]);
    }
    return frame.cartesian(within[0], within[1], within[2]);
  }
};

}  // namespace lorentz::ewald::detail
