#include "lorentz/ewald/splitting.hpp"

#include <cmath>

#include "lorentz/core/error.hpp"

#include "ewald/model/spectrum.hpp"

namespace lorentz::ewald {
namespace {

using detail::root_pi;

/// The lowest eigenfunction of the prolate operator, which is tridiagonal in Legendre polynomials, by inverse
/// iteration.
std::vector<double> prolate_coefficients(double c) {
  const int size = 20 + static_cast<int>(c);
  std::vector<double> diagonal(size);
  std::vector<double> coupling(size);
  for (int i = 0; i < size; ++i) {
    const double n = 2.0 * i;
    diagonal[i] = n * (n + 1) + c * c * (2 * n * (n + 1) - 1) / ((2 * n + 3) * (2 * n - 1));
    coupling[i] = c * c * (n + 2) * (n + 1) / ((2 * n + 3) * std::sqrt((2 * n + 1) * (2 * n + 5)));
    if (i > 0) diagonal[i] -= square(coupling[i - 1]) / diagonal[i - 1];
  }
  std::vector<double> x(size);
  x[0] = 1;
  for (int iteration = 0; iteration < 40; ++iteration) {  // the next eigenvalue is five times larger
    for (int i = 1; i < size; ++i) x[i] -= coupling[i - 1] / diagonal[i - 1] * x[i - 1];
    for (int i = size - 1; i >= 0; --i) x[i] = (x[i] - (i + 1 < size ? coupling[i] * x[i + 1] : 0)) / diagonal[i];
    for (int i = size - 1; i >= 0; --i) x[i] /= x[0];
  }
  for (int i = 0; i < size; ++i) x[i] *= std::sqrt(4.0 * i + 1);
  return x;
}

/// The prolate function and its integral from 0.
struct Prolate {
  long double value = 0, integral = 0;

  Prolate(const std::vector<double>& coefficients, long double x) {
    long double odd = 0;  // the Legendre polynomial below the even one
    long double even = 1;
    long double n = 0;
    for (const double coefficient : coefficients) {
      const long double above = ((2 * n + 1) * x * even - n * odd) / (n + 1);
      value += coefficient * even;
      integral += coefficient * (above - odd) / (2 * n + 1);
      even = ((2 * n + 3) * x * above - (n + 1) * even) / (n + 2);
      odd = above;
      n += 2;
    }
  }
};

/// The integral of t^(s-1) exp(-x t) from 0 to 1, by its series, which has no cancellation. For x up to about 600.
double lower_gamma(double s, double x) {
  double term = 1 / s;
  double total = term;
  for (int n = 1; term > 1e-18 * total; ++n) total += term *= x / (s + n);
  return total * std::exp(-x);
}

PairValue whole(int power, double r) { return {std::pow(r, -power), power * std::pow(r, -power - 2)}; }

}  // namespace

Splitting::Splitting(Kernel kernel, double sharpness, double cutoff)
    : kernel_(kernel), sharpness_(sharpness), cutoff_(cutoff) {
  require(cutoff > 0 && std::isfinite(cutoff), "the cutoff must be a positive length");
  require(sharpness > 0 && std::isfinite(sharpness), "beta must be positive");
  if (kernel != Kernel::prolate) return;
  require(sharpness >= 1 && sharpness <= 40, "the prolate bandwidth must be from 1 to 40");
  legendre_ = prolate_coefficients(sharpness);
}

PairValue Splitting::long_range(double r) const {
  if (kernel_ == Kernel::prolate) {
    if (r > cutoff_) return whole(1, r);
    const long double x = std::fmax(r / cutoff_, 1e-7);
    const long double safe = std::fmax(r / cutoff_, 1e-5);  // the force is a small difference near 0, and flat there
    const Prolate at(legendre_, safe);
    return {static_cast<double>(Prolate(legendre_, x).integral / x) / cutoff_,
            static_cast<double>((at.integral - safe * at.value) / (safe * safe * safe)) / std::pow(cutoff_, 3)};
  }
  const double x = square(sharpness_ * r);
  if (x > 100) return whole(power(), r);
  const double s = power() / 2.0;
  const double scale = std::pow(sharpness_, power()) / std::tgamma(s);
  return {scale * lower_gamma(s, x), 2 * square(sharpness_) * scale * lower_gamma(s + 1, x)};
}

PairValue Splitting::short_range(double r) const {
  const PairValue all = whole(power(), r);
  const PairValue far = long_range(r);
  return {all.energy - far.energy, all.force_per_distance - far.force_per_distance};
}

double Splitting::spectrum(double k) const {
  if (kernel_ == Kernel::dispersion) return detail::dispersion_spectrum(sharpness_, k * k).value;
  const double coulomb = 4 * square(root_pi / k);
  if (kernel_ == Kernel::erfc) return coulomb * std::exp(-square(k / (2 * sharpness_)));
  // Within its band, the prolate function is its own transform.
  const double x = k * cutoff_ / sharpness_;
  return x > 1 ? 0 : coulomb * static_cast<double>(Prolate(legendre_, x).value / Prolate(legendre_, 0).value);
}

}  // namespace lorentz::ewald
