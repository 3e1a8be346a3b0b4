#pragma once

#include "ewald/mesh/solver.hpp"
#include "ewald/mesh/tiles.hpp"

namespace lorentz::ewald::detail {

/// The grids of one set of parameters, and what works on them.
template <class Real>
struct Mesh {
  Tiling tiling;
  Covers covers;
  Kokkos::View<std::int64_t*, MemorySpace> cover_table;
  Span<Fixed<Real>> copies;
  Span<Real> grid;
  Solver<Real> solver;
  Span<Kokkos::complex<Real>> spectrum;
  Fft<Real> fft;

  Mesh(const ExecutionSpace& space, const Splitting& splitting, const Parameters& parameters, Workspace& workspace)
      : tiling(space, parameters, sizeof(Real)),
        cover_table(to_device(space, list_covers(tiling, covers.depth))),
        copies(workspace.array<Fixed<Real>>(space, "lorentz::ewald::tile_copies", static_cast<std::size_t>(tiling.count()) * tiling.volume())),
        grid(workspace.array<Real>(space, "lorentz::ewald::grid", tiling.points())),
        solver(space, splitting, parameters, workspace),
        spectrum(workspace.array<Kokkos::complex<Real>>(space, "lorentz::ewald::spectrum", solver.mode_count())),
        fft(space, parameters.grid, grid.data(), spectrum.data()) {
    clear(space, Span<Real>(reinterpret_cast<Real*>(spectrum.data()), 2 * spectrum.size()));  // for its padding
    const std::int64_t* next = cover_table.data();
    for (int axis = 0; axis < 3; ++axis) {
      covers.offsets[axis] = next;
      next += covers.depth * tiling.grid[axis];
    }
  }
};

}  // namespace lorentz::ewald::detail
