#pragma once

#include "lorentz/ewald/system.hpp"

#include "io/text_file.hpp"

namespace lorentz::io::detail {

ewald::System read_extended_xyz(TextFile text);
ewald::System read_pqr(TextFile& text);

/// Fails at the current line if the cell is of no use.
void check_cell(const TextFile& text, const ewald::Cell& cell);

}  // namespace lorentz::io::detail
