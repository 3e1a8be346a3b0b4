#include "lorentz/ewald/cell.hpp"

#include "lorentz/core/error.hpp"

namespace lorentz::ewald {

void validate(const Cell& cell) {
  const double box = norm(cell.edges[0]) * norm(cell.edges[1]) * norm(cell.edges[2]);
  require(std::isfinite(box), "the cell is not finite");
  require(cell.volume() > 1e-9 * box, "the cell is singular: its edges lie in one plane");
  require(cell.open_axis >= -1 && cell.open_axis <= 2, "the open axis must be 0, 1 or 2, or -1 for none");
}

}  // namespace lorentz::ewald
