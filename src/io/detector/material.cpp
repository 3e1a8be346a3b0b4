#include <map>

#include <fmt/format.h>

#include "io/detector/profile.hpp"

namespace lorentz::io::detail {
namespace {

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
        Profile profile = bins_between(axes[along].at("edges"), axes[along].at("bins"), 0);
        if (on_cylinder) make_global(profile.edges, owner);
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
  /// detray looks a cylinder's bins up by global z, but some converters count from its centre. Either way they lie on
  /// it.
  static void make_global(std::vector<float>& edges, const DetraySurface& cylinder) {
    const float miss = (cylinder.masks.front().low + cylinder.masks.back().high - edges.front() - edges.back()) / 2;
    if (std::fabs(miss) <= std::fabs(miss - cylinder.z)) return;
    for (float& edge : edges) edge += cylinder.z;
  }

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
