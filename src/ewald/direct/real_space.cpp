#include "ewald/direct/real_space.hpp"

#include "core/counting_sort.hpp"
#include "ewald/direct/pairs.hpp"

namespace lorentz::ewald::detail {
namespace {

/// Within a bin the atoms are in the caller's order, so every sum has a fixed one.
template <class Real>
Span<int> fill_bins(const ExecutionSpace& space, Neighbourhood<Real>& result, Workspace& workspace) {
  const Neighbourhood<Real> all = result;
  const int count = all.source.count;
  const Bins bins{workspace.array<int>(space, "lorentz::ewald::bin_start", all.binning.count() + 1),
                  workspace.array<int>(space, "lorentz::ewald::atoms_by_bin", count),
                  workspace.array<int>(space, "lorentz::ewald::bin_of_atom", count),
                  workspace.array<int>(space, "lorentz::ewald::arrival_in_bin", count)};
  const auto atoms = workspace.array<int>(space, "lorentz::ewald::ordered_atoms", count);
  const auto binned = workspace.array<Binned<Real>>(space, "lorentz::ewald::binned_atoms", count + glance);
  counting_sort(
      space, "lorentz::ewald::sort_into_bins", {count}, bins, workspace, KOKKOS_LAMBDA(int i) {
        return all.binning.index_of(all.given_bins != nullptr ? all.given_bins[i]
                                                              : all.binning.packed_bin(all.source.positions[i]));
      });
  const auto charges = workspace.array<Real>(space, "lorentz::ewald::binned_charges", count + glance);
  const auto ids = workspace.array<int>(space, "lorentz::ewald::binned_ids", count + glance);
  for_each(
      space, "lorentz::ewald::order_bins", {count}, KOKKOS_LAMBDA(int i) {
        constexpr int crowd = 4096;
        const int bin = bins.bin_of(i);
        const auto put = [&](int atom, int place) {
          atoms(place) = atom;
          const Binned<Real> entry{all.binning.offset(all.source.positions[atom], bin).template as<Real>(),
                                   static_cast<Real>(bin % all.binning.stored[2])};
          put_binned(binned.data(), count, place, entry);
          charges(place) = all.source.charges[atom];
          ids(place) = all.source.id(atom);
        };
        if (bins.start(bin + 1) - bins.start(bin) <= crowd)
          return put(i, bins.place_of(i, [&](int other) { return other < i; }));
        // In a crowd that would take the square of its size.
        for (int atom = 0, place = bins.start(bin); atom < count && bins.arrival(i) == 0; ++atom) {
          if (bins.bin_of(atom) == bin) put(atom, place++);
        }
      });
  result.start = bins.start.data();
  result.atoms = atoms.data();
  result.binned = binned.data();
  result.charges = charges.data();
  result.ids = ids.data();
  return bins.bin_of;
}

/// `shares`, if it is not null, gets each place's share of the totals.
template <class Real, bool Whole>
void sum_atoms(const ExecutionSpace& space, const Neighbourhood<Real>& all, const Span<int>& bin_of,
               const Sink<Real>& sink, Totals* shares) {
  // Six blocks leave the lightest kernel just the registers that it needs.
  using Bounds = Kokkos::LaunchBounds<128, std::is_same_v<Real, float> && !Whole ? 6 : 0>;
  using Policy = Kokkos::TeamPolicy<ExecutionSpace, Bounds, Kokkos::Schedule<Kokkos::Dynamic>>;
  const int count = all.source.count;
  constexpr int lanes = runs_on_host ? 1 : 4;  // the threads that share an atom
  constexpr int group = 32;
  Policy policy(space, (count + group - 1) / group, runs_on_host ? 1 : group, lanes);
  Kokkos::parallel_for(
      "lorentz::ewald::pairs", by_value(policy.set_chunk_size(1)), KOKKOS_LAMBDA(const Policy::member_type& team) {
        const int first = team.league_rank() * group;
        Kokkos::parallel_for(Kokkos::TeamThreadRange(team, first, min(first + group, count)), [&](int place) {
          const int atom = all.atoms[place];
          AtomSums<Whole> sums;
          Kokkos::parallel_reduce(
              Kokkos::ThreadVectorRange(team, int{lanes}),
              [&](int lane, AtomSums<Whole>& own) {
                if (atom < all.owned) sum_atom<Real, Whole>(all, place, bin_of(atom), lane, lanes, own);
              },
              sums);
          Kokkos::single(Kokkos::PerThread(team), [&] {
            const double charge = all.charges[place];
            const auto part = [&](int i) { return Whole ? sums[Whole ? i : 0] : 0; };
            if (atom < all.owned) {
              sink.write(atom, (charge * Vec3d{sums[0], sums[1], sums[2]}).template as<Real>(),
                         static_cast<Real>(part(3) + part(10)));
            }
            LORENTZ_UNROLL
            for (int i = 0; i < 8; ++i) {
              if (Whole && shares != nullptr) shares[place][i] = charge * part(3 + i) / 2;
            }
          });
        });
      });
}

template <class Real>
void sum_pairs(const ExecutionSpace& space, const Neighbourhood<Real>& all, const Span<int>& bin_of,
               const Sink<Real>& sink, Totals* totals, Workspace& workspace) {
  if (totals == nullptr && sink.potentials.data == nullptr)
    return sum_atoms<Real, false>(space, all, bin_of, sink, nullptr);
  Totals* shares = totals != nullptr
                       ? workspace.array<Totals>(space, "lorentz::ewald::shares_of_pairs", all.source.count).data()
                       : nullptr;
  sum_atoms<Real, true>(space, all, bin_of, sink, shares);
  if (totals == nullptr) return;
  sum(
      space, "lorentz::ewald::energy_of_pairs", all.source.count, totals,
      KOKKOS_LAMBDA(int place, Totals& sums) { sums += shares[place]; });
}

}  // namespace

template <class Real>
RealSpace<Real>::RealSpace(const ExecutionSpace& space, const comm::Communicator& ranks, const Splitting& splitting,
                           double tolerance, Workspace& workspace)
    : ranks_(ranks),
      splitting_(splitting),
      workspace_(&workspace),
      exclusions_(space, ranks, {}, workspace),
      domains_(ranks, workspace) {
  require(splitting.kernel() == Kernel::prolate || splitting.sharpness() * splitting.cutoff() <= 10,
          "beta times the cutoff must be 10 at most");
  const double precision = clamp(1e-3 * tolerance, std::is_same_v<Real, float> ? 3e-8 : 3e-14, 1e-5);
  const auto fit = [&](double PairValue::* part) {
    return chebyshev_fit([&](double u) { return splitting.long_range(std::sqrt(u) * splitting.cutoff()).*part; },
                         precision);
  };
  const std::vector<Real> terms =
      SeriesPair<Real>::interleave(fit(&PairValue::energy), fit(&PairValue::force_per_distance));
  series_ = to_device(space, terms);
  pair_ = {{series_.data(), series_.extent_int(0) / 2},   {},
           static_cast<Real>(square(splitting.cutoff())), static_cast<Real>(1 / square(splitting.cutoff())),
           static_cast<Real>(splitting.sharpness()),      splitting.kernel()};
  for (int k = 0; k < min(series_.extent_int(0), 2 * pair_.head_size); ++k) pair_.head[k % 2][k / 2] = terms[k];
}

template <class Real>
void RealSpace<Real>::set_exclusions(const ExecutionSpace& space, std::span<const std::array<int, 2>> pairs) {
  // No rank takes the new lists unless all have theirs.
  std::vector<Exclusions<Real>> fresh;
  ranks_.together([&] { fresh.emplace_back(space, ranks_, pairs, *workspace_); });
  exclusions_ = std::move(fresh.front());
}

template <class Real>
void RealSpace<Real>::run(const ExecutionSpace& space, const Cell& cell, const Source<Real>& source, int atoms,
                          const Sink<Real>& sink, Totals* totals, const Report& report) {
  const double cutoff = splitting_.cutoff();
  Neighbourhood<Real> all{};
  all.binning = Binning(cell, cutoff, atoms);
  all.stencil = Stencil<Real>(all.binning, cutoff);
  all.open_axis = cell.open_axis;
  const double lowest = min(cell.height(0), min(cell.height(1), cell.height(2)));
  all.image_gap = lowest > 2.001 * cutoff && cell.open_axis < 0 ? 0 : square(lowest);
  all.lists = exclusions_.lists();
  all.owned = source.count;
  all.pair = pair_;
  all.source = source;
  all.report = report;
  const auto sum_into = [&](const Sink<Real>& results) {
    const Span<int> bin_of = fill_bins(space, all, *workspace_);
    sum_pairs(space, all, bin_of, results, totals, *workspace_);
  };

  const int highest = exclusions_.highest_id();
  if (ranks_.size() == 1 && (source.ids == nullptr || highest < 0)) {
    if (highest >= atoms) {
      throw InputError("an exclusion names atom " + std::to_string(highest) + ", but there are " +
                       std::to_string(atoms) + " atoms");
    }
    sum_into(sink);
  } else if (highest < 0) {
    sum_into(domains_.distribute(space, all, std::nullopt));
    domains_.return_to_senders(space, sink);
  } else {
    const auto kept = exclusions_.collect(space, source, report);
    all.source = kept.source;
    sum_into(domains_.distribute(space, all, kept.partners));
    domains_.return_to_senders(space, as_sink(kept.results));
    exclusions_.return_to_callers(space, kept, sink);
  }
}

template class RealSpace<float>;
template class RealSpace<double>;

}  // namespace lorentz::ewald::detail
