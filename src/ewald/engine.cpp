// The order of a step's work.

#include "ewald/engine.hpp"

#include <bit>
#include <limits>
#include <utility>

#include <Kokkos_Profiling_ScopedRegion.hpp>

namespace lorentz::ewald::detail {
namespace {

using Region = Kokkos::Profiling::ScopedRegion;

/// The bits of the largest charge in fixed point.
template <class Real>
constexpr int fixed_digits = std::is_same_v<Real, float> ? 22 : 46;

template <class Real>
Options checked(const comm::Communicator& ranks, const Options& options) {
  require(options.tolerance < 1 && options.tolerance >= min_double_tolerance,
          "the tolerance must be from 1e-11 to below 1");
  require(std::is_same_v<Real, double> || options.tolerance >= min_single_tolerance,
          "single precision cannot meet a tolerance below 1e-5: use double");
  require(std::isfinite(options.coulomb_constant) && options.dielectric > 0,
          "the Coulomb constant must be finite and the dielectric constant positive");
  if (options.parameters) validate(*options.parameters);
  const auto& [sharpness, grid, order, least_squares, notch] = options.parameters.value_or(Parameters{});
  require_same(ranks,
               std::array{1.0 * sizeof(Real), options.cutoff, options.tolerance, options.real_space ? 1.0 : 0,
                          options.kernel ? static_cast<double>(*options.kernel) : -1, options.coulomb_constant,
                          options.dielectric, sharpness, 1.0 * grid[0], 1.0 * grid[1], 1.0 * grid[2], 1.0 * order,
                          least_squares ? 1.0 : 0, notch},
               "the ranks disagree on the options or the precision");
  return options;
}

template <class Real>
void copy_first_position(const ExecutionSpace& space, const Strided<const Real>& positions, Real* to) {
  for_each(space, "lorentz::ewald::first_position", {3}, KOKKOS_LAMBDA(int axis) { to[axis] = positions(0, axis); });
  space.fence("lorentz::ewald::first_position");
}

/// A step that fails part of the way leaves words that were never published.
void discard(const ExecutionSpace& space, const Report& report) {
  clear(space, Span<std::uint32_t>(report.device, Report::size));
}

}  // namespace

void add_virial(Energies& energies, const Totals& totals, double weight) {
  constexpr int component[9] = {1, 4, 5, 4, 2, 6, 5, 6, 3};
  for (int i = 0; i < 9; ++i) energies.virial[i] += weight * totals[component[i]];
}

template <class Real>
Engine<Real>::Engine(const ExecutionSpace& space, comm::Communicator sharers, const Options& settings)
    : ranks(std::move(sharers)),
      options(checked<Real>(ranks, settings)),
      splitting(choose_splitting(options)),
      strength(splitting.kernel() == Kernel::dispersion ? -1 : options.coulomb_constant / options.dielectric),
      self(splitting.long_range(0).energy),
      atom_memory(space),
      grid_memory(space),
      report{atom_memory.array<std::uint32_t>(space, "lorentz::ewald::report", Report::size).data(),
             atom_memory.pinned<std::uint32_t>(space, "lorentz::ewald::host_report", Report::size)},
      sums(atom_memory.pinned<StateSums>(space, "lorentz::ewald::sums", 2)),
      anchor(atom_memory.pinned<Real>(space, "lorentz::ewald::anchor", 3)),
      parameters(options.parameters.value_or(Parameters{.sharpness = splitting.sharpness()})) {
  discard(space, report);
  if (options.real_space)
    real_space.emplace(space, ranks, splitting, options.parameters ? 0 : options.tolerance, atom_memory);
}

template <class Real>
void Engine<Real>::together(const std::function<void()>& work) {
  try {
    ranks.together(work);
  } catch (...) {
    if (ranks.size() > 1) {
      mesh.reset();
      pending.reset();
    }
    throw;
  }
}

template <class Real>
void Engine<Real>::check(const Atoms<Real>& given) {
  const std::size_t count = given.positions.extent(0);
  require(count <= max_atoms, "there may be 2^28 atoms at most");
  require(given.charges.size() == count && (given.charges_b.size() == 0 || given.charges_b.size() == count),
          "there must be a charge for each position");
  require(given.ids.size() == 0 || given.ids.size() == count, "there must be an id for each position, or none");
  require(std::isfinite(given.lambda), "lambda is not finite");
}

template <class Real>
double Engine<Real>::weight(int state) const {
  return census.states == 1 ? 1 : state == 0 ? 1 - census.lambda : census.lambda;
}

template <class Real>
Source<Real> Engine<Real>::source(int state) const {
  return {Strided<const Real>(atoms.positions),
          {(state == 0 ? atoms.charges : atoms.charges_b).data()},
          atoms.charges.extent_int(0),
          state,
          atoms.ids.size() > 0 ? atoms.ids.data() : nullptr,
          census.first_id};
}

template <class Real>
Sink<Real> Engine<Real>::sink(const Outputs<Real>& outputs, double share) const {
  const auto fits = [&](std::size_t size) { return size == 0 || size == atoms.charges.size(); };
  require(fits(outputs.forces.extent(0)) && fits(outputs.potentials.size()),
          "the forces and potentials must have a place for each atom");
  return {Strided<Real>(outputs.forces),
          {outputs.potentials.size() > 0 ? outputs.potentials.data() : nullptr},
          static_cast<Real>(share * strength)};
}

template <class Real>
Mesh<Real>& Engine<Real>::spread_mesh() {
  if (!mesh || !placed) throw std::logic_error("Plan: spread must come before the other stages");
  return *mesh;
}

/// Whether the cell or the atoms have changed by more than the tuning's margin.
template <class Real>
bool Engine<Real>::has_drifted() const {
  bool drifted =
      std::abs(load.atoms - tuned_load.atoms) > 0.05 * tuned_load.atoms || load.kurtosis > 1.3 * tuned_load.kurtosis;
  for (int axis = 0; axis < 3; ++axis)
    drifted |= norm(padded.edges[axis] - tuned_cell.edges[axis]) > 0.02 * padded.height(axis);
  return drifted;
}

template <class Real>
Strided<const Real> Engine<Real>::anchor_position() const {
  return ranks.size() == 1 ? source(0).positions : Strided<const Real>(anchor, 3, 1);
}

template <class Real>
void Engine<Real>::count_atoms(const ExecutionSpace& space, const Outputs<Real>& outputs) {
  check(atoms);
  Census own{.atoms = atoms.charges.extent_int(0),
             .states = atoms.charges_b.size() > 0 ? 2 : 1,
             .lambda = atoms.lambda,
             .has_ids = atoms.ids.size() > 0,
             .per_atom = sink(outputs, 1).wanted(),
             .energies = outputs.energies,
             .sorted = sorted};
  const bool shares_anchor = cell.open_axis >= 0 && ranks.size() > 1;
  if (shares_anchor && own.atoms > 0) {
    copy_first_position(space, source(0).positions, anchor);
    own.anchor = anchor_position()[0];
  }
  census = take_census(ranks, own);
  sorted = census.sorted;
  if (shares_anchor)
    std::ranges::copy(std::array{static_cast<Real>(census.anchor.x), static_cast<Real>(census.anchor.y),
                                 static_cast<Real>(census.anchor.z)},
                      anchor);
}

template <class Real>
void Engine<Real>::sum_state_moments(const ExecutionSpace& space, const Cell& in, int state) {
  sum_moments(space, in, source(state), anchor_position(), &sums[state].moments, report);
  add_up(space, ranks, sums[state].moments);
}

/// The larger of the two states'. It waits.
template <class Real>
double Engine<Real>::kurtosis(const ExecutionSpace& space) {
  for (int state = 0; state < census.states; ++state) sum_state_moments(space, Cell{}, state);
  space.fence("lorentz::ewald::kurtosis");
  double largest = 1;
  for (int state = 0; state < census.states; ++state) {
    const Moments& moments = sums[state].moments;
    largest = max(census.atoms * moments[4] / square(moments[0]), largest);
  }
  return largest;
}

/// Chooses the grid and order again if they may no longer meet the tolerance.
template <class Real>
void Engine<Real>::tune(const ExecutionSpace& space) {
  load = {census.atoms, max(census.atoms, 1) / cell.volume(), sorted && mesh ? load.kurtosis : kurtosis(space)};
  if (mesh && !has_drifted()) return;
  const Parameters chosen = choose_mesh(splitting, padded, options.tolerance, load, runs_on_host);
  const double rounding = rounding_error(splitting, padded, chosen, load, std::numeric_limits<Real>::epsilon(),
                                         std::ldexp(2.0, -fixed_digits<Real>));
  require(census.atoms == 0 || rounding <= options.tolerance,
          "this precision cannot meet the tolerance for these charges: use double, or a longer cutoff");
  // Nodes of different kinds could round the model differently.
  if (const Parameters agreed = ranks.all_gather(chosen).front(); std::exchange(parameters, agreed) != agreed)
    mesh.reset();
  tuned_cell = padded;
  tuned_load = load;
}

template <class Real>
Mesh<Real>& Engine<Real>::prepare(const ExecutionSpace& space, const Outputs<Real>& outputs) {
  count_atoms(space, outputs);
  if (!options.parameters) tune(space);
  if (!mesh) {
    cell_changed = true;
    sorted = false;
    discard(space, report);
    mesh.emplace(space, ranks, splitting, parameters, grid_memory, atom_memory);
  }
  if (std::exchange(cell_changed, false)) mesh->set_cell(space, padded);
  if (sorted) return *mesh;

  const Region region("lorentz::ewald::sort");
  mesh->sort(space, source(0), atoms, report);
  publish(space, report);
  space.fence("lorentz::ewald::sort");
  combine(ranks, report);
  exponents[0] = report.host[Report::exponent_a];
  exponents[1] = report.host[Report::exponent_b];
  fullest_tile = report.host[Report::fullest_tile];
  sorted = placed = true;
  steps_since_sort = 0;
  return *mesh;
}

/// The fixed-point units in a charge: as many as let one window's weight, and the sum of a tile's, fit their words.
/// Unless a tile is very full it depends on the charges alone, so the result does not depend on earlier steps.
template <class Real>
double Engine<Real>::scale(int state) const {
  constexpr int headroom = 10;  // a weight is below 1/2, and above order 4 below 1/4
  const int crowding =
      max(static_cast<int>(std::bit_width(fullest_tile)) - headroom - (parameters.order > 4 ? 1 : 0), 0);
  return std::ldexp(1.0, min(fixed_digits<Real> - crowding + 126 - static_cast<int>(exponents[state]), 120));
}

template <class Real>
void Engine<Real>::spread_state(const ExecutionSpace& space, Mesh<Real>& on, int state) {
  const Region region("lorentz::ewald::spread");
  on.spread(space, source(state), scale(state), report);
}

template <class Real>
void Engine<Real>::enqueue(const ExecutionSpace& space, const Outputs<Real>& outputs) {
  Mesh<Real>& on = prepare(space, outputs);
  const bool is_slab = cell.open_axis >= 0;
  for (int state = 0; state < census.states; ++state) {
    Sink<Real> out = sink(outputs, weight(state));
    out.add = state > 0;
    StateSums& totals = sums[state];
    // The mesh comes first: while its long kernels run, the host can launch the short ones that fill the bins.
    spread_state(space, on, state);
    {
      const Region region("lorentz::ewald::convolve");
      on.transform().convolve(space, census.energies ? &totals.mesh : nullptr, census.per_atom);
      if (census.energies) add_up(space, ranks, totals.mesh);
    }
    if (real_space) {
      const Region region("lorentz::ewald::real_space");
      try {
        real_space->run(space, padded, source(state), census.atoms, out, census.energies ? &totals.pairs : nullptr,
                        report);
      } catch (...) {
        discard(space, report);
        throw;
      }
      if (census.energies) add_up(space, ranks, totals.pairs);
      out.add = true;
    }
    if (census.energies || is_slab) sum_state_moments(space, padded, state);
    if (is_slab) {
      correct_slab(space, padded, source(state), anchor_position(), &totals.moments, out);
      out.add = true;
    }
    const bool last = state + 1 == census.states;
    if (census.per_atom) {
      const Region region("lorentz::ewald::gather");
      on.gather(space, static_cast<Real>(self), out, last ? report : Report());
    } else if (last) {
      publish(space, report);
    }
  }
}

template <class Real>
void Engine<Real>::await(const ExecutionSpace& space) {
  space.fence("lorentz::ewald::wait");
  combine(ranks, report);
  const auto refuse = [&](int word, const char* cause) {
    if (report.host[word] == 0) return;
    sorted = false;
    throw InputError("atom " + std::to_string(report.blamed(word)) + cause);
  };
  require(report.host[Report::negative_id] == 0, "an atom's id is negative");
  refuse(Report::not_finite, " has a position or charge that is not finite");
  refuse(Report::repeated, " is there twice: ids must differ");
  refuse(Report::absent, " is named by an exclusion, but is not there");
  refuse(Report::coincident, " is at the same place as another, and they are not an excluded pair");
  const double thickness =
      double{float_from_bits(report.host[Report::highest])} + float_from_bits(report.host[Report::lowest]);
  require(cell.open_axis < 0 || thickness <= 1.001 * cell.height(cell.open_axis),
          "the atoms are spread further along the open axis than the cell is high");
}

template <class Real>
bool Engine<Real>::stands() {
  bool good = report.host[Report::drift] < 2;
  for (int state = 0; state < census.states; ++state)
    good &= report.host[Report::exponent_a + state] == exponents[state];
  // If the order did not last one step, these are unrelated frames: sort each for a while, rather than do it twice.
  if (!good && steps_since_sort == 1) eager_sorts = 16;
  if (!good && steps_since_sort == 0) throw std::logic_error("Plan: the atoms were changed during a step");
  eager_sorts = max(eager_sorts - 1, 0);
  sorted = good && report.host[Report::drift] == 0 && eager_sorts == 0;
  ++steps_since_sort;
  return good;
}

template <class Real>
Energies Engine<Real>::energies() const {
  Energies result;
  for (int state = 0; state < census.states; ++state) {
    Totals far = sums[state].mesh;
    if (cell.open_axis >= 0) far += slab_totals(padded, sums[state].moments);
    const Totals near = real_space ? sums[state].pairs : Totals();
    const double own = -self * sums[state].moments[0] / 2;
    const double factor = strength * weight(state);
    result.real += factor * near[0];
    result.excluded += factor * near[7];
    result.reciprocal += factor * far[0];
    result.self += factor * own;
    if (census.states == 2)
      result.dv_dlambda += (state == 0 ? -strength : strength) * (near[0] + near[7] + far[0] + own);
    add_virial(result, far += near, factor);
  }
  require(std::isfinite(result.total()), "the energy overflows: atoms are too close, or charges too large");
  return result;
}

template struct Engine<float>;
template struct Engine<double>;

}  // namespace lorentz::ewald::detail
