#pragma once

#include <type_traits>

#include "lorentz/ewald/options.hpp"

#include "core/pack.hpp"

namespace lorentz::ewald::detail {

/// A window's pieces as polynomials: at fraction f, its point k has sum_d terms[d][k] f^d.
template <class Real, int Order>
struct SplinePieces {
  Real terms[Order][lorentz::detail::max_pack_width] = {};

  explicit SplinePieces(double notch = 0) {
    double pieces[Order + 1][Order + 1] = {};  // [degree + 1][k + 1], with a border of zeros
    pieces[1][1] = 1;
    for (int order = 2; order <= Order; ++order) {
      for (int k = order; k > 0; --k) {
        for (int d = order; d > 0; --d) {
          pieces[d][k] = ((order - k) * pieces[d][k - 1] + pieces[d - 1][k - 1] + k * pieces[d][k] - pieces[d - 1][k]) /
                         (order - 1);
        }
      }
    }
    for (int d = 0; d < Order; ++d) {
      for (int k = 0; k < Order; ++k) {
        const double curvature = d + 2 < Order ? (d + 2) * (d + 1) * pieces[d + 3][k + 1] : 0;
        terms[d][k] = static_cast<Real>(pieces[d + 1][k + 1] + notch * curvature);
      }
    }
  }
};

/// The weights of a window's points and their derivatives. Lanes beyond the order are zero.
template <class Real, int Order>
struct Spline {
  using Row = lorentz::detail::Pack<Real, Order>;
  Row weights, slopes;

  Spline() = default;
  LORENTZ_INLINE Spline(const SplinePieces<Real, Order>& pieces, Real fraction) {
    slopes = Row::load(pieces.terms[Order - 1]);
    weights = Row::multiply_add(slopes, fraction, Row::load(pieces.terms[Order - 2]));
    LORENTZ_UNROLL
    for (int d = Order - 3; d >= 0; --d) {
      slopes = Row::multiply_add(slopes, fraction, weights);
      weights = Row::multiply_add(weights, fraction, Row::load(pieces.terms[d]));
    }
  }
};

/// Calls work(std::integral_constant<int, order>).
template <int Order = min_order, class Work>
void with_order(int order, const Work& work) {
  if (order == Order) return work(std::integral_constant<int, Order>());
  if constexpr (Order < max_order) with_order<Order + 1>(order, work);
}

}  // namespace lorentz::ewald::detail
