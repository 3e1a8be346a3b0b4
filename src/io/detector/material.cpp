// Material from detray's and ACTS's JSON. What varies in phi, or over a module, is averaged.

#include <map>

#include <fmt/format.h>

#include "io/detector/formats.hpp"
#include "io/event_files.hpp"
#include "io/json_file.hpp"

namespace lorentz::io::detail {
namespace {

using tracking::Wall;

constexpr int max_bins = 1 << 20;

/// Radiation lengths, and those of silicon that would take as much energy.
struct Slab {
  float material = 0, as_silicon = 0;

  void add(Slab other, float share) {
    material += share * other.material;
    as_silicon += share * other.as_silicon;
  }
  [[nodiscard]] float ionization() const { return material > 0 ? as_silicon / material : 1; }
};

/// Material along a surface. With no edges, one value holds for all of it.
struct Profile {
  std::vector<float> edges;
  std::vector<Slab> values;

  void add_to(tracking::Module& module) const {
    Slab total{module.material, module.material * module.ionization};
    for (const Slab& slab : values) total.add(slab, 1 / static_cast<float>(values.size()));
    module.material = total.material;
    module.ionization = total.ionization();
  }

  /// Its parts on a mask. Beyond the edges, the outermost bins hold.
  void add_walls(const Wall& mask, std::vector<Wall>& walls) const {
    for (std::size_t i = 0; i < values.size(); ++i) {
      const float low = i == 0 ? mask.low : max(mask.low, edges[i]);
      const float high = i + 1 == values.size() ? mask.high : min(mask.high, edges[i + 1]);
      if (low < high && values[i].material > 0)
        walls.push_back({mask.is_disc, mask.position, low, high, values[i].material, values[i].ionization()});
    }
  }
};

/// Empty bins between edges that are listed whole, or by the first and the last.
Profile bins_between(std::vector<float> edges, int bins, float offset) {
  require(bins > 0 && bins <= max_bins && (edges.size() == 2 || std::ssize(edges) == bins + 1) &&
              std::ranges::is_sorted(edges),
          "an axis's edges do not match its bins");
  Profile profile{{}, std::vector<Slab>(bins)};
  for (int i = 0; i <= bins; ++i) {
    const float share = static_cast<float>(i) / static_cast<float>(bins);
    profile.edges.push_back(offset + (edges.size() == 2 ? std::lerp(edges[0], edges[1], share) : edges[i]));
  }
  return profile;
}

/// The parameters are X0, L0, Ar and Z; then ACTS's molar density, or detray's mass density and molar density.
Slab slab_of(const Json& thickness, const Json& parameters) {
  constexpr double gram = 5.609588e23;                                            // in GeV
  constexpr double silicon = 14 * 8.292e-5 * tracking::silicon_radiation_length;  // moles of electrons on a mm²
  // Vacuum has no parameters, or an infinite radiation length, which JSON writes as null.
  if (parameters.is_null() || parameters.at(0).is_null() || thickness == 0) return {};
  const auto p = [&](std::size_t i) { return parameters.at(i).get<double>(); };
  const double lengths = thickness.get<double>() / p(0);
  const double moles = parameters.size() == 5 ? p(4) : p(5) > 0 ? p(5) : p(4) / (gram * p(2));
  const double ionization = p(3) * moles * p(0) / silicon;
  require(lengths >= 0 && lengths <= 10 && ionization >= 0 && ionization <= 100,
          "a slab is not from 0 to 10 radiation lengths thick, or has a density that no matter has");
  return {static_cast<float>(lengths), static_cast<float>(lengths * ionization)};
}

class DetrayMaterial {
 public:
  DetrayMaterial(const DetrayVolumes& volumes, DetectorFile& detector) : volumes_(volumes), layout_(detector.layout) {
    require(!volumes.empty(), "detray's material needs a detray geometry");
    for (std::size_t i = 0; i < detector.readouts.size(); ++i) modules_[detector.readouts[i].geometry_id] = i;
  }

