#include <map>

#include "io/detector/formats.hpp"
#include "io/json_file.hpp"

namespace lorentz::io::detail {
namespace {

using tracking::Module;
using tracking::ModuleName;

constexpr int time_index = 5;

/// Calls apply(module, value) for each module that an entry of ACTS's hierarchy map covers, with the most specific one.
template <class Apply>
void for_each_entry(const Path& file, const tracking::Layout& layout, const Apply& apply) {
  read_json(file, [&](const Json& json) {
    require(json.contains("acts-geometry-hierarchy-map"), "it is not an acts-geometry-hierarchy-map");
    std::map<ModuleName, const Json*> entries;
    for (const Json& entry : json.at("entries")) {
      require(entry.value("extra", 0) == 0, "entries that select by `extra` are not supported");
      entries[{entry.value("volume", 0), entry.value("layer", 0), entry.value("sensitive", 0)}] = &entry.at("value");
    }
    int covered = 0;
    for (std::size_t i = 0; i < layout.names.size(); ++i) {
      const ModuleName name = layout.names[i];
      for (const ModuleName key : {name, {name.volume, name.layer, 0}, {name.volume, 0, 0}, {}}) {
        const auto entry = entries.find(key);
        if (entry == entries.end()) continue;
        try {
          apply(i, *entry->second);
        } catch (const InputError& error) {
          throw InputError(describe(name) + ": " + error.what());
        }
        ++covered;
        break;
      }
    }
    require(covered > 0, "none of its entries is for a volume of this detector");
  });
}

struct Axis {
  int bins = 0;  ///< 0: it is not segmented
  double low = 0, high = 0;
};

/// What is known of a module along the file's two local coordinates.
struct Segmentation {
  Axis axes[2];
  double smeared_pitch[2] = {};
  int first_axis = 0;  ///< the one that channel0 counts along

