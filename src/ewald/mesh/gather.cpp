#include "ewald/mesh/spline.hpp"
#include "ewald/mesh/tiles.hpp"

namespace lorentz::ewald::detail {
namespace {

/// For a point from -1 on. Only a tiny grid needs the division.
LORENTZ_INLINE int wrap(int point, int size) {
  point += point < 0 ? size : 0;
  point -= point >= size ? size : 0;
  return point >= size ? point % size : point;
}

template <class Real>
LORENTZ_INLINE void copy_tile(const Team& team, const Tiling& tiling, const Real* grid, Real* copy) {
  int origins[3];
  tiling.origins(team.league_rank(), origins);
  const int side = tiling.side;
  const int volume = tiling.volume();
  const float per_side = 1 / static_cast<float>(side);
  const auto divide = [&](int i) { return static_cast<int>((static_cast<float>(i) + 0.5F) * per_side); };
  // A CPU thread copies up to the end of the row or of the grid, and a GPU thread one point.
  for (int i = team.team_rank(); i < volume;) {
    const int row = divide(i);
    const int plane = divide(row);
    const int z = wrap(origins[2] + i - row * side, tiling.grid[2]);
    const int line = wrap(origins[0] + plane, tiling.grid[0]) * tiling.grid[1] + wrap(origins[1] + row - plane * side, tiling.grid[1]);
    const Real* from = grid + line * tiling.grid[2] + z;
    const int length = runs_on_host ? min((row + 1) * side - i, tiling.grid[2] - z) : 1;
    for (int k = 0; k < length; ++k) copy[i + k] = from[k];
    i += length * team_stride(team);
  }
  for (int i = team.team_rank(); i < max_pack_width; i += team_stride(team)) copy[volume + i] = 0;
}

template <class Real, int Order>
void gather_tiles(const ExecutionSpace& space, const Tiles<Real>& tiles, const Real* grid, Real self, const Sink<Real>& sink, const Report& report) {
  Vector3<Real> downhill[3];  // minus the gradient of each grid coordinate
  for (int axis = 0; axis < 3; ++axis) downhill[axis] = (-1.0 * tiles.tiling.grid[axis] * tiles.frame.reciprocal[axis]).template as<Real>();
  Kokkos::parallel_for(
      "lorentz::ewald::gather", tile_policy<Real>(space, tiles.tiling), KOKKOS_LAMBDA(const Team& team) {
        using Row = Pack<Real, Order>;
        const int side = tiles.tiling.side;
        const int begin = tiles.start[team.league_rank()];
        const int end = tiles.start[team.league_rank() + 1];
        if (team.league_rank() == 0 && team.team_rank() == 0 && report.device != nullptr) report.publish();
        if (begin == end) return;
        Real* copy = tile_copy<Real>(team, tiles.tiling);
        copy_tile(team, tiles.tiling, grid, copy);
        team.team_barrier();

        for (int k = begin + team.team_rank(); k < end; k += team_stride(team)) {
          const Placed<Real> placed = tiles.placed[k];
          const Real* corner = copy + tiles.corners[k];
          const Spline<Real, Order> x(placed.fractions[0]);
          const Spline<Real, Order> y(placed.fractions[1]);
          const Spline<Real, Order> z(placed.fractions[2]);
          Row value{};
          Row along_x{};
          Row along_y{};
          LORENTZ_UNROLL
          for (int i = 0; i < Order; ++i) {
            Row plane{};
            Row plane_slope{};
            LORENTZ_UNROLL
            for (int j = 0; j < Order; ++j) {
              const Row row = Row::load(corner + (i * side + j) * side);
              plane = Row::multiply_add(row, y.weights.lanes[j], plane);
              plane_slope = Row::multiply_add(row, y.slopes.lanes[j], plane_slope);
            }
            value = Row::multiply_add(plane, x.weights.lanes[i], value);
            along_x = Row::multiply_add(plane, x.slopes.lanes[i], along_x);
            along_y = Row::multiply_add(plane_slope, x.weights.lanes[i], along_y);
          }
          const auto contract = [](const Row& a, const Row& b) {
            const Row products = Row::multiply_add(a, b, Real{0});
            Real total = products.lanes[0];
            LORENTZ_UNROLL
            for (int i = 1; i < Order; ++i) total += products.lanes[i];
            return total;
          };
          const Vector3<Real> field = contract(along_x, z.weights) * downhill[0] + contract(along_y, z.weights) * downhill[1] + contract(value, z.slopes) * downhill[2];
          sink.write(tiles.atoms[k], placed.charge * field, sink.potentials != nullptr ? contract(value, z.weights) - self * placed.charge : 0);
        }
      });
}

}  // namespace

template <class Real>
void gather(const ExecutionSpace& space, const Tiles<Real>& tiles, const Real* grid, Real self, const Sink<Real>& sink, const Report& report) {
  with_order(tiles.tiling.order, [&](auto order) { gather_tiles<Real, decltype(order)::value>(space, tiles, grid, self, sink, report); });
}

template void gather(const ExecutionSpace&, const Tiles<float>&, const float*, float, const Sink<float>&, const Report&);
template void gather(const ExecutionSpace&, const Tiles<double>&, const double*, double, const Sink<double>&, const Report&);

}  // namespace lorentz::ewald::detail
