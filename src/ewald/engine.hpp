#pragma once

// What a plan keeps from step to step, and the order of a step's work.

#include <bit>
#include <limits>
#include <optional>
#include <utility>

#include "lorentz/core/error.hpp"
#include "lorentz/ewald/plan.hpp"

#include "ewald/direct/moments.hpp"
#include "ewald/direct/real_space.hpp"
#include "ewald/mesh/mesh.hpp"
#include "ewald/model/tuning.hpp"

namespace lorentz::ewald::detail {

/// What the kernels leave in pinned memory for one state of the charges.
struct StateSums {
  Totals mesh, pairs;
  Moments moments;
};

inline void add_virial(Energies& energies, const Totals& totals, double weight) {
  constexpr int component[9] = {1, 4, 5, 4, 2, 6, 5, 6, 3};
  for (int i = 0; i < 9; ++i) energies.virial[i] += weight * totals[component[i]];
}

template <class Real>
Options checked(const Options& options) {
  require(options.tolerance < 1 && options.tolerance >= min_double_tolerance,
          "the tolerance must be from 1e-11 to below 1");
  require(std::is_same_v<Real, double> || options.tolerance >= min_single_tolerance,
          "single precision cannot meet a tolerance below 1e-5: use double");
  require(std::isfinite(options.coulomb_constant) && options.dielectric > 0,
          "the Coulomb constant must be finite and the dielectric constant positive");
  if (options.parameters) validate(*options.parameters);
  return options;
}

template <class Real>
struct Engine {
  /// The bits of the largest charge in fixed point.
  static constexpr int fixed_digits = std::is_same_v<Real, float> ? 22 : 46;

  Options options;
  Splitting splitting;
  double strength;  // of the interaction between two unit charges
  double self;      // the mesh's potential of a unit charge on itself
  Workspace atom_memory, grid_memory;
  Report report;
  StateSums* sums;
  std::optional<RealSpace<Real>> real_space;

  Cell cell{}, padded{}, tuned_cell{};
  Load load{}, tuned_load{};
  bool cell_changed = true;
  Parameters parameters;
  std::optional<Mesh<Real>> mesh;

  Atoms<Real> atoms{};
  Tiles<Real> tiles{};
  bool sorted = false;
  int steps_since_sort = 0, eager_sorts = 0;
  std::uint32_t exponents[2] = {}, fullest_tile = 0;
  std::optional<Outputs<Real>> pending;

  Engine(const ExecutionSpace& space, const Options& settings)
      : options(checked<Real>(settings)),
        splitting(choose_splitting(options)),
        strength(splitting.kernel() == Kernel::dispersion ? -1 : options.coulomb_constant / options.dielectric),
        self(splitting.long_range(0).energy),
        atom_memory(space),
        grid_memory(space),
        report{atom_memory.array<std::uint32_t>(space, "lorentz::ewald::report", Report::size).data(),
               atom_memory.pinned<std::uint32_t>(space, "lorentz::ewald::host_report", Report::size)},
        sums(atom_memory.pinned<StateSums>(space, "lorentz::ewald::sums", 2)),
        parameters(options.parameters.value_or(Parameters{.sharpness = splitting.sharpness()})) {
    clear(space, Span<std::uint32_t>(report.device, Report::size));
    if (options.real_space) real_space.emplace(space, splitting, options.parameters ? 0 : options.tolerance);
  }

  [[nodiscard]] int count() const { return atoms.charges.extent_int(0); }
  [[nodiscard]] int states() const { return atoms.charges_b.size() > 0 ? 2 : 1; }
  [[nodiscard]] double weight(int state) const {
    return states() == 1 ? 1 : state == 0 ? 1 - atoms.lambda : atoms.lambda;
  }

  [[nodiscard]] Source<Real> source(int state) const {
    return {Strided<const Real>(atoms.positions), (state == 0 ? atoms.charges : atoms.charges_b).data(), count(),
            state};
  }

