#include "lorentz/ewald/evaluate.hpp"

#include "support/ewald.hpp"

namespace lorentz::test {
namespace {

Solution solve(const System& system, Options options = {.cutoff = 6, .tolerance = 1e-9}) {
  options.real_space = true;
  options.coulomb_constant = 1;
  return evaluate<double>(ExecutionSpace(), system, options);
}

/// What the tolerance is relative to.
double force_scale(const System& system, const Solution& exact) {
  double squares = 0;
  for (const double charge : system.charges) squares += square(charge);
  const auto count = static_cast<double>(system.charges.size());
  return max(rms(exact.forces), squares / count * std::pow(count / system.cell.volume(), 2.0 / 3));
}

TEST(Ewald, MeetsTheToleranceFromLooseToTight) {
  const auto two = [](double apart) {
    return System{cube(16), {{1, 2, 3}, Vec3d{1, 2, 3} + apart * Vec3d{0.5, 0.75, 0.4375}}, {1, -1}};
  };
  System ion = random_system(cube(12), 150, 23);
  for (double& charge : ion.charges) charge *= 1e-3;
  ion.charges[0] = 5;
  const std::vector<std::pair<std::string, System>> systems = {
      {"one ion among neutral atoms", ion},
      {"uniform", random_system(cube(12), 150, 1)},
      {"sheared", random_system(sheared(), 100, 2)},
      {"clustered", random_system(cube(18), 100, 3, 0, 0.25)},
      {"charged", random_system(cube(12), 60, 4, 40)},
      {"charged cluster", random_system(cube(14), 60, 5, 60, 0.4)},
      {"close pair", two(0.5)},
      {"pair at the cutoff", two(7.0078125)},
      {"far pair", two(10)}};
  for (const auto& [name, system] : systems) {
    const Solution exact = plain_ewald(system);
    for (const Kernel kernel : {Kernel::erfc, Kernel::prolate}) {
      for (const double tolerance : {1e-3, 1e-4, 3e-5, 1e-5, 1e-6, 1e-7, 1e-8, 1e-9}) {
        SCOPED_TRACE(testing::Message() << name << ", kernel " << static_cast<int>(kernel) << ", tolerance "
                                        << tolerance);
        const Options options{
            .cutoff = 7, .tolerance = tolerance, .real_space = true, .kernel = kernel, .coulomb_constant = 1};
        const double allowed = tolerance * force_scale(system, exact);
        EXPECT_LE(rms(solve(system, options).forces, exact.forces), allowed);
        // Single precision meets it or refuses, and refuses 1e-4 only for the lone ion.
        try {
          EXPECT_LE(rms(evaluate<float>(ExecutionSpace(), system, options).forces, exact.forces), allowed);
        } catch (const InputError& error) {
          EXPECT_THAT(error.what(), testing::HasSubstr("use double"));
          EXPECT_LT(tolerance, system.charges[0] == 5 ? 1e-3 : 1e-4);
        }
      }
    }
  }
}

TEST(Ewald, HasThePlainSumsEnergyAndPotentialsAtAnyCutoffAndWithAtomsFarOutside) {
  System system = random_system(sheared(), 40, 6, 3);
  const Solution exact = plain_ewald(system);
  Random random(7, 0);
  for (Vec3d& position : system.positions)
    position = position + (random.below(2001) - 1000.0) * system.cell.edges[random.below(3)];
  for (const double cutoff : {5.0, 30.0}) {
    const Solution found = solve(system, {.cutoff = cutoff, .tolerance = 1e-8, .dielectric = 4});
    EXPECT_NEAR(4 * found.energies.total(), exact.energies.real, 1e-6);
    for (std::size_t i = 0; i < 40; ++i) ASSERT_NEAR(4 * found.potentials[i], exact.potentials[i], 1e-7);
  }
}

TEST(Ewald, GivesMadelungsConstants) {
  const Cell fcc{{{0, 1, 1}, {1, 0, 1}, {1, 1, 0}}};
  const Options options{.cutoff = 2, .tolerance = 1e-10};
  EXPECT_NEAR(solve({fcc, {{}, {1, 0, 0}}, {1, -1}}, options).energies.total(), -1.747564594633, 1e-9);
  EXPECT_NEAR(solve({cube(1), {{}, {0.5, 0.5, 0.5}}, {1, -1}}, options).energies.total(), -2.035361509453, 1e-9);
  EXPECT_NEAR(solve({fcc, {{}, {0.5, 0.5, 0.5}}, {1, -1}}, options).energies.total(), -1.891463052043, 1e-9);
  EXPECT_NEAR(solve({fcc, {{}, {0.5, 0.5, 0.5}, {-0.5, -0.5, -0.5}}, {2, -1, -1}}, options).energies.total(),
              -11.63657522708 / 2, 1e-9);
  EXPECT_NEAR(solve({cube(1), {{}}, {1}}, options).energies.total(), -1.41864873974, 1e-9);
  // A square lattice of alternating charges, as a slab.
  const Cell square_lattice{{{1, 1, 0}, {1, -1, 0}, {0, 0, 1}}, 2};
  EXPECT_NEAR(solve({square_lattice, {{}, {1, 0, 0}}, {1, -1}}, options).energies.total(), -1.615542626713, 1e-9);
}

TEST(Ewald, GivesTheFccLatticesDispersionSum) {
  // Lennard-Jones and Ingham's sum of (nearest distance / r)⁶.
  const System fcc{{{{0, 1, 1}, {1, 0, 1}, {1, 1, 0}}}, {{}}, {1}};
  EXPECT_NEAR(solve(fcc, {.cutoff = 3, .tolerance = 1e-8, .kernel = Kernel::dispersion}).energies.total(),
              -14.45392104 / 16, 1e-7);
}

TEST(Ewald, GivesAChargedSlabTheSameEnergyInAnyHeightOfCell) {
  System slab = random_system(cube(8), 30, 8, 5);
  slab.cell.open_axis = 1;
  const Solution low = solve(slab);
  slab.cell.edges[1] = {3, 31, -2};
  const Solution high = solve(slab);
  EXPECT_NEAR(low.energies.total(), high.energies.total(), 1e-6);
  EXPECT_NEAR(low.potentials[3], high.potentials[3], 1e-7);
  EXPECT_LT(rms(low.forces, high.forces), 1e-8);
  slab.cell.edges[1] = {0, 4, 0};
  EXPECT_THAT([&] { solve(slab); }, refuses("further along the open axis"));
}

TEST(Ewald, ExcludesAPairAcrossAThickSlab) {
  System slab{{{{3, 0, 0}, {0, 3, 0}, {0, 0, 40}}, 2}, {{}, {0, 0, 39}}, {1, -1}};
  const double all = solve(slab).energies.total();
  slab.exclusions = {{0, 1}};
  EXPECT_NEAR(solve(slab).energies.total(), all + 1.0 / 39, 1e-8);
}

TEST(Ewald, LeavesOutExcludedPairsEvenWhereTheyCoincide) {
  System system = random_system(cube(14), 30, 9);
  system.positions[1] = system.positions[0] + Vec3d{0.3, 0.2, 0.1};
  system.positions[3] = system.positions[2] + Vec3d{4, -5, 3};  // beyond the shorter cutoff
  const Solution all = plain_ewald(system);
  double expected = all.energies.real;
  std::vector<Vec3d> forces = all.forces;
  for (const int i : {0, 2}) {
    const Vec3d d = system.positions[i] - system.positions[i + 1];
    const double energy = system.charges[i] * system.charges[i + 1] / norm(d);
    expected -= energy;
    forces[i] = forces[i] - energy / dot(d, d) * d;
    forces[i + 1] = forces[i + 1] + energy / dot(d, d) * d;
  }
  system.exclusions = {{0, 1}, {3, 2}, {1, 0}};
  system.positions[1].x += 14;
  for (const Kernel kernel : {Kernel::erfc, Kernel::prolate}) {
    for (const double cutoff : {6.0, 20.0}) {
      const Solution found = solve(system, {.cutoff = cutoff, .tolerance = 1e-8, .kernel = kernel});
      EXPECT_NEAR(found.energies.total(), expected, 1e-6);
      EXPECT_LT(rms(found.forces, forces), 1e-8);
    }
  }
  EXPECT_NEAR(solve(replicate(system, {2, 1, 2})).energies.total(), 4 * expected, 1e-6);

  // Two at one place act as one with both charges.
  system.positions[1] = system.positions[0];
  const double together = solve(system).energies.total();
  system.charges[0] += std::exchange(system.charges[1], 0);
  EXPECT_NEAR(together, solve(system).energies.total(), 1e-7);
  system.charges[1] = 1;
  system.exclusions.clear();
  EXPECT_THAT([&] { solve(system); }, refuses("atom 0 is at the same place"));
}

TEST(Ewald, ForcesPotentialsAndVirialAreTheEnergysDerivatives) {
  constexpr double step = 1e-5;
  for (const auto& [kernel, open_axis] :
       {std::pair{Kernel::erfc, -1}, {Kernel::prolate, -1}, {Kernel::dispersion, -1}, {Kernel::erfc, 2}}) {
    SCOPED_TRACE(testing::Message() << static_cast<int>(kernel) << " " << open_axis);
    System system = random_system(sheared(), 25, 10, 2);
    system.cell.open_axis = open_axis;
    system.exclusions = {{0, 1}, {0, 5}, {7, 9}};
    // Derivatives hold on a coarse mesh too; but a slab's gap is not strained with it, and the prolate's band has an
    // edge.
    Options options{.cutoff = 6, .tolerance = 1e-9, .kernel = kernel};
    if (kernel != Kernel::prolate && open_axis < 0)
      options.parameters = {0.8, {12, 10, 9}, kernel == Kernel::erfc ? 5 : 4};
    const auto slope = [&](const auto& change) {
      System above = system;
      System below = system;
      change(above, step);
      change(below, -step);
      return (solve(above, options).energies.total() - solve(below, options).energies.total()) / (2 * step);
    };
    const Solution found = solve(system, options);
    const Vec3d way{0.3, -0.5, 0.8};
    for (const int atom : {0, 7, 20}) {
      EXPECT_NEAR(dot(found.forces[atom], way),
                  -slope([&](System& s, double h) { s.positions[atom] = s.positions[atom] + h * way; }), 1e-6);
      EXPECT_NEAR(found.potentials[atom], slope([&](System& s, double h) { s.charges[atom] += h; }), 1e-6);
    }
    const Vec3d axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    for (int k = 0; k < 9; ++k) {
      const double expected = -slope([&](System& s, double h) {
        const auto strain = [&](Vec3d& x) { x = x + h * dot(x, axes[k % 3]) * axes[k / 3]; };
        std::ranges::for_each(s.positions, strain);
        std::ranges::for_each(s.cell.edges, strain);
      });
      EXPECT_NEAR(found.energies.virial[k], expected, 2e-5) << k;
    }
  }
}

TEST(Splitting, PartsMatchTheirClosedFormsAndTheirTransforms) {
  const Splitting gaussian(Kernel::erfc, 0.3, 10);
  const Splitting dispersion(Kernel::dispersion, 0.3, 10);
  const Splitting prolate(Kernel::prolate, 16, 10);
  for (const double r : {0.5, 3.0, 9.0}) {
    const double x = square(0.3 * r);
    EXPECT_NEAR(gaussian.short_range(r).energy, std::erfc(0.3 * r) / r, 1e-15);
    EXPECT_NEAR(dispersion.short_range(r).energy * std::pow(r, 6), std::exp(-x) * (1 + x + x * x / 2), 1e-13);
    for (const Splitting& splitting : {gaussian, dispersion, prolate}) {
      const double slope = (splitting.long_range(r + 1e-4).energy - splitting.long_range(r - 1e-4).energy) / 2e-4;
      EXPECT_NEAR(-slope / r / splitting.long_range(r).force_per_distance, 1, 1e-6);
      double inverse = 0;
      for (int i = 0; i < 4000; ++i) {
        const double k = (i + 0.5) * 1e-3;
        inverse += 1e-3 * splitting.spectrum(k) * k * std::sin(k * r) / (2 * square(std::numbers::pi) * r);
      }
      EXPECT_NEAR(inverse / splitting.long_range(r).energy, 1, 1e-5);
    }
  }
  EXPECT_NEAR(prolate.short_range(10).energy, 0, 1e-16);
}

}  // namespace
}  // namespace lorentz::test
