#pragma once

#include <vector>

#include "lorentz/tracking/field.hpp"
#include "lorentz/tracking/layer.hpp"

namespace lorentz::tracking {

/// A module as kernels read it.
struct alignas(16) Sensor {
  Vec3 axis_u, axis_v;
  int layer = 0;
  int channels_u = 0, channels_v = 0;
  Vec3 centre;
  float origin_u = 0, origin_v = 0;  ///< where channel 0 is, Lorentz shift included
  float pitch_u = 0, pitch_v = 0;
  float fan = 0;
  int cluster_errors = -1;

  [[nodiscard]] LORENTZ_INLINE Vec3 to_global(float u, float v) const { return point_on(*this, u, v); }
};

/// The walls at one position.
struct Shell {
  float position = 0;
  int first_wall = 0, wall_count = 0;  ///< ordered along it
};

/// A detector and its field as kernels read them. It owns nothing.
struct GeometryView {
  const Sensor* sensors = nullptr;
  const Layer* layers = nullptr;
  int sensor_count = 0, layer_count = 0, cylinders = 0, bins = 0;
  float eta_coverage = 0;  ///< the layers' spans in pseudorapidity, summed
  /// The neighbours of zone Z of layer L begin at first_neighbour[2 (L zones + Z)]: the inner, then the outer ones.
  const Neighbour* neighbours = nullptr;
  const int* first_neighbour = nullptr;
  const Wall* walls = nullptr;    ///< the beam pipe too
  const Shell* shells = nullptr;  ///< the cylinders by radius, then the rings by z
  const ClusterErrors* cluster_errors = nullptr;
  int shell_count = 0, cylinder_shells = 0;
  bool has_strips_or_fans = false;
  Vec3 beam;
  float slant_factor = 1;
  FieldView field;

  /// The radiation lengths that a track meets in a layer, given the secant of its angle to the layer's normal.
  template <class R>
  [[nodiscard]] LORENTZ_INLINE R thickness(R material, lorentz::detail::MaskOf<R> is_disc, R secant) const {
    using lorentz::detail::choose;
    return material * choose(is_disc, secant, 1 + slant_factor * (secant - 1));
  }
};

/// A detector in its field, with all that is derived from the two, on the host.
class Geometry {
 public:
  /// Throws an InputError if the modules form no layers, or if the field's map does not cover them.
  Geometry(Layout layout, const Field& field);

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const std::vector<Layer>& layers() const { return layers_.layers; }
  [[nodiscard]] const std::vector<Sensor>& sensors() const { return sensors_; }
  [[nodiscard]] const FieldTable& field() const { return field_; }

  /// For host code.
  [[nodiscard]] GeometryView view() const {
    return view([](const auto& table) { return table.data(); });
  }

  /// A view that reads each table where place(table) has put a copy of it.
  template <class Place>
  [[nodiscard]] GeometryView view(const Place& place) const {
    GeometryView result = sizes_;
    result.sensors = place(sensors_);
    result.layers = place(layers_.layers);
    result.neighbours = place(neighbours_);
    result.first_neighbour = place(first_neighbour_);
    result.walls = place(walls_);
    result.shells = place(shells_);
    result.cluster_errors = place(layout_.cluster_errors);
    result.field = field_.view(place(field_.nodes()));
    return result;
  }

 private:
  void add_walls();
  void add_neighbours();

  Layout layout_;
  Layers layers_;
  FieldTable field_;
  std::vector<Sensor> sensors_;
  std::vector<Neighbour> neighbours_;
  std::vector<int> first_neighbour_;
  std::vector<Wall> walls_;
  std::vector<Shell> shells_;
  GeometryView sizes_;  // with no pointers
};

}  // namespace lorentz::tracking
