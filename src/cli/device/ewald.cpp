#include "cli/device/ewald.hpp"

#include "lorentz/ewald/evaluate.hpp"

#include "cli/stopwatch.hpp"
#include "core/parallel.hpp"
#include "ewald/device_system.hpp"

namespace lorentz::cli {
namespace {

/// Moves each atom as far as water diffuses in 2 fs, in Å.
template <class Real>
void diffuse(const ExecutionSpace& space, const Span<Real>& coordinates, std::uint64_t step) {
  detail::for_each(
      space, "lorentz::cli::diffuse", {coordinates.extent_int(0)}, KOKKOS_LAMBDA(int i) {
        std::uint64_t bits = ((step << 32) + static_cast<std::uint64_t>(i)) * 0x9e3779b97f4a7c15U;
        bits = (bits ^ (bits >> 31)) * 0xbf58476d1ce4e5b9U;
        coordinates(i) += static_cast<Real>((bits ^ (bits >> 29)) * 0x94d049bb133111ebU >> 63 != 0 ? 0.032 : -0.032);
      });
}

#ifdef KOKKOS_ENABLE_CUDA
void keep_busy(const ExecutionSpace& space) {
  detail::for_each(
      space, "lorentz::cli::keep_busy", {1}, KOKKOS_LAMBDA(int) {
        for (const auto start = Kokkos::Impl::clock_tic(); Kokkos::Impl::clock_tic() - start < 400000;) {
        }
      });
}
#endif

/// The seconds that the device spends on a step. A GPU is kept busy while the step is enqueued, as an MD code's other
/// work would keep it, so that the time is the device's and not that of the host's launches.
template <class Real>
double device_seconds(const ExecutionSpace& space, ewald::Plan<Real>& plan, const ewald::Outputs<Real>& outputs) {
#ifdef KOKKOS_ENABLE_CUDA
  cudaEvent_t events[2];
  for (cudaEvent_t& event : events) cudaEventCreate(&event);
  keep_busy(space);
  cudaEventRecord(events[0], space.cuda_stream());
  plan.submit(space, outputs);
  cudaEventRecord(events[1], space.cuda_stream());
  cudaEventSynchronize(events[1]);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, events[0], events[1]);
  for (cudaEvent_t event : events) cudaEventDestroy(event);
  const double enqueued = milliseconds / 1000.0;
  const Stopwatch watch;  // `wait` repeats a step now and then
#else
  const double enqueued = 0;
  const Stopwatch watch;
  plan.submit(space, outputs);
#endif
  plan.wait(space);
  return enqueued + (runs_on_host || watch.seconds() > enqueued / 2 ? watch.seconds() : 0);
}

template <class Real>
EwaldTimes measure(const ewald::System& system, const ewald::Options& options, StepKind kind, int steps) {
  const ExecutionSpace space;
  const ewald::detail::DeviceSystem<Real> device(space, system);
  ewald::Atoms<Real> atoms = device.atoms();
  if (kind == StepKind::two_states) atoms = {atoms.positions, atoms.charges, atoms.charges, 0.5};
  const ewald::Outputs<Real> outputs{.forces = device.outputs().forces,
                                     .energies = kind == StepKind::energy_and_virial};
  ewald::Plan<Real> plan(space, system.cell, options);
  plan.set_atoms(atoms);
  plan.execute(space, outputs);

  EwaldTimes times{0, 0, plan.atom_bytes(), plan.grid_bytes()};
  for (int step = 0; step < steps; ++step) {
    diffuse<Real>(space, device.positions, step);
    times.device += device_seconds(space, plan, outputs) / steps;
  }
  for (int step = 0; step < steps && !runs_on_host; ++step) {
    diffuse<Real>(space, device.positions, steps + step);
    space.fence("lorentz::cli::time_ewald");
    const Stopwatch watch;
    plan.execute(space, outputs);
    times.wall += watch.seconds() / steps;
  }
  if (runs_on_host) times.wall = times.device;
  return times;
}

}  // namespace

ewald::Solution evaluate(const Runtime& /*runtime*/, const ewald::System& system, const ewald::Options& options,
                         bool single) {
  return (single ? ewald::evaluate<float> : ewald::evaluate<double>)(ExecutionSpace(), system, options);
}

EwaldTimes time_ewald(const Runtime& /*runtime*/, const ewald::System& system, const ewald::Options& options,
                      bool single, StepKind kind, int steps) {
  return (single ? measure<float> : measure<double>)(system, options, kind, steps);
}

}  // namespace lorentz::cli
