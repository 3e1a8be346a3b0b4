#pragma once

#include <array>
#include <string>
#include <vector>

#include "lorentz/ewald/options.hpp"

namespace lorentz::ewald {

using Pair = std::array<int, 2>;

/// Atoms in a cell, on the host.
struct System {
  Cell cell;
  std::vector<Vec3d> positions{};
  std::vector<double> charges{};
  std::vector<std::string> species{};  ///< one for each atom, or none
  std::vector<int> molecules{};        ///< likewise
  std::vector<Pair> exclusions{};
};

/// The whole interaction of a System.
struct Solution {
  Energies energies;
  std::vector<Vec3d> forces;
  std::vector<double> potentials;
  Parameters parameters;
};

inline constexpr double max_molecule_pairs = 1e8;

/// Every pair of atoms with the same molecule number.
std::vector<Pair> pairs_within_molecules(const System& system);

/// Copies of a system side by side, one after another. Its exclusions are copied too, each to the nearest image;
/// its molecule numbers are not, since a molecule may straddle the cell.
System replicate(const System& system, const std::array<int, 3>& copies);

/// A cutoff that balances the real-space sum against the mesh.
double suitable_cutoff(const System& system, double tolerance);

}  // namespace lorentz::ewald
