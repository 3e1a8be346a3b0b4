#pragma once

#include "lorentz/tracking/layer.hpp"
#include "lorentz/tracking/track.hpp"

#include "tracking/navigation/navigator.hpp"

namespace lorentz::tracking::detail {

inline constexpr float highland_momentum = 0.0136F;

/// The variance of the scattering angle in one plane, by Highland's formula. `thickness` is in radiation lengths.
template <class R>
LORENTZ_INLINE R scattering_variance(R thickness, R qop_squared, float mass) {
  const R per_beta_squared = 1 + square(mass) * qop_squared;
  const R correction = 1 + 0.038F * fast_log(max(thickness, 1e-6F) * per_beta_squared);
  return square(highland_momentum * correction) * thickness * qop_squared * per_beta_squared;
}

/// The mean energy lost in silicon, by Bethe's formula with the density effect at its asymptote.
template <class R>
LORENTZ_INLINE R energy_loss(R thickness, R qop_squared, float mass) {
  constexpr float strength = 0.1531e-3F * 21.82F;  // K Z / A in GeV cm² / g, times the radiation length in g / cm²
  constexpr float log_excitation = 8.684F;         // ln(2 m_e / I)
  constexpr float density_onset = 2.217F;          // ln(beta gamma) where the density effect sets in
  const R per_beta_gamma_squared = clamp(square(mass) * qop_squared, 1e-4F, 100.0F);
  const R log_beta_gamma = -0.5F * fast_log(per_beta_gamma_squared);
  const R logarithm = log_excitation + 2 * log_beta_gamma - max(log_beta_gamma - density_onset, 0.0F);
  return strength * thickness * ((1 + per_beta_gamma_squared) * logarithm - 1);
}

inline constexpr float max_obliquity = 30;

/// How much longer a path through a layer is than the layer is thick.
template <class R>
LORENTZ_INLINE R obliquity(MaskOf<R> is_disc, const Vector3<R>& position, const Vector3<R>& direction) {
  const R radial = (position.x * direction.x + position.y * direction.y) / transverse(position);
  return 1 / max(fabs(choose(is_disc, direction.z, radial)), 1 / max_obliquity);
}

/// Changes a state's energy for this many radiation lengths of silicon, at the momentum that `qop_squared` gives.
template <class R>
LORENTZ_INLINE void lose_energy(StateOf<R>& state, R thickness, R qop_squared, float mass, Sense sense) {
  constexpr float straggling = 0.3F;  // the spread of the energy loss, over its mean
  const R lost_share =
      min(energy_loss(thickness, qop_squared, mass) * sqrt(qop_squared * (1 + square(mass) * qop_squared)), 0.3F);
  state.covariance(4, 4) += square(straggling * lost_share) * qop_squared;
  state.qop *= 1 + static_cast<float>(sense) * lost_share;
}

/// Scatters a state and changes its energy, for a share of a layer. A share of 0 changes nothing.
template <class R>
LORENTZ_INLINE void cross_material(StateOf<R>& state, R thickness, R qop_squared, float mass, Sense sense, R share = 1,
                                   R ionization = 1) {
  const R scattering = share * scattering_variance(thickness, qop_squared, mass);
  state.covariance(2, 2) += scattering;
  state.covariance(3, 3) += scattering;
  lose_energy(state, share * ionization * thickness, qop_squared, mass, sense);
}

}  // namespace lorentz::tracking::detail
