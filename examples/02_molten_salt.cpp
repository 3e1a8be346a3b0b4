// Constant-energy molecular dynamics of a molten salt, with Lorentz for the whole Coulomb interaction. It runs twice,
// with a plan made from a tolerance and with GROMACS's default mesh, and fails if the first conserves energy worse.

#include <cmath>
#include <cstdio>

#include <lorentz/ewald/plan.hpp>

namespace {

namespace ewald = lorentz::ewald;
using Coordinates = Kokkos::View<double* [3]>;

// In Å, eV, atomic mass units and the 10.18 fs that they make.
constexpr int per_side = 8;
constexpr int count = per_side * per_side * per_side;
constexpr double spacing = 3.1;
constexpr double side = per_side * spacing;
constexpr double mass = 30;
constexpr double time_step = 0.025;
constexpr int steps = 400;

/// A rock-salt lattice with enough speed to melt.
void start(const Coordinates& x, const Coordinates& v, const Kokkos::View<double*>& q) {
  Kokkos::parallel_for(
      "start", count, KOKKOS_LAMBDA(int i) {
        const int place[3] = {i / (per_side * per_side), i / per_side % per_side, i % per_side};
        q(i) = (place[0] + place[1] + place[2]) % 2 == 0 ? 1 : -1;
        for (int axis = 0; axis < 3; ++axis) {
          x(i, axis) = spacing * place[axis];
          v(i, axis) = 0.12 * Kokkos::sin(1.0 * (3 * i + axis) * (3 * i + axis));
        }
      });
}

/// Adds the ions' repulsion to the forces, kicks the velocities, and returns the repulsion's and the kinetic energy.
double kick(const Coordinates& x, const Coordinates& v, const Coordinates& f, double share_before) {
  double energy = 0;
  Kokkos::parallel_reduce(
      "kick", count,
      KOKKOS_LAMBDA(int i, double& sum) {
        for (int j = 0; j < count; ++j) {
          double d[3];
          for (int axis = 0; axis < 3; ++axis)
            d[axis] = x(i, axis) - x(j, axis) - side * Kokkos::round((x(i, axis) - x(j, axis)) / side);
          const double r = Kokkos::sqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2]);
          if (j == i || r > 8) continue;
          const double repulsion = 1500 * Kokkos::exp(-r / 0.32);
          sum += repulsion / 2;
          for (int axis = 0; axis < 3; ++axis) f(i, axis) += repulsion / (0.32 * r) * d[axis];
        }
        for (int axis = 0; axis < 3; ++axis) {
          const double now = v(i, axis) + share_before * time_step * f(i, axis) / mass;
          sum += mass * now * now / 2;
          v(i, axis) = now + time_step / 2 * f(i, axis) / mass;
        }
      },
      energy);
  return energy;
}

void drift(const Coordinates& x, const Coordinates& v) {
  Kokkos::parallel_for("drift", 3 * count, KOKKOS_LAMBDA(int k) { x(k / 3, k % 3) += time_step * v(k / 3, k % 3); });
}

/// The largest change of the total energy, in eV an ion.
double wander(const ewald::Options& options) {
  const lorentz::ExecutionSpace space;
  const Coordinates x("positions", count);
  const Coordinates v("velocities", count);
  const Coordinates f("forces", count);
  const Kokkos::View<double*> q("charges", count);
  start(x, v, q);

  ewald::Plan<double> plan(space, {{{side, 0, 0}, {0, side, 0}, {0, 0, side}}}, options);
  plan.set_atoms({x, q});
  double first = 0;
  double largest = 0;
  for (int step = 0; step < steps; ++step) {
    const double coulomb = plan.execute(space, {.forces = f, .energies = true}).total();
    const double energy = coulomb + kick(x, v, f, step == 0 ? 0 : 0.5);
    drift(x, v);
    if (step == 0) first = energy;
    largest = std::fmax(largest, std::fabs(energy - first));
  }
  return largest / count;
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const double tuned = wander({.tolerance = 4e-4, .real_space = true});
  const double gromacs = wander({.parameters = ewald::Parameters{0.312341, {21, 21, 21}, 4}, .real_space = true});
  std::printf("The energy wanders by %.2e eV an ion; with GROMACS's settings, by %.2e\n", tuned, gromacs);
  return tuned <= gromacs ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
