#include "io/detector/profile.hpp"
#include "io/event_files.hpp"

namespace lorentz::io::detail {
namespace {

/// `along` names the direction to keep bins in; `offset` is added to their edges.
Profile acts_profile(const Json& material, const std::string& along, float offset) {
  const std::string type = material.at("type");
  if (type != "homogeneous" && type != "binned")
    throw InputError("material of the type '" + type + "' is not supported");
  const Json axes = material.value("/binUtility/binningdata"_json_pointer, Json::array());
  Profile profile{{}, {Slab{}}};
  int kept = -1;
  for (int i = 0; i < std::ssize(axes); ++i) {
    if (axes[i].at("value") != "bin" + along && axes[i].at("value") != "Axis" + along) continue;
    kept = i;
    profile = bins_between(axes[i].value("boundaries", Json::array({axes[i].at("min"), axes[i].at("max")})),
                           axes[i].at("bins"), offset);
  }
  // The rows run along the second axis.
  const Json& rows = material.at("data");
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < rows[row].size(); ++column) {
      const std::size_t index = kept < 0 ? 0 : kept == 0 ? column : row;
      require(index < profile.values.size(), "a bin lies outside its grid");
      const float share =
          static_cast<float>(profile.values.size()) / static_cast<float>(rows.size() * rows[row].size());
      profile.values[index].add(slab_of(rows[row][column].at("thickness"), rows[row][column].at("material")), share);
    }
  }
  return profile;
}

void add_acts_wall(const Json& value, std::vector<Wall>& walls) {
  require(value.contains("transform") && value.contains("bounds"),
          "it does not say where its surfaces are: load it in ACTS, and have JsonMaterialWriter write the geometry");
  const Json& transform = value["transform"];
  const auto part = [&](const char* key, const std::vector<float>& otherwise) {
    return transform.value(key, Json()).is_null() ? otherwise : transform[key].get<std::vector<float>>();
  };
  const std::vector<float> centre = part("translation", {0, 0, 0});
  const std::vector<float> rotation = part("rotation", {1, 0, 0, 0, 1, 0, 0, 0, 1});
  const std::string type = value.at("bounds").at("type");
  const auto b = value["bounds"].at("values").get<std::vector<float>>();
  const bool is_ring = type == "RadialBounds";
  if ((!is_ring && type != "CylinderBounds") || b.size() < 3 || b[2] < 3.14F || centre.size() != 3 ||
      rotation.size() != 9 || std::hypot(centre[0], centre[1]) > 0.01F ||
      (is_ring ? std::fabs(rotation[8]) : rotation[8]) < 0.99999F) {
    throw InputError("a surface with " + type +
                     " has material, but is no module, whole cylinder round the z axis or ring across it");
  }
  acts_profile(value["material"], is_ring ? "R" : "Z", is_ring ? 0 : centre[2])
      .add_walls(is_ring ? Wall{true, centre[2], b[0], b[1]} : Wall{false, b[0], centre[2] - b[1], centre[2] + b[1]},
                 walls);
}

}  // namespace

void read_acts_material(const Json& json, tracking::Layout& layout) {
  const auto has_material = [](const Json& entry) {
    const Json& value = entry.at("value");
    return value.contains("material") && value["material"].contains("data") &&
           value["material"].value("mapMaterial", true);
  };
  for (const Json& entry : json.value("/Volumes/entries"_json_pointer, Json::array()))
    require(!has_material(entry), "volume material is not supported");
  const bool has_odd_layers =
      std::ranges::any_of(layout.names, [](tracking::ModuleName name) { return name.layer % 2 == 1; });
  Index<tracking::ModuleName> modules(layout.names, std::identity());
  for (const Json& entry : json.at("Surfaces").at("entries")) {
    if (!has_material(entry)) continue;
    const tracking::ModuleName name{entry.value("volume", 0), entry.value("layer", 0), entry.value("sensitive", 0)};
    if (name.module == 0) {
      // Where layers are numbered 2, 4, 6, those between only serve navigation. ACTS writes a neighbour's material for
      // them, and never applies it.
      const bool is_gap =
          name.layer % 2 == 1 && !has_odd_layers && !entry.contains("approach") && !entry.contains("boundary");
      if (!is_gap) add_acts_wall(entry["value"], layout.walls);
      continue;
    }
    const int module = modules.find(name);
    if (module < 0) throw InputError("the detector has no " + describe(name));
    acts_profile(entry["value"]["material"], "none", 0).add_to(layout.modules[module]);
  }
}

}  // namespace lorentz::io::detail
