#pragma once

// One atom's sum over its neighbours.

#include "ewald/direct/sieve.hpp"

namespace lorentz::ewald::detail {

/// An atom's excluded partners. Most have ids next to its own, and those are bits of two words.
struct Partners {
  const int* ids;
  int begin, end;
  unsigned first_near, lower = 0, upper = 0;
  int lowest_far = INT32_MAX, highest_far = -1;

  LORENTZ_INLINE Partners(const ExclusionLists& lists, int atom, int id)
      : ids(lists.partners), begin(lists.begin(atom)), end(lists.end(atom)), first_near(id - 32U) {
    for (int k = begin; k < end; ++k) {
      const unsigned bit = ids[k] - first_near;
      lower |= bit / 32 == 0 ? 1U << bit % 32 : 0;
      upper |= bit / 32 == 1 ? 1U << bit % 32 : 0;
      lowest_far = bit < 64 ? lowest_far : min(lowest_far, ids[k]);
      highest_far = bit < 64 ? highest_far : ids[k];
    }
  }

  /// These two have no branch, so that loops over them vectorise.
  [[nodiscard]] LORENTZ_INLINE int has_near(int id) const {
    const unsigned bit = id - first_near;
    return static_cast<int>(((bit < 32 ? lower : 0) | (bit - 32 < 32 ? upper : 0)) >> bit % 32 & 1);
  }
  [[nodiscard]] LORENTZ_INLINE int may_have_far(int id) const { return int{id >= lowest_far} & int{id <= highest_far}; }

  [[nodiscard]] LORENTZ_INLINE bool has(int id) const {
    for (int low = begin, high = end; low < high;) {
      const int middle = (low + high) / 2;
      if (ids[middle] == id) return true;
      ids[middle] < id ? low = middle + 1 : high = middle;
    }
    return false;
  }
};

/// The field at an atom. If Whole, then its potential, the virial's six terms and the excluded pairs' potential.
template <bool Whole>
using AtomSums = Sums<Whole ? 11 : 3>;

/// Pairs that are worked on together, and the sums so far. A pair that does not count has no charge.
template <class Real, bool Whole>
struct PairBatch {
  /// The glances in it. A series is one long chain of steps, and a CPU needs several to keep busy.
  static constexpr int capacity = runs_on_host ? 16 : 1;
  static constexpr int terms = Whole ? 10 : 3;

  Real d[3][capacity * glance], r_squared[capacity * glance], charges[capacity * glance];
  Real sums[terms][glance] = {};

  [[nodiscard]] LORENTZ_INLINE Vector3<Real> separation(int k) const { return {d[0][k], d[1][k], d[2][k]}; }

  LORENTZ_INLINE void set(int k, Vector3<Real> separation, Real distance_squared, Real charge) {
    d[0][k] = separation.x;
    d[1][k] = separation.y;
    d[2][k] = separation.z;
    r_squared[k] = distance_squared;
    charges[k] = charge;
  }

  LORENTZ_INLINE void add(int slot, Vector3<Real> r, Real charge, Real energy, Real force) {
    const Vector3<Real> pull = (charge * force) * r;
    const Real parts[] = {pull.x,       pull.y,       pull.z,       charge * energy, pull.x * r.x,
                          pull.y * r.y, pull.z * r.z, pull.x * r.y, pull.x * r.z,    pull.y * r.z};
    LORENTZ_UNROLL_ALL
    for (int i = 0; i < terms; ++i) sums[i][slot] += parts[i];
  }

