#pragma once

// The cell list, and the way through it to an atom's neighbours.

#include "ewald/direct/binning.hpp"
#include "ewald/direct/exclusions.hpp"
#include "ewald/direct/pair_function.hpp"

namespace lorentz::ewald::detail {

/// An atom in the cell list. Its position is from its bin's corner, which keeps a float's digits in any cell.
template <class Real>
struct alignas(4 * sizeof(Real)) Binned {
  Vector3<Real> offset;
  Real layer;  ///< its bin's index along the third axis
};

/// The neighbours that a thread takes at once: a CPU's vector, or on a GPU one. The cell list has room for as many past
/// its end.
inline constexpr int glance = runs_on_host ? 16 : 1;

/// A GPU reads a Binned in one load. A CPU reads one of its four words from many at once, so there they lie in four
/// rows.
template <class List>
LORENTZ_INLINE auto* word_of(List* list, int count, int place, int word) {
  return &list->offset.x + static_cast<std::ptrdiff_t>(count + glance) * word + place;
}

template <class Real>
LORENTZ_INLINE void put_binned(Binned<Real>* list, int count, int place, const Binned<Real>& atom) {
  if constexpr (glance == 1) {
    list[place] = atom;
  } else {
    const Real words[] = {atom.offset.x, atom.offset.y, atom.offset.z, atom.layer};
    for (int word = 0; word < 4; ++word) *word_of(list, count, place, word) = words[word];
  }
}

template <class Real>
LORENTZ_INLINE Vector3<Real> offset_in_bin(const Binned<Real>* list, int count, int place) {
  if (glance == 1) return list[place].offset;
  return {*word_of(list, count, place, 0), *word_of(list, count, place, 1), *word_of(list, count, place, 2)};
}

/// An atom as seen from a column of bins.
template <class Real>
struct Origin {
  Vector3<Real> offset;
  Real shift;  ///< from the layers of that column to those counted from the atom's own

  /// To it from the offset and layer of an atom there, or of one in each lane.
  template <class T>
  [[nodiscard]] LORENTZ_INLINE Vector3<T> from(const Vector3<T>& other, T layer, Vector3<Real> step) const {
    const T layers = layer + shift;
    return {offset.x - other.x - layers * step.x, offset.y - other.y - layers * step.y,
            offset.z - other.z - layers * step.z};
  }
};

/// The shape of the bins.
template <class Real>
struct Stencil {
  Vector3<Real> steps[3], normals[3];
  Real widths[3], per_depth;
  Real room;  ///< within the cutoff, the squares of a separation's parts along the normals add up to less

  Stencil() = default;
  Stencil(const Binning& binning, double cutoff) {
    const auto normal = [&](int axis) {
      return (1 / norm(binning.frame.reciprocal[axis])) * binning.frame.reciprocal[axis];
    };
    double skew = 0;
    for (int axis = 0; axis < 3; ++axis) {
      steps[axis] = ((1.0 / binning.bins[axis]) * binning.frame.edges[axis]).template as<Real>();
      normals[axis] = normal(axis).template as<Real>();
      widths[axis] = static_cast<Real>(1 / norm(binning.frame.reciprocal[axis]) / binning.bins[axis]);
      skew = max(skew, std::fabs(dot(normal(axis), normal((axis + 1) % 3))) +
                           std::fabs(dot(normal(axis), normal((axis + 2) % 3))));
    }
    per_depth = 1 / widths[2];
    room = static_cast<Real>((1.001 + skew) * square(cutoff));
  }

