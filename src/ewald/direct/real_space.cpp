#include "ewald/direct/real_space.hpp"

#include <algorithm>
#include <numeric>

#include "lorentz/core/error.hpp"

#include "core/counting_sort.hpp"
#include "ewald/direct/pairs.hpp"

namespace lorentz::ewald::detail {
namespace {

constexpr double max_neighbours = 1e7;

/// Bins half a cutoff wide, or wider where that would leave most of them empty.
template <class Real>
void choose_bins(const Cell& cell, double cutoff, int atoms, Neighbourhood<Real>& all) {
  const double width = max(cutoff / 2, std::cbrt(cell.volume() / max(atoms, 1)));
  double visited = 1;
  double bins = 1;
  for (int axis = 0; axis < 3; ++axis) {
    all.bins[axis] = static_cast<int>(clamp(cell.height(axis) / width, 1.0, 1024.0));
    const double reach = std::ceil(cutoff * all.bins[axis] / cell.height(axis));
    visited *= 2 * reach + 1;
    bins *= all.bins[axis];
    all.reach[axis] = static_cast<int>(min(reach, max_neighbours));
  }
  require(visited * max(atoms / bins, 1.0) <= max_neighbours,
          "the cutoff is too long for this cell: each atom would visit over 10^7 others");
}

/// Within a bin the atoms are in the caller's order, so every sum has a fixed one.
template <class Real>
Span<int> fill_bins(const ExecutionSpace& space, Neighbourhood<Real>& result, Workspace& workspace) {
  const Neighbourhood<Real> all = result;
  const int count = all.source.count;
  const Bins bins{workspace.array<int>(space, "lorentz::ewald::bin_start", all.bins[0] * all.bins[1] * all.bins[2] + 1),
                  workspace.array<int>(space, "lorentz::ewald::atoms_by_bin", count),
                  workspace.array<int>(space, "lorentz::ewald::bin_of_atom", count),
                  workspace.array<int>(space, "lorentz::ewald::arrival_in_bin", count)};
  const auto atoms = workspace.array<int>(space, "lorentz::ewald::ordered_atoms", count);
  const auto binned = workspace.array<Binned<Real>>(space, "lorentz::ewald::binned_atoms", count);
  const auto locate = KOKKOS_LAMBDA(int atom, double(&within)[3]) {
    int bin = 0;
    LORENTZ_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double coordinate = all.frame.fraction(all.source.positions[atom], axis) * all.bins[axis];
      const int index = min(static_cast<int>(coordinate), all.bins[axis] - 1);
      within[axis] = (coordinate - index) / all.bins[axis];
      bin = bin * all.bins[axis] + index;
    }
    return bin;
  };
  counting_sort(
      space, "lorentz::ewald::sort_into_bins", {count}, bins, workspace, KOKKOS_LAMBDA(int i) {
        double within[3];
        return locate(i, within);
      });
  for_each(
      space, "lorentz::ewald::order_bins", {count}, KOKKOS_LAMBDA(int i) {
        double within[3];
        locate(i, within);
        const int place = bins.place_of(i, [&](int other) { return other < i; });
        atoms(place) = i;
        binned(place) = {all.frame.cartesian(within[0], within[1], within[2]).template as<Real>(),
                         all.source.charges[i]};
      });
  result.start = bins.start.data();
  result.atoms = atoms.data();
  result.binned = binned.data();
  return bins.bin_of;
}

template <class Real, bool WithVirial>
LORENTZ_INLINE void finish_atom(const Neighbourhood<Real>& all, const Span<int>& bin_of, const Sink<Real>& sink,
                                int place, Totals& totals) {
  const int atom = all.atoms[place];
  const Real charge = all.binned[place].charge;
  const AtomSum<Real, WithVirial> result(all, place, bin_of(atom));
  sink.write(atom, charge * result.field, static_cast<Real>(result.potential + result.excluded_potential));
  totals[0] += charge * result.potential / 2;
  totals[7] += charge * result.excluded_potential / 2;
  LORENTZ_UNROLL
  for (int i = 1; i < 7; ++i) totals[i] += charge * result.virial[i] / 2;
}

template <class Real>
void sum_pairs(const ExecutionSpace& space, const Neighbourhood<Real>& all, const Span<int>& bin_of,
               const Sink<Real>& sink, Totals* totals) {
  if (totals != nullptr) {
    sum(
        space, "lorentz::ewald::pairs_with_energy", all.source.count, totals,
        KOKKOS_LAMBDA(int place, Totals& sums) { finish_atom<Real, true>(all, bin_of, sink, place, sums); });
    return;
  }
  for_each<HeavyPolicy>(
      space, "lorentz::ewald::pairs", {all.source.count}, KOKKOS_LAMBDA(int place) {
        Totals unused;
        finish_atom<Real, false>(all, bin_of, sink, place, unused);
      });
}

}  // namespace

