#pragma once

// Files of atoms, plain or gzipped. Readers throw an InputError that names file, line and cause.

#include <filesystem>

#include "lorentz/ewald/system.hpp"

namespace lorentz::io {

/// Reads PQR if the name ends with .pqr or .pqr.gz, and extended XYZ otherwise.
ewald::System read_structure(const std::filesystem::path& file);

/// Two atom indices a line, counted from 0.
std::vector<ewald::Pair> read_pairs(const std::filesystem::path& file, int atoms);

/// Extended XYZ with `forces` and `potential` columns. It appears whole or not at all.
void write_solution(const std::filesystem::path& file, const ewald::System& system, const ewald::Solution& solution);

}  // namespace lorentz::io
