#include "lorentz/ewald/evaluate.hpp"

#include "ewald/device_system.hpp"
#include "ewald/mesh/small_dft.hpp"
#include "support/ewald.hpp"
#include "support/kokkos_spy.hpp"

namespace lorentz::test {
namespace {

using ewald::detail::DeviceSystem;

/// The cardinal B-spline, by its recursion.
double b_spline(int order, double x) {
  if (order == 1) return x >= 0 && x < 1 ? 1 : 0;
  return (x * b_spline(order - 1, x) + (order - x) * b_spline(order - 1, x - 1)) / (order - 1);
}

std::vector<double> plain_spread(const System& system, const Parameters& parameters) {
  const auto [nx, ny, nz] = parameters.grid;
  const int order = parameters.order;
  const auto window = [&](double x) {
    return b_spline(order, x) +
           parameters.notch * (b_spline(order - 2, x) - 2 * b_spline(order - 2, x - 1) + b_spline(order - 2, x - 2));
  };
  std::vector<double> grid(static_cast<std::size_t>(nx) * ny * nz);
  for (std::size_t atom = 0; atom < system.charges.size(); ++atom) {
    std::vector<std::pair<int, double>> windows[3];
    for (int axis = 0; axis < 3; ++axis) {
      const int size = parameters.grid[axis];
      const double u = size * dot(system.cell.reciprocal(axis), system.positions[atom]);
      const auto first = static_cast<int>(std::floor(u));
      for (int k = 0; k < order; ++k)
        windows[axis].emplace_back(((first + k) % size + size) % size, window(u - first + order - 1 - k));
    }
    for (const auto& [x, wx] : windows[0]) {
      for (const auto& [y, wy] : windows[1]) {
        for (const auto& [z, wz] : windows[2]) grid[(x * ny + y) * nz + z] += system.charges[atom] * wx * wy * wz;
      }
    }
  }
  return grid;
}

template <class Real>
void expect_plain_and_adjoint(const System& system, const Parameters& parameters, double precision) {
  const ExecutionSpace space;
  const DeviceSystem<Real> device(space, system);
  Plan<Real> plan(space, system.cell, {.parameters = parameters, .coulomb_constant = 1});
  plan.set_atoms(device.atoms());
  plan.spread(space);
  const std::vector<Real> grid = to_host(space, List<Real>(plan.grid()));
  const std::vector<double> expected = plain_spread(system, parameters);
  for (std::size_t i = 0; i < grid.size(); ++i) ASSERT_NEAR(grid[i], expected[i], precision) << i;

  Random random(1, 0);
  std::vector<Real> probe(grid.size());
  double on_grid = 0;
  for (std::size_t i = 0; i < grid.size(); ++i) on_grid += grid[i] * (probe[i] = static_cast<Real>(random.normal()));
  Kokkos::deep_copy(space, plan.grid(), to_device(space, probe));
  plan.gather(space, device.outputs());
  const std::vector<Real> potentials = to_host(space, List<Real>(device.potentials));
  double on_atoms = 0;
  for (std::size_t i = 0; i < potentials.size(); ++i) on_atoms += system.charges[i] * potentials[i];
  EXPECT_NEAR(on_atoms, on_grid, 30 * precision);
}

TEST(Mesh, SpreadsAsPlainSplinesDoAndGathersByTheAdjoint) {
  const System system = random_system(sheared(), 200, 11, 1);
  for (int order = min_order; order <= max_order; ++order) {
    for (const std::array<int, 3> grid : {std::array{order + 1, 40, 13}, {33, order + 2, 70}}) {
      SCOPED_TRACE(order);
      expect_plain_and_adjoint<double>(system, {1, grid, order, true, order >= 5 ? 0.03 : 0}, 1e-11);
      expect_plain_and_adjoint<float>(system, {1, grid, order}, 2e-5);
    }
  }
}

TEST(Mesh, SmallTransformsMatchTheFftLibrarys) {
  using Complex = Kokkos::complex<double>;
  const ExecutionSpace space;
  Random random(2, 0);
  for (const std::array<int, 3> sizes : {std::array{4, 5, 6}, {15, 28, 9}, {31, 64, 64}}) {
    std::vector<double> values(sizes[0] * sizes[1] * sizes[2]);
    for (double& value : values) value = random.normal();
    const int modes = sizes[0] * sizes[1] * ewald::detail::padded_row(sizes[2] / 2 + 1);
    const auto grid = to_device(space, values);
    const auto spectrum = to_device(space, std::vector<Complex>(modes));
    const ewald::detail::SmallDft<double> small(space, sizes, grid.data(), spectrum.data());
    const ewald::detail::RealFft<double> planes(space, std::span(sizes).last(2), sizes[0], grid.data(),
                                                spectrum.data());
    const ewald::detail::ColumnFft<double> columns(space, sizes[0], sizes[1], modes / sizes[0] / sizes[1],
                                                   spectrum.data());
    planes.forward(space);
    columns.forward(space);
    const std::vector<Complex> expected = to_host(space, List<Complex>(spectrum));
    small.forward(space);
    const std::vector<Complex> found = to_host(space, List<Complex>(spectrum));
    for (int i = 0; i < modes; ++i) ASSERT_LT(Kokkos::abs(found[i] - expected[i]), 1e-10) << i;

    // There and back multiplies by the number of points.
    small.backward(space);
    const auto factors = to_device(space, std::vector<double>(modes, 1 / square(static_cast<double>(values.size()))));
    small.convolve(space, factors.data());
    const std::vector<double> back = to_host(space, List<double>(grid));
    for (std::size_t i = 0; i < values.size(); ++i) ASSERT_NEAR(back[i], values[i], 1e-12) << i;

    planes.forward(space);
    planes.backward(space);
    const std::vector<double> again = to_host(space, List<double>(grid));
    for (std::size_t i = 0; i < values.size(); ++i)
      ASSERT_NEAR(again[i] / (sizes[1] * sizes[2]), values[i], 1e-12) << i;
  }
}

TEST(Mesh, TakesPlanesLargerThanATeamsScratch) {
  if (!runs_on_host) GTEST_SKIP() << "only a CPU transforms plane by plane";
  const auto energy = [](Vec3d position, std::array<int, 3> grid) {
    const Cell cell{{{1.0 * grid[0], 0, 0}, {0, 1.0 * grid[1], 0}, {0, 0, 1.0 * grid[2]}}};
    return evaluate<double>(ExecutionSpace(), {cell, {{}, position}, {1, -1}}, {.parameters = Parameters{0.3, grid, 3}})
        .energies.reciprocal;
  };
  // The same pair and mesh, with the axes exchanged.
  EXPECT_NEAR(energy({1.3, 7.1, 2.6}, {4, 2048, 2700}), energy({2.6, 7.1, 1.3}, {2700, 2048, 4}), 1e-8);
}

TEST(Mesh, HoldsAllTheAtomsAtOnePoint) {
  const System heap{cube(8), std::vector<Vec3d>(20000, {1.5, 1.5, 1.5}), std::vector<double>(20000, 1.99)};
  const Options options{.parameters = Parameters{1, {8, 8, 8}, 3}};
  const double one =
      evaluate<double>(ExecutionSpace(), {cube(8), {heap.positions[0]}, {20000 * 1.99}}, options).energies.reciprocal;
  EXPECT_NEAR(evaluate<float>(ExecutionSpace(), heap, options).energies.reciprocal / one, 1, 1e-3);
  EXPECT_NEAR(evaluate<double>(ExecutionSpace(), heap, options).energies.reciprocal / one, 1, 1e-9);
}

TEST(Mesh, StagesAloneMakeUpAStep) {
  const ExecutionSpace space;
  const System system = random_system(sheared(), 50, 12);
  const DeviceSystem<double> device(space, system);
  Plan<double> plan(space, system.cell, {.cutoff = 6});
  plan.set_atoms(device.atoms());
  EXPECT_THROW(plan.transform_forward(space), std::logic_error);
  plan.spread(space);
  plan.transform_forward(space);
  const Energies energies = plan.solve(space, true);
  plan.transform_backward(space);
  plan.gather(space, device.outputs());
  const Solution whole = evaluate<double>(space, system, {.cutoff = 6});
  EXPECT_EQ(rms(device.host_forces(space), whole.forces), 0);
  EXPECT_EQ(energies.reciprocal, whole.energies.reciprocal);
  EXPECT_EQ(energies.virial, whole.energies.virial);
}

TEST(Plan, GivesAFreshPlansBitsAsAtomsChargesAndCellChange) {
  const ExecutionSpace space;
  const Options options{.cutoff = 4, .parameters = Parameters{0.8, {36, 40, 32}, 5}, .real_space = true};
  System system = random_system(sheared(), 400, 13);
  Plan<float> plan(space, system.cell, options);
  Random random(14, 0);
  for (int step = 0; step < 40; ++step) {
    const double jump = step == 20 || step == 21 ? 5 : 0.04;
    for (Vec3d& x : system.positions) x = x + Vec3d{random.normal(jump), random.normal(jump), random.normal(jump)};
    if (step == 5 || step == 9) system.charges[3] = step == 5 ? 1e4 : 1e-3;
    if (step == 12) system.cell.edges[1] = 1.01 * system.cell.edges[1];
    if (step == 15) system = random_system(system.cell, 700, 15);
    const DeviceSystem<float> device(space, system);
    plan.set_cell(system.cell);
    plan.set_atoms(device.atoms());
    const Energies energies = plan.execute(space, device.outputs());
    const Solution fresh = evaluate<float>(space, system, options);
    ASSERT_EQ(rms(device.host_forces(space), fresh.forces), 0) << step;
    ASSERT_EQ(energies.total(), fresh.energies.total()) << step;
  }
}

TEST(Plan, KeepsItsSplittingAndItsToleranceInAnotherCell) {
  const ExecutionSpace space;
  Plan<double> plan(
      space, cube(8),
      {.cutoff = 6, .tolerance = 1e-6, .real_space = true, .kernel = Kernel::erfc, .coulomb_constant = 1});
  const double beta = plan.splitting().sharpness();
  for (const System& system : {random_system(cube(8), 80, 16), random_system(cube(20), 10, 17), System{cube(9)}}) {
    const DeviceSystem<double> device(space, system);
    plan.set_cell(system.cell);
    plan.set_atoms(device.atoms());
    const Solution exact = plain_ewald(system);
    EXPECT_NEAR(plan.execute(space, device.outputs()).total(), exact.energies.real, 1e-4);
    EXPECT_EQ(plan.parameters().sharpness, beta);
    if (system.charges.empty()) continue;
    EXPECT_LT(rms(device.host_forces(space), exact.forces), 1e-6 * rms(exact.forces));
  }
}

TEST(Plan, MixesTwoStatesAndGivesDvDlambda) {
  const ExecutionSpace space;
  const System a = random_system(sheared(), 60, 18, 1);
  System b = a;
  for (int i = 0; i < 10; ++i) b.charges[i] *= -30;
  const Options options{.cutoff = 6, .real_space = true};
  const DeviceSystem<double> device(space, a);
  const auto charges_b = to_device(space, b.charges);
  Plan<double> plan(space, a.cell, options);
  const auto at = [&](double lambda) {
    plan.set_atoms({device.atoms().positions, device.charges, charges_b, lambda});
    return plan.execute(space, device.outputs());
  };
  const double slope = (at(0.31).total() - at(0.29).total()) / 0.02;
  const Energies mixed = at(0.3);
  EXPECT_NEAR(mixed.dv_dlambda / slope, 1, 1e-10);
  const Solution first = evaluate<double>(space, a, options);
  const Solution second = evaluate<double>(space, b, options);
  EXPECT_NEAR(mixed.total(), 0.7 * first.energies.total() + 0.3 * second.energies.total(), 1e-7);
  EXPECT_NEAR(mixed.virial[1], 0.7 * first.energies.virial[1] + 0.3 * second.energies.virial[1], 1e-7);
  const std::vector<Vec3d> forces = device.host_forces(space);
  for (std::size_t i = 0; i < forces.size(); ++i)
    ASSERT_LT(norm(forces[i] - 0.7 * first.forces[i] - 0.3 * second.forces[i]), 1e-8);
}

TEST(Plan, AllocatesNothingAndFencesOnlyItsInstanceInSteadyState) {
  const ExecutionSpace space = instances(1).front();
  const System system = random_system(cube(12), 300, 19);
  const DeviceSystem<float> device(space, system);
  const DeviceSystem<float> moved(space, random_system(cube(12), 300, 20));
  Plan<float> plan(space, system.cell, {.cutoff = 5, .real_space = true});
  plan.set_atoms(device.atoms());
  plan.execute(space, device.outputs());

  const KokkosSpy spy(space);
  plan.execute(space, {.forces = device.outputs().forces});
  plan.set_atoms(moved.atoms());
  plan.set_cell(cube(12.05));
  EXPECT_NE(plan.execute(space, {.energies = true}).total(), 0);
  spy.expect_quiet("lorentz::ewald::");
}

TEST(Plan, ForgetsAStepThatWasRefusedHalfWay) {
  const ExecutionSpace space;
  const System good = random_system(cube(10), 20, 21);
  System bad = good;
  bad.charges[7] = INFINITY;
  const DeviceSystem<float> device(space, good);
  const DeviceSystem<float> spoilt(space, bad);
  Plan<float> plan(space, good.cell, {.cutoff = 4, .real_space = true});
  plan.set_atoms(device.atoms());
  const double energy = plan.execute(space, device.outputs()).total();

  plan.set_atoms(spoilt.atoms());
  plan.set_exclusions(space, std::vector<Pair>{{1, 20}});
  EXPECT_THAT([&] { plan.execute(space, device.outputs()); }, refuses("names atom 20"));
  plan.set_atoms(device.atoms());
  plan.set_exclusions(space, {});
  EXPECT_EQ(plan.execute(space, device.outputs()).total(), energy);
}

TEST(Plan, RefusesWhatItCannotCompute) {
  const System good = random_system(cube(10), 20, 21);
  const auto with = [&](const auto& change, const Options& options = {.cutoff = 5, .real_space = true}) {
    System system = good;
    change(system);
    return [=] { evaluate<float>(ExecutionSpace(), system, options); };
  };
  const auto unchanged = [](System&) {};
  EXPECT_THAT(with([](System& s) { s.positions[4].y = NAN; }),
              refuses("atom 4 has a position or charge that is not finite"));
  EXPECT_THAT(with([](System& s) { s.charges[7] = INFINITY; }), refuses("atom 7 has"));
  EXPECT_THAT(
      [] {
        evaluate<double>(ExecutionSpace(), {cube(3.3), {{0.1, 0.2, 0.3}, {3.4, 0.2, 0.3}}, {1, 1}},
                         {.real_space = true});
      },
      refuses("same place"));
  EXPECT_THAT(with([](System& s) { s.cell.edges[2] = s.cell.edges[0]; }), refuses("singular"));
  EXPECT_THAT(with([](System& s) { s.exclusions.push_back({1, 20}); }), refuses("names atom 20"));
  EXPECT_THAT(with([](System& s) { s.exclusions.push_back({-1, 2}); }), refuses("exclusion -1, 2"));
  EXPECT_THAT(with([](System& s) { s.charges.pop_back(); }), refuses("a charge for each"));
  EXPECT_THAT(with(unchanged, {.parameters = Parameters{1, {8, 4, 8}, 4}}), refuses("too small for order 4"));
  EXPECT_THAT(with(unchanged, {.parameters = Parameters{1, {2000, 2000, 2000}, 4}}), refuses("too large"));
  EXPECT_THAT(with(unchanged, {.parameters = Parameters{1, {20, 20, 20}, 9}}), refuses("order"));
  EXPECT_THAT(with(unchanged, {.cutoff = 0.01}), refuses("longer cutoff"));
  EXPECT_THAT(with(unchanged, {.cutoff = 1e4, .real_space = true}), refuses("too long"));
  EXPECT_THAT(with(unchanged, {.cutoff = -1}), refuses("cutoff"));
}

}  // namespace
}  // namespace lorentz::test
