#pragma once

// From a tolerance to the settings that meet it.

#include "lorentz/ewald/options.hpp"

namespace lorentz::ewald::detail {

/// What a mesh's error and cost depend on.
struct Load {
  int atoms = 0;
  double density = 0;   ///< in the atoms' own cell
  double kurtosis = 1;  ///< <q⁴> / <q²>², which is large if a few atoms have most of the charge
};

/// The next even size with no prime factor above 7, which FFT libraries are quick at.
double fft_size(double least);

/// The splitting that the options ask for. It depends on neither cell nor atoms, so a caller's pair kernel can keep it.
Splitting choose_splitting(const Options& options);

/// The cell that the mesh covers: a slab's has a gap so wide that its images along the normal do not matter.
Cell mesh_cell(const Cell& cell, const Options& options);

/// The cheapest grid and order that meet the tolerance.
Parameters choose_mesh(const Splitting& splitting, const Cell& cell, double tolerance, const Load& load, bool on_host);

/// The force error from rounding, on the tolerance's scale. `quantum` is the fixed point's unit over the largest
/// charge.
double rounding_error(const Splitting& splitting, const Cell& cell, const Parameters& parameters, const Load& load,
                      double epsilon, double quantum);

/// The notch that gives a grid the least error.
double choose_notch(const Splitting& splitting, double spacing, int order, const Load& load);

/// Throws an InputError if the mesh cannot be run.
void validate(const Parameters& parameters);

}  // namespace lorentz::ewald::detail
