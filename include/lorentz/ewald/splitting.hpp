#pragma once

#include <cstdint>
#include <vector>

namespace lorentz::ewald {

enum class Kernel : std::uint8_t {
  erfc,        ///< Coulomb's 1/r, split as erfc(beta r)/r + erf(beta r)/r
  prolate,     ///< 1/r, split by a prolate spheroidal function: the short part is exactly 0 beyond the cutoff
  dispersion,  ///< 1/r⁶, with a short part of exp(-x²) (1 + x² + x⁴/2)/r⁶ for x = beta r
};

/// A pair's energy for unit strengths, and minus its derivative over r: times the separation, that is the force.
struct PairValue {
  double energy = 0, force_per_distance = 0;
};

/// How an interaction is divided between pairs within the cutoff and the mesh.
class Splitting {
 public:
  /// `sharpness` is beta, an inverse length; for the prolate kernel it is the bandwidth c, from 1 to 40.
  Splitting(Kernel kernel, double sharpness, double cutoff);

  [[nodiscard]] Kernel kernel() const { return kernel_; }
  [[nodiscard]] double sharpness() const { return sharpness_; }
  [[nodiscard]] double cutoff() const { return cutoff_; }

  /// The whole interaction falls as this power of r.
  [[nodiscard]] int power() const { return kernel_ == Kernel::dispersion ? 6 : 1; }

  /// What a caller's own pair kernel must compute.
  [[nodiscard]] PairValue short_range(double r) const;

  /// What the mesh computes, and so what must be taken off again for an excluded pair. It is regular at r = 0.
  [[nodiscard]] PairValue long_range(double r) const;

  /// The Fourier transform of the long-range part, for k > 0.
  [[nodiscard]] double spectrum(double k) const;

 private:
  Kernel kernel_;
  double sharpness_, cutoff_;
  std::vector<double> legendre_;  // the prolate function's even Legendre coefficients; its integral from 0 to 1 is 1
};

}  // namespace lorentz::ewald
