#include "lorentz/ewald/plan.hpp"

#include <bit>
#include <limits>
#include <optional>
#include <utility>

#include "lorentz/core/error.hpp"

#include "ewald/direct/moments.hpp"
#include "ewald/direct/real_space.hpp"
#include "ewald/mesh/mesh.hpp"
#include "ewald/model/tuning.hpp"

namespace lorentz::ewald {
namespace {

using namespace detail;

/// What the kernels leave in pinned memory for one state of the charges.
struct StateSums {
  Totals mesh, pairs;
  Moments moments;
};

void add_virial(Energies& energies, const Totals& totals, double weight) {
  constexpr int component[9] = {1, 4, 5, 4, 2, 6, 5, 6, 3};
  for (int i = 0; i < 9; ++i) energies.virial[i] += weight * totals[component[i]];
}

template <class Real>
const Options& checked(const Options& options) {
  require(options.tolerance < 1 && options.tolerance >= min_double_tolerance, "the tolerance must be from 1e-11 to below 1");
  require(std::is_same_v<Real, double> || options.tolerance >= min_single_tolerance, "single precision cannot meet a tolerance below 1e-5: use double");
  require(std::isfinite(options.coulomb_constant) && options.dielectric > 0, "the Coulomb constant must be finite and the dielectric constant positive");
  if (options.parameters) detail::validate(*options.parameters);
  return options;
}

}  // namespace

template <class Real>
struct Plan<Real>::State {
  Options options;
  Splitting splitting;
  double strength;  // of the interaction between two unit charges
  double self;      // the mesh's potential of a unit charge on itself
  Workspace atom_memory, grid_memory;
  Report report;
  StateSums* sums;
  std::optional<RealSpace<Real>> real_space;

  Cell cell{}, padded{}, tuned_cell{};
  int tuned_atoms = 0;
  bool cell_changed = true;
  Parameters parameters;
  std::optional<Mesh<Real>> mesh;

  Atoms<Real> atoms{};
  Tiles<Real> tiles{};
  bool sorted = false;
  int steps_since_sort = 0, eager_sorts = 0;
  std::uint32_t exponents[2] = {}, fullest_tile = 0;
  std::optional<Outputs<Real>> pending;

  State(const ExecutionSpace& space, const Options& settings)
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
  [[nodiscard]] double weight(int state) const { return states() == 1 ? 1 : state == 0 ? 1 - atoms.lambda : atoms.lambda; }

  [[nodiscard]] Source<Real> source(int state) const {
    return {Strided<const Real>(atoms.positions), (state == 0 ? atoms.charges : atoms.charges_b).data(), count(), state};
  }

  [[nodiscard]] Sink<Real> sink(const Outputs<Real>& outputs, double share) const {
    const auto fits = [&](std::size_t size) { return size == 0 || size == atoms.charges.size(); };
    require(fits(outputs.forces.extent(0)) && fits(outputs.potentials.size()), "the forces and potentials must have a place for each atom");
    return {Strided<Real>(outputs.forces), outputs.potentials.size() > 0 ? outputs.potentials.data() : nullptr, static_cast<Real>(share * strength)};
  }

  Mesh<Real>& spread_mesh() {
    if (!mesh || tiles.start == nullptr) throw std::logic_error("Plan: spread must come before the other stages");
    return *mesh;
  }

  /// Whether the cell or the atom count has moved by more than the tuning's margin.
  [[nodiscard]] bool has_drifted() const {
    bool drifted = std::abs(count() - tuned_atoms) > 0.05 * tuned_atoms;
    for (int axis = 0; axis < 3; ++axis) drifted |= norm(padded.edges[axis] - tuned_cell.edges[axis]) > 0.02 * padded.height(axis);
    return drifted;
  }

  /// Brings the mesh, the influence function and the atoms' order up to date.
  Mesh<Real>& prepare(const ExecutionSpace& space) {
    if (!options.parameters && (!mesh || has_drifted())) {
      const double density = max(count(), 1) / cell.volume();
      const Parameters chosen = choose_mesh(splitting, padded, options.tolerance, count(), density, runs_on_host);
      // In a sparse system the rounding of an atom's own potential, over a grid spacing, is what limits the forces.
      const double rounding = 2 * std::numeric_limits<Real>::epsilon() * self * chosen.grid[0] / norm(padded.edges[0]);
      require(count() == 0 || rounding <= options.tolerance * force_scale(splitting, density),
              "this precision cannot meet the tolerance for so sparse a system: use double, or a longer cutoff");
      if (std::exchange(parameters, chosen) != chosen) mesh.reset();
      tuned_cell = padded;
      tuned_atoms = count();
    }
    if (!mesh) {
      cell_changed = true;
      sorted = false;
      mesh.emplace(space, splitting, parameters, grid_memory);
    }
    if (std::exchange(cell_changed, false)) mesh->solver.set_cell(space, padded);
    tiles.frame = Frame(padded);
    if (sorted) return *mesh;

    tiles = sort_into_tiles(space, mesh->tiling, tiles.frame, source(0), states() == 2 ? atoms.charges_b.data() : nullptr, report, atom_memory);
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
    constexpr int digits = std::is_same_v<Real, float> ? 22 : 46;
    constexpr int headroom = 10;  // a weight is below 1/2, and above order 4 below 1/4
    const int crowding = max(static_cast<int>(std::bit_width(fullest_tile)) - headroom - (parameters.order > 4 ? 1 : 0), 0);
    return std::ldexp(1.0, min(digits - crowding + 126 - static_cast<int>(exponents[state]), 120));
  }

