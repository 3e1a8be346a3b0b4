#pragma once

#include <optional>

#include "ewald/mesh/small_dft.hpp"
#include "ewald/mesh/solver.hpp"
#include "ewald/mesh/tiles.hpp"

namespace lorentz::ewald::detail {

/// The grids of one set of parameters, and what works on them.
template <class Real>
struct Mesh {
  Tiling tiling;
  Covers covers;
  Kokkos::View<CoverPair*, MemorySpace> cover_table;
  Span<Fixed<Real>> copies;
  Span<Real> grid;
  Solver<Real> solver;
  Span<Kokkos::complex<Real>> spectrum;
  std::optional<SmallDft<Real>> small;  ///< one of these two
  std::optional<Fft<Real>> fft;

  Mesh(const ExecutionSpace& space, const Splitting& splitting, const Parameters& parameters, Workspace& workspace)
      : tiling(space, parameters, sizeof(Real)),
        cover_table(to_device(space, list_covers(tiling, covers.depth))),
        copies(workspace.array<Fixed<Real>>(space, "lorentz::ewald::tile_copies",
                                            static_cast<std::size_t>(tiling.count()) * tiling.volume())),
        grid(workspace.array<Real>(space, "lorentz::ewald::grid", tiling.points())),
        solver(space, splitting, parameters, workspace),
        spectrum(workspace.array<Kokkos::complex<Real>>(space, "lorentz::ewald::spectrum", solver.mode_count())) {
    if (!runs_on_host && max(tiling.grid[0], max(tiling.grid[1], tiling.grid[2])) <= SmallDft<Real>::max_side &&
        tiling.points() <= 56 * 56 * 56) {
      small.emplace(space, parameters.grid, grid.data(), spectrum.data());
    } else {
      fft.emplace(space, parameters.grid, grid.data(), spectrum.data());
    }
    clear(space, Span<Real>(reinterpret_cast<Real*>(spectrum.data()), 2 * spectrum.size()));  // for its padding
    const CoverPair* next = cover_table.data();
    for (int axis = 0; axis < 3; ++axis) {
      covers.pairs[axis] = next;
      next += covers.depth * tiling.grid[axis];
    }
  }

  void forward(const ExecutionSpace& space) const {
    if (small) small->forward(space);
    if (fft) fft->forward(space);
  }

  void backward(const ExecutionSpace& space) const {
    if (small) small->backward(space);
    if (fft) fft->backward(space);
  }

  /// From the charge on the grid to the totals, which may be null, and if it is wanted to the potential.
  void convolve(const ExecutionSpace& space, Totals* totals, bool potential) const {
    if (small && totals == nullptr) return small->convolve(space, solver.influence());
    forward(space);
    solver.solve(space, spectrum.data(), totals);
    if (potential) backward(space);
  }
};

}  // namespace lorentz::ewald::detail
