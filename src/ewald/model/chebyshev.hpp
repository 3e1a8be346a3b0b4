#pragma once

#include <functional>
#include <vector>

#include "ewald/model/spectrum.hpp"

namespace lorentz::ewald::detail {

/// The Chebyshev series of a smooth function on [0, 1], cut where its terms fall below this share of the largest.
inline std::vector<double> chebyshev_fit(const std::function<double(double)>& function, double precision) {
  constexpr int nodes = 64;
  std::vector<double> series(nodes);
  for (int j = 0; j < nodes; ++j) {
    const double angle = std::numbers::pi * (j + 0.5) / nodes;
    const double value = function((1 + std::cos(angle)) / 2);
    for (int k = 0; k < nodes; ++k) series[k] += (k == 0 ? 1.0 : 2.0) / nodes * value * std::cos(k * angle);
  }
  double largest = 0;
  for (const double term : series) largest = max(largest, std::fabs(term));
  while (series.size() > 2 && std::fabs(series.back()) <= precision * largest) series.pop_back();
  return series;
}

/// The series of the derivative, with as many terms.
inline std::vector<double> chebyshev_derivative(const std::vector<double>& series) {
  std::vector<double> result(series.size() + 1);
  for (std::size_t k = series.size() - 1; k > 0; --k)
    result[k - 1] = result[k + 1] + 4.0 * static_cast<double>(k) * series[k];
  result[0] /= 2;
  result.pop_back();
  return result;
}

/// Two series that are summed together, with their terms in turn in memory.
template <class Real>
struct SeriesPair {
  const Real* terms = nullptr;
  int size = 0;

  struct Values {
    Real first, second;
  };

  /// By Clenshaw's recurrence.
  LORENTZ_INLINE Values operator()(Real u) const {
    const Real x = 4 * u - 2;
    Values last{0, 0};
    Values before{0, 0};
    for (int k = size - 1; k > 0; --k) {
      const Values next{x * last.first + (terms[2 * k] - before.first),
                        x * last.second + (terms[2 * k + 1] - before.second)};
      before = last;
      last = next;
    }
    return {x / 2 * last.first + terms[0] - before.first, x / 2 * last.second + terms[1] - before.second};
  }

  static std::vector<Real> interleave(const std::vector<double>& first, const std::vector<double>& second) {
    std::vector<Real> both(2 * max(first.size(), second.size()));
    for (std::size_t k = 0; k < first.size(); ++k) both[2 * k] = static_cast<Real>(first[k]);
    for (std::size_t k = 0; k < second.size(); ++k) both[2 * k + 1] = static_cast<Real>(second[k]);
    return both;
  }
};

}  // namespace lorentz::ewald::detail
