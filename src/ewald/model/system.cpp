#include "lorentz/ewald/system.hpp"

#include <map>

#include "lorentz/core/error.hpp"

namespace lorentz::ewald {

std::vector<Pair> pairs_within_molecules(const System& system) {
  require(system.molecules.size() == system.charges.size(),
          "the atoms have no molecule numbers: the file needs a mol column");
  std::map<int, std::vector<int>> members;
  double count = 0;
  for (int i = 0; i < std::ssize(system.molecules); ++i) {
    std::vector<int>& own = members[system.molecules[i]];
    count += static_cast<double>(own.size());
    own.push_back(i);
  }
  require(count <= max_molecule_pairs,
          "the molecules have over 10^8 pairs within them: list the excluded ones in a file");
  std::vector<Pair> pairs;
  for (const auto& [molecule, own] : members) {
    for (std::size_t i = 0; i < own.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j) pairs.push_back({own[j], own[i]});
    }
  }
  return pairs;
}

System replicate(const System& system, const std::array<int, 3>& copies) {
  const Cell& cell = system.cell;
  validate(cell);
  const auto count = static_cast<int>(system.charges.size());
  require(min(copies[0], min(copies[1], copies[2])) > 0 &&
              1.0 * max(count, 1) * copies[0] * copies[1] * copies[2] <= max_atoms,
          "the copies must number 1 or more along each edge, and hold 2^28 atoms at most");
  require(cell.open_axis < 0 || copies[cell.open_axis] == 1, "a slab cannot be replicated along its open axis");
  System result{cell};
  for (int axis = 0; axis < 3; ++axis) result.cell.edges[axis] = 1.0 * copies[axis] * cell.edges[axis];

  for (int copy = 0; copy < copies[0] * copies[1] * copies[2]; ++copy) {
    const int place[3] = {copy / (copies[1] * copies[2]), copy / copies[2] % copies[1], copy % copies[2]};
    const Vec3d shift =
        1.0 * place[0] * cell.edges[0] + 1.0 * place[1] * cell.edges[1] + 1.0 * place[2] * cell.edges[2];
    for (const Vec3d& position : system.positions) result.positions.push_back(position + shift);
    result.charges.insert(result.charges.end(), system.charges.begin(), system.charges.end());
    result.species.insert(result.species.end(), system.species.begin(), system.species.end());
    for (const auto& [first, second] : system.exclusions) {
      const Vec3d apart = system.positions.at(first) - system.positions.at(second);
      int partner = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const double cells = std::fmod(place[axis] + std::rint(dot(cell.reciprocal(axis), apart)), copies[axis]);
        partner = partner * copies[axis] + (static_cast<int>(cells) + copies[axis]) % copies[axis];
      }
      result.exclusions.push_back({copy * count + first, partner * count + second});
    }
  }
  if (std::ssize(result.charges) == count) result.molecules = system.molecules;
  return result;
}

double suitable_cutoff(const System& system, double tolerance) {
  const double spacing = std::cbrt(system.cell.volume() / max(static_cast<double>(system.charges.size()), 1.0));
  return spacing * (1.5 - 0.4 * std::log10(clamp(tolerance, min_double_tolerance, 0.1)));
}

}  // namespace lorentz::ewald
