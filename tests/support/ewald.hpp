#pragma once

#include <complex>
#include <numbers>

#include "lorentz/ewald/system.hpp"

#include "support/common.hpp"

namespace lorentz::test {

using namespace ewald;

inline Cell cube(double side) { return {{{side, 0, 0}, {0, side, 0}, {0, 0, side}}}; }

/// Sheared and left-handed.
inline Cell sheared() { return {{{11, 1, 0}, {3, 0.5, -12}, {-2, -10, 1}}}; }

/// Random charges that sum to `net`, no two closer than 0.6, in the first `filled` of each edge.
inline System random_system(const Cell& cell, int count, std::uint64_t seed, double net = 0, double filled = 1) {
  Random random(seed, 0);
  System system{cell};
  double sum = 0;
  while (std::ssize(system.charges) < count) {
    Vec3d position;
    for (const Vec3d& edge : cell.edges) position = position + random.uniform(0, 0.95 * filled) * edge;
    if (std::ranges::any_of(system.positions, [&](Vec3d other) { return norm(other - position) < 0.6; })) continue;
    // Floats hold these exactly, so both precisions see the same system.
    system.positions.push_back(position.as<float>().as<double>());
    system.charges.push_back(random.normal());
    sum += system.charges.back();
  }
  for (double& charge : system.charges) charge += (net - sum) / count;
  return system;
}

inline double rms(const std::vector<Vec3d>& a, const std::vector<Vec3d>& b = {}) {
  double total = 0;
  for (std::size_t i = 0; i < a.size(); ++i) total += square(norm(a[i] - (b.empty() ? Vec3d() : b.at(i))));
  return std::sqrt(total / static_cast<double>(a.size()));
}

/// Calls visit(vector) for the points of a lattice within a radius.
template <class Visit>
void for_each_point(const Cell& lattice, double radius, const Visit& visit) {
  const auto reach = [&](int axis) { return static_cast<int>(radius / lattice.height(axis)); };
  for (int i = -reach(0); i <= reach(0); ++i) {
    for (int j = -reach(1); j <= reach(1); ++j) {
      for (int k = -reach(2); k <= reach(2); ++k) {
        const Vec3d point = 1.0 * i * lattice.edges[0] + 1.0 * j * lattice.edges[1] + 1.0 * k * lattice.edges[2];
        if (norm(point) <= radius) visit(point);
      }
    }
  }
}

/// Ewald's sum, term by term and converged, with a Coulomb constant of 1. Atoms must be in the cell.
inline Solution plain_ewald(const System& system) {
  constexpr double half_turn = std::numbers::pi;
  const Cell& cell = system.cell;
  const std::size_t count = system.charges.size();
  const double beta = 3 / std::cbrt(cell.volume());
  Solution result{{}, std::vector<Vec3d>(count), std::vector<double>(count), {}};
  const double span = norm(cell.edges[0]) + norm(cell.edges[1]) + norm(cell.edges[2]);
  for_each_point(cell, 6 / beta + span, [&](Vec3d shift) {
    for (std::size_t pair = 0; pair < count * count; ++pair) {
      const std::size_t i = pair / count;
      const Vec3d d = system.positions[i] - system.positions[pair % count] + shift;
      const double r = norm(d);
      if (r == 0 || beta * r > 6) continue;
      const double near = system.charges[pair % count] * std::erfc(beta * r) / r;
      const double gaussian =
          system.charges[pair % count] * 2 * beta / std::sqrt(half_turn) * std::exp(-square(beta * r));
      result.potentials[i] += near;
      result.forces[i] = result.forces[i] + system.charges[i] * (near + gaussian) / square(r) * d;
    }
  });
  const Cell waves{
      {2 * half_turn * cell.reciprocal(0), 2 * half_turn * cell.reciprocal(1), 2 * half_turn * cell.reciprocal(2)}};
  for_each_point(waves, 12 * beta, [&](Vec3d k) {
    const double weight = (norm(k) == 0 ? -half_turn / square(beta)
                                        : 4 * half_turn * std::exp(-dot(k, k) / (4 * square(beta))) / dot(k, k)) /
                          cell.volume();
    std::complex<double> density;
    for (std::size_t i = 0; i < count; ++i)
      density += system.charges[i] * std::polar(1.0, -dot(k, system.positions[i]));
    for (std::size_t i = 0; i < count; ++i) {
      const std::complex<double> wave = weight * density * std::polar(1.0, dot(k, system.positions[i]));
      result.potentials[i] += wave.real();
      result.forces[i] = result.forces[i] + system.charges[i] * wave.imag() * k;
    }
  });
  for (std::size_t i = 0; i < count; ++i) {
    result.potentials[i] -= 2 * beta / std::sqrt(half_turn) * system.charges[i];
    result.energies.real += system.charges[i] * result.potentials[i] / 2;
  }
  return result;
}

}  // namespace lorentz::test