  [[nodiscard]] bool measures(int i) const { return axes[i].bins > 0 ? axes[i].bins > 1 : smeared_pitch[i] > 0; }
};

Axis axis_of(const Json& json) {
  require(json.value("type", "equidistant") == "equidistant" && !json.contains("edges") && !json.contains("subdata"),
          "uneven bins are not supported");
  const Axis axis{json.at("bins"), json.at("min"), json.at("max")};
  require(axis.bins > 0 && axis.low < axis.high, "a segmentation needs bins, and a min below its max");
  return axis;
}

Segmentation segmentation_of(const Json& value, bool polar) {
  Segmentation result;
  for (const Json& smearing : value.value("smearing", Json::array())) {
    const int index = smearing.at("index");
    require(index == 0 || index == 1 || index == time_index, "measurements of direction or momentum are not supported");
    if (index == time_index) continue;
    const bool binned = smearing.contains("bindata");
    const Axis axis = binned ? axis_of(smearing["bindata"]) : Axis{};
    result.smeared_pitch[index] =
        binned ? (axis.high - axis.low) / axis.bins : std::sqrt(12.0) * smearing.at("stddev").get<double>();
  }
  for (const Json& binning : value.value("/geometric/segmentation/binningdata"_json_pointer, Json::array())) {
    const std::string name = binning.at("value");
    const auto is = [&](const char* direction) {
      return name == std::string("bin") + direction || name == std::string("Axis") + direction;
    };
    if (!is(polar ? "R" : "X") && !is(polar ? "Phi" : "Y"))
      throw InputError("bins in " + name + " do not suit its shape");
    const int index = is(polar ? "R" : "X") ? 0 : 1;
    if (result.axes[1 - index].bins == 0) result.first_axis = index;
    result.axes[index] = axis_of(binning);
  }
  require(result.measures(0) || result.measures(1),
          "its entry has neither a segmentation nor a smearing of the position");
  return result;
}

/// Strips measure u, so a module whose strips run along it has its axes exchanged.
void exchange_axes(Module& module, Readout& readout) {
  require(module.fan == 0 && module.half_u_low == module.half_u_high,
          "strips across a trapezoid or an annulus are not supported");
  std::swap(module.axis_u, module.axis_v);
  std::swap(module.half_u_low, module.half_v);
  module.half_u_high = module.half_u_low;
  std::swap(readout.origin_u, readout.origin_v);
  readout.swap_locals = true;
}

void segment(const Segmentation& segmentation, Module& module, Readout& readout) {
  if (!segmentation.measures(readout.swap_locals ? 1 : 0)) exchange_axes(module, readout);
  const int u = readout.swap_locals ? 1 : 0;
  const auto set = [&](int i, double scale, double origin, float& pitch, int& grid, float& middle) {
    const Axis axis = segmentation.axes[i];
    grid = axis.bins;
    pitch = static_cast<float>(scale * (grid > 0 ? (axis.high - axis.low) / grid : segmentation.smeared_pitch[i]));
    middle = grid > 0 ? static_cast<float>(scale * ((axis.low + axis.high) / 2 - origin)) : 0;
    readout.has_cells = readout.has_cells && grid > 0;
  };
  set(u, readout.scale_u, readout.origin_u, module.pitch_u, module.grid_u, readout.grid_u);
  if (segmentation.measures(1 - u)) {
    set(1 - u, 1, readout.origin_v, module.pitch_v, module.grid_v, readout.grid_v);
  } else {
    module.pitch_v = 2 * module.half_v;
    module.grid_v = 1;
  }
  module.shift_u += readout.grid_u;
  module.shift_v += readout.grid_v;
  readout.swap_channels = segmentation.first_axis != u;
}

tracking::ClusterErrors errors_of(const Json& variances, const Readout& readout) {
  tracking::ClusterErrors errors;
  for (const Json& entry : variances) {
    const bool is_u = (entry.at("index") == 0) != readout.swap_locals;
    const auto rms = entry.at("rms").get<std::vector<double>>();
    require(rms.size() <= tracking::ClusterErrors::widths, "errors for more than 8 cluster widths are not supported");
    for (std::size_t i = 0; i < rms.size(); ++i)
      (is_u ? errors.u : errors.v)[i] = static_cast<float>(rms[i] * (is_u ? readout.scale_u : 1));
  }
  return errors;
}

}  // namespace

void read_digitization(const Path& file, DetectorFile& detector) {
  tracking::Layout& layout = detector.layout;
  for_each_entry(file, layout, [&](std::size_t i, const Json& value) {
    Module& module = layout.modules[i];
    Readout& readout = detector.readouts[i];
    segment(segmentation_of(value, module.fan != 0), module, readout);
    if (!value.contains("geometric")) return;
    const Json& geometric = value["geometric"];
    readout.digital = geometric.value("digital", false);
    if (geometric.value("thickness", 0.0) > 0) module.thickness = geometric["thickness"];
    if (!geometric.contains("variances")) return;
    const tracking::ClusterErrors errors = errors_of(geometric["variances"], readout);
    if (layout.cluster_errors.empty() || layout.cluster_errors.back() != errors)
      layout.cluster_errors.push_back(errors);
    module.cluster_errors = static_cast<int>(layout.cluster_errors.size()) - 1;
  });
}

void read_conditions(const Path& file, DetectorFile& detector) {
  for_each_entry(file, detector.layout, [&](std::size_t i, const Json& value) {
    const auto place = "/geometric/segmentation/binningdata/shift"_json_pointer;
    require(value.contains(place), "its entry has no geometric.segmentation.binningdata.shift");
    const auto shift = value[place].get<std::array<double, 2>>();
    const Readout& readout = detector.readouts[i];
    Module& module = detector.layout.modules[i];
    module.shift_u = readout.grid_u + static_cast<float>(readout.scale_u * shift[readout.swap_locals ? 1 : 0]);
    module.shift_v = readout.grid_v + static_cast<float>(shift[readout.swap_locals ? 0 : 1]);
  });
}

}  // namespace lorentz::io::detail
