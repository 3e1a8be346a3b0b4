#pragma once

// Most of the atoms in an atom's runs of bins are beyond the cutoff. A warp or a vector would do all the work for
// them, so the others are first picked out: a GPU's thread marks them in a word, and a CPU packs them side by side.

#include <utility>

#include "core/wide.hpp"
#include "ewald/direct/neighbourhood.hpp"

namespace lorentz::ewald::detail {

template <class Real>
struct Neighbour {
  Vector3<Real> separation;
  int place, id;
  Real charge;
};

template <class Real>
class Sieve;

#if !defined(__CUDACC__) && !defined(__HIPCC__)

template <class Real>
class Sieve {
 public:
  static constexpr int capacity = 256;

  /// Packs the near atoms from `first` on, behind the `count` that it holds, and advances both. It stops short of `end`
  /// rather than risk an overflow.
  LORENTZ_INLINE void sift(const Neighbourhood<Real>& all, const Origin<Real>& origin, int& first, int end,
                           int& count) {
    const Vector3<Real> step = all.stencil.steps[2];
    const Real cutoff_squared = all.pair.cutoff_squared;
    Lanes<Word> numbers{};
    for (int k = 0; k < width; ++k) numbers[k] = k;
    for (const int stop = min(end, first + capacity - count); first < stop; first += width) {
      const auto row = [&](int word) LORENTZ_INLINE_LAMBDA {
        return load_vector<width>(word_of(all.binned, all.source.count, first, word));
      };
      const auto d = origin.from(Vector3<Lanes<Real>>{row(0), row(1), row(2)}, row(3), step);
      const auto charges = load_vector<width>(all.charges + first);
      const auto ids = __builtin_convertvector(load_vector<width>(all.ids + first), Lanes<Word>);
      // A double is packed as two 32-bit lanes, each with its bit.
      const unsigned near = lane_bits(same_bits<Mask>((dot(d, d) < cutoff_squared) & (numbers + first < end)));
      const auto pack = [&](auto* to, auto values) LORENTZ_INLINE_LAMBDA {
        store_packed(reinterpret_cast<int*>(to + count), same_bits<Int>(values), near);
      };
      pack(d_[0], d.x);
      pack(d_[1], d.y);
      pack(d_[2], d.z);
      pack(charges_, charges);
      pack(places_, numbers + first);
      pack(ids_, ids);
      count += count_lanes(near) / (lane_count / width);
    }
  }

  /// Visits what it holds, as for_each_near does.
  template <class Visit>
  LORENTZ_INLINE void drain(int count, const Visit& visit) {
    for (int k = count; k < count + glance; ++k) {
      d_[0][k] = d_[1][k] = d_[2][k] = charges_[k] = 0;
      places_[k] = ids_[k] = 0;
    }
    for (int first = 0; first < count; first += glance) {
      visit(count - first, [&](int k) LORENTZ_INLINE_LAMBDA {
        const int i = first + k;
        return Neighbour<Real>{
            {d_[0][i], d_[1][i], d_[2][i]}, static_cast<int>(places_[i]), static_cast<int>(ids_[i]), charges_[i]};
      });
    }
  }

 private:
  static constexpr int width = register_bytes / sizeof(Real);
  static constexpr int room = capacity + 2 * glance;
  using Word = std::conditional_t<std::is_same_v<Real, float>, std::int32_t, std::int64_t>;
  template <class T>
  using Lanes = typename Native<T, width>::Type;

  Real d_[3][room], charges_[room];
  Word places_[room], ids_[room];
};

#endif

/// Calls visit(count, neighbour) for each glance at the atoms that may be within the cutoff of the one at a place. Of
/// neighbour(k), only those below the count are meant. Lanes share them.
template <class Real, class Visit>
LORENTZ_INLINE void for_each_near(const Neighbourhood<Real>& all, int place, int bin, int lane, int lanes,
                                  const Visit& visit) {
  if constexpr (glance == 1) {
    const Vector3<Real> step = all.stencil.steps[2];
    all.for_each_run(place, bin, [&](int begin, int end, const Origin<Real>& origin) LORENTZ_INLINE_LAMBDA {
      const auto from = [&](int other) LORENTZ_INLINE_LAMBDA {
        const Binned<Real> entry = all.binned[other];
        return origin.from(entry.offset, entry.layer, step);
      };
      constexpr int marks = 32, loads_in_flight = 2;
      for (int first = begin + lane; first < end; first += marks * lanes) {
        unsigned near = 0;
        LORENTZ_NO_UNROLL
        for (int mark = 0; mark < marks && first + mark * lanes < end; mark += loads_in_flight) {
          LORENTZ_UNROLL_ALL
          for (int k = 0; k < loads_in_flight; ++k) {
            const int other = first + (mark + k) * lanes;
            const Vector3<Real> d = from(min(other, end - 1));
            near |= (unsigned{other < end} & unsigned{dot(d, d) < all.pair.cutoff_squared}) << (mark + k);
          }
        }
        for (; near != 0; near &= near - 1) {
          const int other = first + lanes * Kokkos::Experimental::countr_zero_builtin(near);
          visit(1, [&](int) LORENTZ_INLINE_LAMBDA {
            return Neighbour<Real>{from(other), other, all.ids[other], all.charges[other]};
          });
        }
      }
    });
  } else {
    Sieve<Real> sieve;
    int count = 0;
    all.for_each_run(place, bin, [&](int first, int end, const Origin<Real>& origin) LORENTZ_INLINE_LAMBDA {
      while (first < end) {
        if (count > Sieve<Real>::capacity * 3 / 4) sieve.drain(std::exchange(count, 0), visit);
        sieve.sift(all, origin, first, end, count);
      }
    });
    sieve.drain(count, visit);
  }
}

}  // namespace lorentz::ewald::detail
