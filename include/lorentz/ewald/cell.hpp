#pragma once

#include "lorentz/core/vector.hpp"

namespace lorentz::ewald {

/// A periodic cell of any shape and either handedness.
struct Cell {
  Vec3d edges[3];
  /// 0, 1 or 2 for a slab, which does not repeat along that edge; -1 if the cell repeats along all three. A slab's
  /// atoms may lie anywhere, but must not be spread further along its normal than the cell is high.
  int open_axis = -1;

  [[nodiscard]] double volume() const { return std::fabs(determinant()); }

  /// The vector whose product with a position is its fractional coordinate along an edge.
  [[nodiscard]] Vec3d reciprocal(int axis) const {
    return (1 / determinant()) * cross(edges[(axis + 1) % 3], edges[(axis + 2) % 3]);
  }

  /// The distance between the two faces that an edge joins.
  [[nodiscard]] double height(int axis) const { return 1 / norm(reciprocal(axis)); }

 private:
  [[nodiscard]] double determinant() const { return dot(edges[0], cross(edges[1], edges[2])); }
};

/// Throws an InputError if the cell is not finite, or is flat.
void validate(const Cell& cell);

}  // namespace lorentz::ewald