  [[nodiscard]] Sink<Real> sink(const Outputs<Real>& outputs, double share) const {
    const auto fits = [&](std::size_t size) { return size == 0 || size == atoms.charges.size(); };
    require(fits(outputs.forces.extent(0)) && fits(outputs.potentials.size()),
            "the forces and potentials must have a place for each atom");
    return {Strided<Real>(outputs.forces), outputs.potentials.size() > 0 ? outputs.potentials.data() : nullptr,
            static_cast<Real>(share * strength)};
  }

  Mesh<Real>& spread_mesh() {
    if (!mesh || tiles.start == nullptr) throw std::logic_error("Plan: spread must come before the other stages");
    return *mesh;
  }

  /// Whether the cell or the atoms have changed by more than the tuning's margin.
  [[nodiscard]] bool has_drifted() const {
    bool drifted =
        std::abs(load.atoms - tuned_load.atoms) > 0.05 * tuned_load.atoms || load.kurtosis > 1.3 * tuned_load.kurtosis;
    for (int axis = 0; axis < 3; ++axis)
      drifted |= norm(padded.edges[axis] - tuned_cell.edges[axis]) > 0.02 * padded.height(axis);
    return drifted;
  }

  /// The larger of the two states'. It waits.
  double kurtosis(const ExecutionSpace& space) {
    for (int state = 0; state < states(); ++state)
      sum_moments(space, Cell{}, source(state), &sums[state].moments, report);
    space.fence("lorentz::ewald::kurtosis");
    double largest = 1;
    for (int state = 0; state < states(); ++state) {
      const Moments& moments = sums[state].moments;
      largest = max(count() * moments[4] / square(moments[0]), largest);
    }
    return largest;
  }

  /// Chooses the grid and order again if they may no longer meet the tolerance.
  void tune(const ExecutionSpace& space) {
    load = {count(), max(count(), 1) / cell.volume(), sorted ? load.kurtosis : kurtosis(space)};
    if (mesh && !has_drifted()) return;
    const Parameters chosen = choose_mesh(splitting, padded, options.tolerance, load, runs_on_host);
    const double rounding = rounding_error(splitting, padded, chosen, load, std::numeric_limits<Real>::epsilon(),
                                           std::ldexp(2.0, -fixed_digits));
    require(count() == 0 || rounding <= options.tolerance,
            "this precision cannot meet the tolerance for these charges: use double, or a longer cutoff");
    if (std::exchange(parameters, chosen) != chosen) mesh.reset();
    tuned_cell = padded;
    tuned_load = load;
  }

  /// Brings the mesh, the influence function and the atoms' order up to date.
  Mesh<Real>& prepare(const ExecutionSpace& space) {
    if (!options.parameters) tune(space);
    if (!mesh) {
      cell_changed = true;
      sorted = false;
      mesh.emplace(space, splitting, parameters, grid_memory);
    }
    if (std::exchange(cell_changed, false)) mesh->solver.set_cell(space, padded);
    tiles.frame = Frame(padded);
    if (sorted) return *mesh;

    tiles = sort_into_tiles(space, mesh->tiling, tiles.frame, source(0),
                            states() == 2 ? atoms.charges_b.data() : nullptr, report, atom_memory);
    publish(space, report);
    space.fence("lorentz::ewald::sort");
    exponents[0] = report.host[Report::exponent_a];
    exponents[1] = report.host[Report::exponent_b];
    fullest_tile = report.host[Report::fullest_tile];
    sorted = true;
    steps_since_sort = 0;
    return *mesh;
  }

  /// The fixed-point units in a charge: as many as let one window's weight, and the sum of a tile's, fit their words.
  /// Unless a tile is very full it depends on the charges alone, so the result does not depend on earlier steps.
  [[nodiscard]] double scale(int state) const {
    constexpr int headroom = 10;  // a weight is below 1/2, and above order 4 below 1/4
    const int crowding =
        max(static_cast<int>(std::bit_width(fullest_tile)) - headroom - (parameters.order > 4 ? 1 : 0), 0);
    return std::ldexp(1.0, min(fixed_digits - crowding + 126 - static_cast<int>(exponents[state]), 120));
  }

