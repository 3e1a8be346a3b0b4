#pragma once

// Material as detray's and ACTS's JSON give it. What varies in phi, or over a module, is averaged.

#include <algorithm>

#include "io/detector/formats.hpp"
#include "io/json_file.hpp"

namespace lorentz::io::detail {

using tracking::Wall;

inline constexpr int max_bins = 1 << 20;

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
inline Profile bins_between(std::vector<float> edges, int bins, float offset) {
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
inline Slab slab_of(const Json& thickness, const Json& parameters) {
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

/// The map of ACTS's JsonMaterialWriter.
void read_acts_material(const Json& json, tracking::Layout& layout);

}  // namespace lorentz::io::detail