  LORENTZ_INLINE void add_short_range(const PairFunction<Real>& pair, int glances) {
    Real energies[capacity * glance];
    Real forces[capacity * glance];
    if constexpr (Whole) pair.template smooth_part<0>(glances * glance, r_squared, energies);
    pair.template smooth_part<1>(glances * glance, r_squared, forces);
    for (int first = 0; first < glances * glance; first += glance) {
      LORENTZ_NO_UNROLL
      for (int slot = 0; slot < glance; ++slot) {
        const int k = first + slot;
        const auto [energy, force] = pair.whole(r_squared[k]);
        add(slot, separation(k), charges[k], Whole ? energy - energies[k] : 0, force - forces[k]);
      }
    }
  }
};

/// Adds one lane's share for the atom at this place in the cell list, which is in this bin.
template <class Real, bool Whole>
LORENTZ_INLINE void sum_atom(const Neighbourhood<Real>& all, int place, int bin, int lane, int lanes,
                             AtomSums<Whole>& result) {
  using Batch = PairBatch<Real, Whole>;
  const Real cutoff_squared = all.pair.cutoff_squared;
  const Real coincident = Real{1e-14F} * cutoff_squared;  // an atom and another's image may differ by rounding
  const int has_images = all.image_gap > 0 ? 1 : 0;
  const int atom = all.atoms[place];
  const int id = all.ids[place];
  // With many atoms at one point, the first has said so, and the rest would take for ever.
  if (all.report.has_blamed_below(Report::coincident, id)) return;
  const Partners partners(all.lists, atom, id);
  Batch batch;

  // It is reported last. With an atomic inside the loops, nvcc would let the threads of a warp go their own ways.
  bool coincides = false;
  const auto settle = [&](int other, Vector3<Real> d, int k) LORENTZ_INLINE_LAMBDA {
    if (partners.has(all.ids[other]) && all.is_nearest_image(atom, other, d)) return;
    if (dot(d, d) > coincident) return batch.set(k, d, dot(d, d), all.charges[other]);
    coincides |= all.charges[place] != 0 && all.charges[other] != 0;
  };
  int glances = 0;
  for_each_near(all, place, bin, lane, lanes, [&](int count, const auto& neighbour) LORENTZ_INLINE_LAMBDA {
    const int filled = Batch::capacity == 1 ? 0 : glances * glance;
    int doubts[glance];
    int any_doubt = 0;
    LORENTZ_NO_UNROLL
    for (int k = 0; k < glance; ++k) {
      const auto [d, other, other_id, charge] = neighbour(k);
      const Real r_squared = dot(d, d);
      const int touches = r_squared <= coincident;
      const int listed = partners.has_near(other_id);
      const int near = int{k < count} & int{r_squared < cutoff_squared} & ~(touches & int{other == place});
      any_doubt |= doubts[k] = near & ((listed & has_images) | (~listed & (touches | partners.may_have_far(other_id))));
      const bool counts = (near & ~listed & ~doubts[k]) != 0;
      batch.set(filled + k, {counts ? d.x : 0, counts ? d.y : 0, counts ? d.z : 0}, counts ? r_squared : cutoff_squared,
                counts ? charge : 0);
    }
    for (int k = 0; any_doubt != 0 && k < glance; ++k) {
      if (doubts[k] != 0) settle(neighbour(k).place, neighbour(k).separation, filled + k);
    }
    if (Batch::capacity > 1 && ++glances < Batch::capacity) return;
    batch.add_short_range(all.pair, Batch::capacity);
    glances = 0;
  });
  if constexpr (Batch::capacity > 1) batch.add_short_range(all.pair, glances);

  for (int k = partners.begin + lane; k < partners.end; k += lanes) {
    const int partner = all.partners_follow ? all.source.count + k : partners.ids[k];
    const Vector3<Real> d = all.separation(atom, partner).template as<Real>();
    const auto [energy, force] = all.pair.long_range(dot(d, d));
    batch.add(0, d, -all.source.charges[partner], 0, force);
    if constexpr (Whole) result[10] -= all.source.charges[partner] * energy;
  }
  for (int k = 0; k < glance; ++k) {
    LORENTZ_UNROLL_ALL
    for (int i = 0; i < Batch::terms; ++i) result[i] += batch.sums[i][k];
  }
  if (coincides) all.report.blame(Report::coincident, id);
}

}  // namespace lorentz::ewald::detail
