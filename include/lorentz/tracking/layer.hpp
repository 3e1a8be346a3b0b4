#pragma once

#include <vector>

#include "lorentz/tracking/module.hpp"

namespace lorentz::tracking {

/// A cylinder round the beam or a disc across it, made of modules. "Along" a layer is z on a cylinder, r on a disc.
struct alignas(16) Layer {
  float position = 0;        ///< radius of a cylinder, z of a disc
  float low = 0, high = 0;   ///< its reach along
  float half_thickness = 0;  ///< how far a point of a module can be from `position`
  bool is_disc = false;
  float material = 0;        ///< mean radiation lengths at normal incidence
  float variance_phi = 0;    ///< pitch² / 12 of its coarsest module, round the beam
  float variance_along = 0;  ///< and along
  float pitch = 0;           ///< the largest pitch of its modules
  float ionization = 1;      ///< of its modules, on average
  float strip_reach = 0;     ///< half the length of its longest strips; 0 if it has none
  float wall_material = 0;   ///< of the walls that are nearer to it than to another layer, for rough estimates

  /// Measurements are binned in `columns` of phi, each with `rows` along the layer.
  static constexpr int columns = 128;
  int first_bin = 0;
  int rows = 0;
  float rows_per_mm = 0;

  [[nodiscard]] LORENTZ_INLINE float along(Vec3 point) const { return is_disc ? transverse(point) : point.z; }

  [[nodiscard]] LORENTZ_INLINE int row(float coordinate) const {
    return static_cast<int>(clamp((coordinate - low) * rows_per_mm, 0.0F, static_cast<float>(rows - 1)));
  }

  /// For phi above -3 pi. It is not wrapped, so that a window across the seam is one range of columns.
  LORENTZ_INLINE static int column(float phi) { return static_cast<int>((phi + 3 * pi) * (columns / (2 * pi))); }

  [[nodiscard]] LORENTZ_INLINE int bin(int column, int row) const {
    return first_bin + (column & (columns - 1)) * rows + row;
  }
};

/// Another layer that straight lines through a part of a layer cross soon before or after it.
struct Neighbour {
  static constexpr int zones = 16;  ///< the parts of a layer, along it
  static constexpr int max_skipped = 2;

  int layer = 0;
  /// The z at which such lines meet the axis, for those that cross at most 0, 1 or 2 layers in between.
  float low[max_skipped + 1] = {}, high[max_skipped + 1] = {};
};

struct Layers {
  std::vector<Layer> layers;  ///< the cylinders by radius, then the discs by z
  std::vector<int> layer_of_module;
  int cylinders = 0;
  int bins = 0;
};

inline constexpr int max_layers = 1024;

/// Groups modules into layers by their positions alone. Throws an InputError, naming the module, if one is malformed
/// or if they do not form thin cylinders and discs.
Layers derive_layers(const std::vector<Module>& modules);

}  // namespace lorentz::tracking