  void spread_state(const ExecutionSpace& space, Mesh<Real>& on, int state) {
    spread(space, tiles, source(state), scale(state), on.covers, on.copies.data(), on.grid.data(), report);
  }

  void enqueue(const ExecutionSpace& space, const Outputs<Real>& outputs) {
    Mesh<Real>& on = prepare(space);
    const bool is_slab = cell.open_axis >= 0;
    for (int state = 0; state < states(); ++state) {
      Sink<Real> out = sink(outputs, weight(state));
      out.add = state > 0;
      StateSums& totals = sums[state];
      if (real_space) {
        real_space->run(space, padded, source(state), out, outputs.energies ? &totals.pairs : nullptr, report,
                        atom_memory);
        out.add = true;
      }
      if (outputs.energies || is_slab) sum_moments(space, padded, source(state), &totals.moments, report);
      if (is_slab) {
        correct_slab(space, padded, source(state), &totals.moments, out);
        out.add = true;
      }
      spread_state(space, on, state);
      on.convolve(space, outputs.energies ? &totals.mesh : nullptr, out.wanted());
      const bool last = state + 1 == states();
      if (out.wanted()) {
        gather(space, tiles, on.grid.data(), static_cast<Real>(self), out, last ? report : Report());
      } else if (last) {
        publish(space, report);
      }
    }
  }

  /// Waits for the report. It throws if that names bad input.
  void await(const ExecutionSpace& space) {
    space.fence("lorentz::ewald::wait");
    const auto refuse = [&](int word, const char* cause) {
      if (report.host[word] == 0) return;
      sorted = false;
      throw InputError("atom " + std::to_string(INT32_MAX - report.host[word]) + cause);
    };
    refuse(Report::not_finite, " has a position or charge that is not finite");
    refuse(Report::coincident, " is at the same place as another, and they are not an excluded pair");
    const double thickness =
        double{float_from_bits(report.host[Report::highest])} + float_from_bits(report.host[Report::lowest]);
    require(cell.open_axis < 0 || thickness <= 1.001 * cell.height(cell.open_axis),
            "the atoms are spread further along the open axis than the cell is high");
  }

  /// Whether the step just done stands. It also decides whether the next one starts with a sort.
  bool stands() {
    bool good = report.host[Report::drift] < 2;
    for (int state = 0; state < states(); ++state) good &= report.host[Report::exponent_a + state] == exponents[state];
    // If the order did not last one step, these are unrelated frames: sort each for a while, rather than do it twice.
    if (!good && steps_since_sort == 1) eager_sorts = 16;
    if (!good && steps_since_sort == 0) throw std::logic_error("Plan: the atoms were changed during a step");
    eager_sorts = max(eager_sorts - 1, 0);
    sorted = good && report.host[Report::drift] == 0 && eager_sorts == 0;
    ++steps_since_sort;
    return good;
  }

  [[nodiscard]] Energies energies() const {
    Energies result;
    for (int state = 0; state < states(); ++state) {
      Totals far = sums[state].mesh;
      if (cell.open_axis >= 0) far += slab_totals(padded, sums[state].moments);
      const Totals near = real_space ? sums[state].pairs : Totals();
      const double own = -self * sums[state].moments[0] / 2;
      const double factor = strength * weight(state);
      result.real += factor * near[0];
      result.excluded += factor * near[7];
      result.reciprocal += factor * far[0];
      result.self += factor * own;
      if (states() == 2) result.dv_dlambda += (state == 0 ? -strength : strength) * (near[0] + near[7] + far[0] + own);
      add_virial(result, far += near, factor);
    }
    require(std::isfinite(result.total()), "the energy overflows: atoms are too close, or charges too large");
    return result;
  }
};

}  // namespace lorentz::ewald::detail