template <class Real>
RealSpace<Real>::RealSpace(const ExecutionSpace& space, const Splitting& splitting, double tolerance)
    : splitting_(splitting) {
  require(splitting.kernel() == Kernel::prolate || splitting.sharpness() * splitting.cutoff() <= 10,
          "beta times the cutoff must be 10 at most");
  const double precision = clamp(1e-4 * tolerance, std::is_same_v<Real, float> ? 3e-8 : 3e-14, 1e-6);
  const auto fit = [&](double PairValue::* part) {
    return chebyshev_fit([&](double u) { return splitting.long_range(std::sqrt(u) * splitting.cutoff()).*part; },
                         precision);
  };
  series_ =
      to_device(space, SeriesPair<Real>::interleave(fit(&PairValue::energy), fit(&PairValue::force_per_distance)));
}

template <class Real>
void RealSpace<Real>::set_exclusions(const ExecutionSpace& space, std::span<const std::array<int, 2>> pairs) {
  require(pairs.size() <= 1U << 29, "there may be 2^29 excluded pairs at most");
  std::vector<std::array<int, 2>> both;
  both.reserve(2 * pairs.size());
  for (const auto& [first, second] : pairs) {
    if (first == second || min(first, second) < 0 || max(first, second) >= max_atoms) {
      throw InputError("the exclusion " + std::to_string(first) + ", " + std::to_string(second) +
                       " is not of two different atoms");
    }
    both.push_back({first, second});
    both.push_back({second, first});
  }
  std::sort(both.begin(), both.end());
  both.erase(std::unique(both.begin(), both.end()), both.end());
  std::vector<int> start(both.empty() ? 0 : both.back()[0] + 2);
  std::vector<int> partners;
  for (const auto& [atom, partner] : both) {
    ++start[atom + 1];
    partners.push_back(partner);
  }
  std::partial_sum(start.begin(), start.end(), start.begin());
  excluded_start_ = to_device(space, start);
  excluded_ = to_device(space, partners);
}

template <class Real>
void RealSpace<Real>::run(const ExecutionSpace& space, const Cell& cell, const Source<Real>& source,
                          const Sink<Real>& sink, Totals* totals, const Report& report, Workspace& workspace) const {
  Neighbourhood<Real> all{};
  all.excluding = max(excluded_start_.extent_int(0) - 1, 0);
  if (all.excluding > source.count) {
    throw InputError("an exclusion names atom " + std::to_string(all.excluding - 1) + ", but there are " +
                     std::to_string(source.count) + " atoms");
  }
  const double cutoff = splitting_.cutoff();
  all.frame = Frame(cell);
  all.open_axis = cell.open_axis;
  all.excluded_start = excluded_start_.data();
  all.excluded = excluded_.data();
  all.pair = {{series_.data(), series_.extent_int(0) / 2},
              static_cast<Real>(square(cutoff)),
              static_cast<Real>(1 / square(cutoff)),
              static_cast<Real>(splitting_.sharpness()),
              splitting_.kernel()};
  all.source = source;
  all.report = report;
  choose_bins(cell, cutoff, source.count, all);
  const Span<int> bin_of = fill_bins(space, all, workspace);
  sum_pairs(space, all, bin_of, sink, totals);
}

template class RealSpace<float>;
template class RealSpace<double>;

}  // namespace lorentz::ewald::detail
