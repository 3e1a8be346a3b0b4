#pragma once

// From a tolerance to the settings that meet it.

#include "lorentz/ewald/options.hpp"

namespace lorentz::ewald::detail {

/// The next even size with no prime factor above 7, which FFT libraries are quick at.
double fft_size(double least);

/// The splitting that the options ask for. It depends on neither cell nor atoms, so a caller's pair kernel can keep it.
Splitting choose_splitting(const Options& options);

/// The cell that the mesh covers: a slab's has a gap so wide that its images along the normal do not matter.
Cell mesh_cell(const Cell& cell, const Options& options);

/// About the force between unit charges at their mean distance, which a tolerance is relative to.
inline double force_scale(const Splitting& splitting, double density) { return std::pow(density, (splitting.power() + 1) / 3.0); }

/// The cheapest grid and order that meet the tolerance. `density` is that of the atoms in their own cell.
Parameters choose_mesh(const Splitting& splitting, const Cell& cell, double tolerance, int atoms, double density, bool on_host);

/// The notch that gives a grid the least error.
double choose_notch(const Splitting& splitting, double spacing, int order, double density);

/// Throws an InputError if the mesh cannot be run.
void validate(const Parameters& parameters);

}  // namespace lorentz::ewald::detail
