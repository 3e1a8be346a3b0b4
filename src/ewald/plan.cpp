#include "lorentz/ewald/plan.hpp"

#include "ewald/engine.hpp"

namespace lorentz::ewald {

using namespace detail;

template <class Real>
struct Plan<Real>::State : Engine<Real> {
  using Engine<Real>::Engine;
};

template <class Real>
Plan<Real>::Plan(const ExecutionSpace& space, const Cell& cell, const Options& options)
    : state_(std::make_unique<State>(space, options)) {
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
  ewald::validate(cell);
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
  require(atoms.charges.size() == count && (atoms.charges_b.size() == 0 || atoms.charges_b.size() == count),
          "there must be a charge for each position");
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
