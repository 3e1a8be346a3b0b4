#pragma once

#include <cstdint>

#include "lorentz/core/matrix.hpp"
#include "lorentz/core/vector.hpp"

namespace lorentz::tracking {

inline constexpr float pion_mass = 0.13957039F;

/// The most measurements on one track.
inline constexpr int max_track_size = 32;

/// Three measurements on different layers, by their index in the sorted event.
struct Seed {
  std::int32_t inner = 0, middle = 0, outer = 0;
};

/// A particle at one point of its path.
template <class R>
struct StateOf {
  Vector3<R> position{};
  Vector3<R> direction{};  ///< of flight; a unit vector
  Vector3<R> axis_u{};     ///< a unit vector across the direction
  R qop = 0;               ///< charge over momentum
  /// Of the offsets along axis_u and axis_v, the direction's components along them, and qop.
  Symmetric<5, R> covariance{};

  [[nodiscard]] LORENTZ_INLINE Vector3<R> axis_v() const { return cross(direction, axis_u); }
};
using TrackState = StateOf<float>;

/// The measurements that seem to belong to one particle.
struct Candidate {
  std::int32_t size = 0;
  float score = 0;                         ///< log-likelihood against a chance alignment of unrelated hits
  float qop = 0;                           ///< a first estimate for the fit; 0 if there is none
  std::int32_t hits[max_track_size] = {};  ///< indices in the sorted event, in the order of flight
};

/// Indices of the parameters at the perigee, the point nearest to the z axis. On a module, the first two are the
/// offsets from its centre along its axes.
enum Parameter : std::uint8_t { d0, z0, phi, theta, qop };

struct Parameters {
  float values[5] = {};
  Symmetric<5> covariance{};
};

enum class FitStatus : std::uint8_t {
  ok,
  too_few_hits,  ///< fewer than three layers
  diverged,      ///< no helix goes through the hits, or the covariance is not positive definite
};

struct Track {
  Parameters perigee{};  ///< all zero unless the status is ok
  float chi2 = 0;
  std::int32_t ndf = 0;
  std::int32_t first_hit = 0, hit_count = 0;  ///< its range in the event's TrackHits, outliers included
  std::int16_t outlier_count = 0;
  FitStatus status = FitStatus::ok;
  std::uint8_t hole_count = 0;  ///< layers between its hits that have none
};

struct TrackHit {
  std::int32_t source = 0;  ///< Measurement::source
  bool outlier = false;     ///< left out of the fit
};

}  // namespace lorentz::tracking