  void spread_state(const ExecutionSpace& space, Mesh<Real>& on, int state) {
    detail::spread(space, tiles, source(state), scale(state), on.covers, on.copies.data(), on.grid.data(), report);
  }

  void enqueue(const ExecutionSpace& space, const Outputs<Real>& outputs) {
    Mesh<Real>& on = prepare(space);
    const bool is_slab = cell.open_axis >= 0;
    for (int state = 0; state < states(); ++state) {
      Sink<Real> out = sink(outputs, weight(state));
      out.add = state > 0;
      StateSums& totals = sums[state];
      if (real_space) {
        real_space->run(space, padded, source(state), out, outputs.energies ? &totals.pairs : nullptr, report, atom_memory);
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
        detail::gather(space, tiles, on.grid.data(), static_cast<Real>(self), out, last ? report : Report());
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
    const double thickness = double{float_from_bits(report.host[Report::highest])} + float_from_bits(report.host[Report::lowest]);
    require(cell.open_axis < 0 || thickness <= 1.001 * cell.height(cell.open_axis), "the atoms are spread further along the open axis than the cell is high");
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

template <class Real>
Plan<Real>::Plan(const ExecutionSpace& space, const Cell& cell, const Options& options) : state_(std::make_unique<State>(space, options)) {
  set_cell(cell);
}

template <class Real>
Plan<Real>::Plan(Plan&& other) noexcept = default;
template <class Real>
Plan<Real>& Plan<Real>::operator=(Plan&& other) noexcept = default;
template <class Real>
Plan<Real>::~Plan() = default;

template <class Real>
void Plan<Real>::set_cell(const Cell& cell) {
  validate(cell);
  state_->padded = mesh_cell(cell, state_->options);
  state_->cell = cell;
  state_->cell_changed = true;
}

template <class Real>
void Plan<Real>::set_exclusions(const ExecutionSpace& space, std::span<const std::array<int, 2>> pairs) {
  auto& real_space = state_->real_space;
  if (!real_space) throw InputError("exclusions belong to the real-space sum, which this plan does not do");
  real_space->set_exclusions(space, pairs);
}

template <class Real>
void Plan<Real>::set_atoms(const Atoms<Real>& atoms) {
  const std::size_t count = atoms.positions.extent(0);
  require(count <= max_atoms, "there may be 2^28 atoms at most");
  require(atoms.charges.size() == count && (atoms.charges_b.size() == 0 || atoms.charges_b.size() == count), "there must be a charge for each position");
  require(std::isfinite(atoms.lambda), "lambda is not finite");
  if (count != state_->atoms.charges.size() || atoms.charges_b.size() != state_->atoms.charges_b.size()) {
    state_->sorted = false;
    state_->tiles = {};
  }
  state_->atoms = atoms;
}

template <class Real>
void Plan<Real>::submit(const ExecutionSpace& space, const Outputs<Real>& outputs) {
  if (state_->pending) throw std::logic_error("Plan::submit: wait for the last step first");
  state_->enqueue(space, outputs);
  state_->pending = outputs;
}

template <class Real>
Energies Plan<Real>::wait(const ExecutionSpace& space) {
  const auto outputs = std::exchange(state_->pending, {});
  if (!outputs) throw std::logic_error("Plan::wait: no step was submitted");
  for (state_->await(space); !state_->stands(); state_->await(space)) state_->enqueue(space, *outputs);
  return outputs->energies ? state_->energies() : Energies();
}

template <class Real>
Energies Plan<Real>::execute(const ExecutionSpace& space, const Outputs<Real>& outputs) {
  submit(space, outputs);
  return wait(space);
}

template <class Real>
void Plan<Real>::spread(const ExecutionSpace& space) {
  state_->sorted = false;
  state_->spread_state(space, state_->prepare(space), 0);
  state_->steps_since_sort = 2;
  publish(space, state_->report);
  state_->await(space);
}

template <class Real>
void Plan<Real>::transform_forward(const ExecutionSpace& space) {
  state_->spread_mesh().forward(space);
}

template <class Real>
Energies Plan<Real>::solve(const ExecutionSpace& space, bool energies) {
  Mesh<Real>& mesh = state_->spread_mesh();
  Totals& totals = state_->sums[0].mesh;
  mesh.solver.solve(space, mesh.spectrum.data(), energies ? &totals : nullptr);
  if (!energies) return {};
  space.fence("lorentz::ewald::solve");
  Energies result{.reciprocal = state_->strength * totals[0]};
  add_virial(result, totals, state_->strength);
  return result;
}

template <class Real>
void Plan<Real>::transform_backward(const ExecutionSpace& space) {
  state_->spread_mesh().backward(space);
}

template <class Real>
void Plan<Real>::gather(const ExecutionSpace& space, const Outputs<Real>& outputs) {
  detail::gather(space, state_->tiles, state_->spread_mesh().grid.data(), Real{0}, state_->sink(outputs, 1), Report());
}

template <class Real>
Span<Real> Plan<Real>::grid() const {
  return state_->spread_mesh().grid;
}

template <class Real>
const Parameters& Plan<Real>::parameters() const {
  return state_->parameters;
}

template <class Real>
const Splitting& Plan<Real>::splitting() const {
  return state_->splitting;
}

template <class Real>
std::size_t Plan<Real>::atom_bytes() const {
  return state_->atom_memory.bytes();
}

template <class Real>
std::size_t Plan<Real>::grid_bytes() const {
  return state_->grid_memory.bytes();
}

template class Plan<float>;
template class Plan<double>;

}  // namespace lorentz::ewald