  void read_slabs(const Json& data) {
    constexpr int slab = 6;
    for (const Json& volume : data.at("volumes")) {
      require(!volume.contains("material_rods") && !volume.contains("volume_material"),
              "material rods and volume material are not supported");
      for (const Json& entry :
           volume.value(volume.contains("material_slabs") ? "material_slabs" : "surface_material", Json::array())) {
        require(entry.at("type") == slab, "material that is not a slab (type 6), such as a rod, is not supported");
        add(surface(volume, entry.at("surface_idx")), {{}, {slab_in(entry)}});
      }
    }
  }

  void read_maps(const Json& data) {
    for (const Json& volume : data.at("grids")) {
      for (const Json& grid : volume.at("grid_data")) {
        const Json& axes = grid.at("axes");
        require(axes.size() == 2, "maps of a volume's material are not supported");
        const DetraySurface& owner = surface(volume, grid.at("owner_link"));
        const bool on_cylinder = !owner.masks.empty() && !owner.masks[0].is_disc;
        const int along = on_cylinder ? 1 : 0;
        Profile profile = bins_between(axes[along].at("edges"), axes[along].at("bins"), on_cylinder ? owner.z : 0);
        for (const Json& bin : grid.at("bins")) {
          const auto index = bin.at("loc_index").at(along).get<std::size_t>();
          require(index < profile.values.size(), "a bin lies outside its grid");
          for (const Json& entry : bin.at("content"))
            profile.values[index].add(slab_in(entry), 1 / axes[1 - along].at("bins").get<float>());
        }
        add(owner, profile);
      }
    }
  }

 private:
  static Slab slab_in(const Json& slab) { return slab_of(slab.at("thickness"), slab.at("material").at("params")); }

  [[nodiscard]] const DetraySurface& surface(const Json& entry, std::size_t index) const {
    const auto volume = entry.at("volume_link").get<std::size_t>();
    if (volume < volumes_.size() && index < volumes_[volume].size()) {
      const DetraySurface& found = volumes_[volume][index];
      if (found.id != 0 || !found.masks.empty()) return found;
      throw InputError(fmt::format(
          "surface {} of volume {} has material, but is no module, cylinder round the z axis or ring across it", index,
          volume));
    }
    throw InputError(fmt::format("the geometry has no surface {} in volume {}", index, volume));
  }

  void add(const DetraySurface& surface, const Profile& profile) {
    if (surface.id != 0) profile.add_to(layout_.modules[modules_.at(surface.id)]);
    for (const Wall& mask : surface.masks) {
      for (const Wall& part : surface.is_portal ? not_yet_covered(mask) : std::vector{mask})
        profile.add_walls(part, layout_.walls);
    }
  }

  /// A track crosses one of the two copies of a portal, so each place on it counts once.
  std::vector<Wall> not_yet_covered(Wall mask) {
    auto& covered = portals_[{mask.is_disc, std::lround(mask.position * 100)}];
    std::vector<Wall> parts;
    Wall rest = mask;
    for (const auto& [low, high] : covered) {
      parts.push_back({mask.is_disc, mask.position, rest.low, min(low, rest.high)});
      rest.low = max(rest.low, high);
    }
    parts.push_back(rest);
    covered.emplace(mask.low, mask.high);
    return parts;
  }

  const DetrayVolumes& volumes_;
  tracking::Layout& layout_;
  std::map<std::uint64_t, std::size_t> modules_;
  std::map<std::pair<bool, long>, std::multimap<float, float>> portals_;
};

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
  const Json& transform = value.at("transform");
  const auto part = [&](const char* key, std::vector<float> otherwise) {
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

void read_acts_material(const Json& json, tracking::Layout& layout) {
  const auto has_material = [](const Json& entry) {
    return entry.at("value").contains("material") && entry["value"]["material"].contains("data");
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

}  // namespace

void read_material(const Path& file, const DetrayVolumes& volumes, DetectorFile& detector) {
  read_json(file, [&](const Json& json) {
    if (json.contains("Surfaces")) return read_acts_material(json, detector.layout);
    const std::string tag = json.value("/header/common/tag"_json_pointer, "");
    if (tag == "homogeneous_material") return DetrayMaterial(volumes, detector).read_slabs(json.at("data"));
    if (tag == "material_maps") return DetrayMaterial(volumes, detector).read_maps(json.at("data"));
    throw InputError(
        "it is neither detray's homogeneous_material or material_maps, nor the map of ACTS's JsonMaterialWriter");
  });
}

}  // namespace lorentz::io::detail