  /// From a point this deep in its bin to the bin so many steps away.
  [[nodiscard]] LORENTZ_INLINE Real gap(int axis, Real depth, int step) const {
    const Real start = static_cast<Real>(step) * widths[axis] - depth;
    return max(max(start, -start - widths[axis]), Real{0});
  }
};

template <class Real>
struct Neighbourhood {
  Binning binning;
  Stencil<Real> stencil;
  int open_axis;
  /// Two images of an atom are further apart than the root of this. 0 if only the nearest can be within the cutoff.
  double image_gap;
  const int* given_bins;  ///< packed; null if they are still to be found
  const int* start;
  const int* atoms;
  const Binned<Real>* binned;
  const Real* charges;
  const int* ids;
  ExclusionLists lists;  ///< by index in the source
  bool partners_follow;  ///< the source's atoms, one for each entry of the lists; if not, their ids are their indices
  int owned;             ///< the first atoms of the source, whose sums are wanted
  PairFunction<Real> pair;
  Source<Real> source;
  Report report;

  /// From the second atom's nearest image to the first.
  [[nodiscard]] LORENTZ_INLINE Vec3d separation(int first, int second) const {
    const Frame& frame = binning.frame;
    const Vec3d d = source.positions[first] - source.positions[second];
    const auto cells = [&](int axis) { return axis == open_axis ? 0 : std::rint(dot(frame.reciprocal[axis], d)); };
    return d - frame.cartesian(cells(0), cells(1), cells(2));
  }

  /// Whether that is this separation, from the atom at a place in the cell list.
  [[nodiscard]] LORENTZ_INLINE bool is_nearest_image(int atom, int place, Vector3<Real> d) const {
    if (image_gap == 0) return true;
    const Vec3d miss = separation(atom, atoms[place]) - d.template as<double>();
    return dot(miss, miss) < image_gap / 4;
  }

  /// Calls visit(begin, end, origin) for each run of the cell list that the cutoff reaches from a place in it: along
  /// the third axis the bins follow one another.
  template <class Visit>
  LORENTZ_INLINE void for_each_run(int place, int bin, const Visit& visit) const {
    const int stored_x = binning.stored[0], stored_y = binning.stored[1], depth = binning.stored[2];
    const int reach_x = binning.reach[0], reach_y = binning.reach[1], reach_z = binning.reach[2];
    const Vector3<Real> offset = offset_in_bin(binned, source.count, place);
    const Real within[3] = {dot(stencil.normals[0], offset), dot(stencil.normals[1], offset),
                            dot(stencil.normals[2], offset)};
    const auto wrapped = [](int index, int size) {
      while (index < 0) index += size;
      return index;
    };
    const int first_y = wrapped(bin / depth % stored_y - reach_y, stored_y);
    const int home = bin % depth;
    const auto farthest = static_cast<Real>(reach_z);
    int x = wrapped(bin / depth / stored_y - reach_x, stored_x);
    for (int i = -reach_x; i <= reach_x; ++i, x = x + 1 == stored_x ? 0 : x + 1) {
      const Real left = stencil.room - square(stencil.gap(0, within[0], i));
      for (int j = -reach_y, y = first_y; j <= reach_y; ++j, y = y + 1 == stored_y ? 0 : y + 1) {
        const Real rest = left - square(stencil.gap(1, within[1], j));
        if (!(rest > 0)) continue;
        const auto end_of_run = [&](int way) {
          const Real z = within[2] + static_cast<Real>(way) * rest * Kokkos::rsqrt(rest);
          return home + static_cast<int>(std::floor(clamp(z * stencil.per_depth, -farthest, farthest)));
        };
        const Vector3<Real> from =
            offset - (static_cast<Real>(i) * stencil.steps[0] + static_cast<Real>(j) * stencil.steps[1]);
        const int* column = start + (x * stored_y + y) * depth;
        const int low = end_of_run(-1);
        const int high = end_of_run(1);
        int image = 0;
        while (image > low) image -= depth;
        for (; image <= high; image += depth) {
          const auto shift = static_cast<Real>(image - home);
          const int end = column[min(high - image + 1, depth)];
          visit(column[max(low - image, 0)], end, Origin<Real>{from, shift});
        }
      }
    }
  }
};

}  // namespace lorentz::ewald::detail
