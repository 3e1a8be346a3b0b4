#pragma once

#include "lorentz/core/workspace.hpp"

#include "ewald/frame.hpp"
#include "ewald/model/chebyshev.hpp"

namespace lorentz::ewald::detail {

/// The sum over pairs within the cutoff, and the excluded pairs' correction.
template <class Real>
class RealSpace {
 public:
  RealSpace(const ExecutionSpace& space, const Splitting& splitting, double tolerance);

  void set_exclusions(const ExecutionSpace& space, std::span<const std::array<int, 2>> pairs);

  /// `totals`, in pinned memory, may be null.
  void run(const ExecutionSpace& space, const Cell& cell, const Source<Real>& source, const Sink<Real>& sink,
           Totals* totals, const Report& report, Workspace& workspace) const;

 private:
  Splitting splitting_;
  Kokkos::View<Real*, MemorySpace> series_;
  Kokkos::View<int*, MemorySpace> excluded_start_, excluded_;  // each atom's partners, in order
};

}  // namespace lorentz::ewald::detail
