#pragma once

#include <cstdint>
#include <random>

#include "lorentz/core/vector.hpp"

namespace lorentz::simulation::detail {

class Random {
 public:
  Random(std::uint64_t seed, std::uint64_t stream) : engine_(engine_for(seed, stream)) {}

  double uniform(double low = 0, double high = 1) { return std::uniform_real_distribution(low, high)(engine_); }
  double normal(double sigma = 1) { return sigma * normal_(engine_); }
  double exponential(double mean) { return mean * std::exponential_distribution(1.0)(engine_); }
  int poisson(double mean) { return mean > 0 ? std::poisson_distribution(mean)(engine_) : 0; }
  int below(int count) { return std::uniform_int_distribution(0, count - 1)(engine_); }
  bool chance(double probability) { return uniform() < probability; }

  /// A unit vector turned by a normal angle in each of the two planes through it.
  Vec3d deflected(Vec3d direction, double sigma) {
    const Vec3d kick{normal(sigma), normal(sigma), normal(sigma)};
    return normalized(direction + kick - dot(kick, direction) * direction);
  }

 private:
  static std::mt19937_64 engine_for(std::uint64_t seed, std::uint64_t stream) {
    std::seed_seq sequence{seed, seed >> 32, stream, stream >> 32};
    return std::mt19937_64(sequence);
  }

  std::mt19937_64 engine_;
  std::normal_distribution<double> normal_;
};

}  // namespace lorentz::simulation::detail
