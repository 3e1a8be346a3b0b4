#include "simulation/transport.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <utility>

namespace lorentz::simulation::detail {
namespace {

using tracking::Layer;
using tracking::Module;

constexpr double two_pi = 2 * std::numbers::pi;
constexpr double max_turn = 0.1;  // of a step, in its direction and as seen from the beam
constexpr double min_momentum = 0.03;

bool covers(const Module& module, Vec3d point, double slack) {
  const Vec3d local = module.to_local(point);
  const double half_u =
      std::lerp(double{module.half_u_low}, double{module.half_u_high}, (1 + local.y / module.half_v) / 2);
  return std::fabs(local.y) < module.half_v + slack && std::fabs(local.x) < half_u + slack;
}

double height_above(const Module& module, Vec3d point) {
  return dot(point - module.centre.as<double>(), module.normal().as<double>());
}

/// Scatters a particle by Highland's formula, with a tail, and takes from it Bethe's energy loss in silicon.
void cross_material(Flight& flight, double thickness, double ionization, Random& random) {
  constexpr double tail_chance = 0.02;
  const double energy = std::hypot(flight.momentum, flight.mass);
  const double beta = flight.momentum / energy;
  const double angle =
      0.0136 / (beta * flight.momentum) * std::sqrt(thickness) * (1 + 0.038 * std::log(thickness / square(beta)));
  flight.direction = random.deflected(flight.direction, angle * (random.chance(tail_chance) ? 2.5 : 1));

  const double beta_gamma = flight.momentum / flight.mass;
  const double density_effect = max(std::log(beta_gamma * 31.05 / 173) - 0.5, 0.0);
  const double logarithm = std::log(1.022e6 * square(beta_gamma) / 173) - square(beta) - density_effect;
  const double mean_loss = 0.1531e-3 * 21.82 * ionization * thickness * max(logarithm, 1.0) / square(beta);
  const double left = energy - mean_loss * (0.75 + random.exponential(0.25));
  flight.momentum = left > flight.mass ? std::sqrt(square(left) - square(flight.mass)) : 0;
}

double thickness_met(const tracking::GeometryView& geometry, float material, bool is_disc, const Flight& flight) {
  const Vec3d normal = is_disc ? Vec3d{0, 0, 1} : normalized(Vec3d{flight.position.x, flight.position.y, 0});
  return geometry.thickness(material, is_disc,
                            static_cast<float>(1 / max(std::fabs(dot(normal, flight.direction)), 0.02)));
}

}  // namespace

Transport::Transport(const tracking::Geometry& geometry)
    : geometry_(geometry), view_(geometry.view()), modules_near_(geometry.layers().size() * sectors) {
  constexpr double margin = 3;  // a step may pass just beside a module, and nearer the beam than its ends are
  const auto& modules = geometry.layout().modules;
  for (int i = 0; i < std::ssize(modules); ++i) {
    const Module& module = modules[i];
    const double phi = std::atan2(module.centre.y, module.centre.x);
    double reach = 0;
    double size = 0;
    for (const float u : {-module.half_u(), module.half_u()}) {
      for (const float v : {-module.half_v, module.half_v}) {
        const Vec3d corner = module.to_global(u, v).as<double>();
        reach = max(reach, std::fabs(std::remainder(std::atan2(corner.y, corner.x) - phi, two_pi)));
        size = max(size, norm(corner - module.centre.as<double>()) + margin);
        radius_ = max(radius_, transverse(corner));
        half_length_ = max(half_length_, std::fabs(corner.z));
      }
    }
    const int layer = geometry.sensors()[i].layer;
    const double along = view_.layers[layer].along(module.centre);
    const auto sector_at = [](double angle) { return static_cast<int>(std::floor(angle / two_pi * sectors)); };
    const int first = sector_at(phi - reach - max_turn) + 1;
    for (int sector = first; sector <= min(sector_at(phi + reach + max_turn), first + sectors - 1); ++sector)
      modules_near_[layer * sectors + (sector + 2 * sectors) % sectors].push_back({i, along - size, along + size});
  }
}

Flight Transport::step(const Flight& flight, double path) const {
  const double strength = double{tracking::curvature_per_tesla} * flight.charge / flight.momentum;
  const auto field = [&](Vec3d position) { return strength * view_.field.at(position.as<float>()).as<double>(); };
  const Vec3d x = flight.position;
  const Vec3d t = flight.direction;
  const Vec3d k1 = cross(t, field(x));
  const Vec3d middle = field(x + (path / 2) * t + (path * path / 8) * k1);
  const Vec3d k2 = cross(t + (path / 2) * k1, middle);
  const Vec3d k3 = cross(t + (path / 2) * k2, middle);
  const Vec3d k4 = cross(t + path * k3, field(x + path * t + (path * path / 2) * k3));
  Flight next = flight;
  next.position = x + path * t + (path * path / 6) * (k1 + k2 + k3);
  next.direction = normalized(t + (path / 6) * (k1 + 2.0 * (k2 + k3) + k4));
  return next;
}

int Transport::first_module(Vec3d from, Vec3d to, const std::vector<int>& passed, double& share) const {
  constexpr double slack = 1;  // for the bend within a step
  const double radii[2] = {transverse(from), transverse(to)};
  const double heights[2] = {from.z, to.z};
  const auto overlaps = [](const double (&ends)[2], double low, double high) {
    return max(ends[0], ends[1]) > low - slack && min(ends[0], ends[1]) < high + slack;
  };
  int first = -1;
  share = 1;
  for (int index = 0; index < view_.layer_count; ++index) {
    const Layer& layer = view_.layers[index];
    if (!overlaps(layer.is_disc ? heights : radii, layer.position - layer.half_thickness,
                  layer.position + layer.half_thickness) ||
        !overlaps(layer.is_disc ? radii : heights, layer.low, layer.high)) {
      continue;
    }
    const auto sector = std::lround(std::atan2(from.y + to.y, from.x + to.x) / two_pi * sectors + sectors) % sectors;
    for (const auto& [i, low, high] : modules_near_[index * sectors + static_cast<int>(sector)]) {
      if (!overlaps(layer.is_disc ? radii : heights, low, high)) continue;
      const Module& module = geometry_.layout().modules[i];
      const double before = height_above(module, from);
      const double at = before / (before - height_above(module, to));
      if (at >= 0 && at <= share && covers(module, from + at * (to - from), slack) &&
          std::ranges::count(passed, i) == 0) {
        first = i;
        share = at;
      }
    }
  }
  return first;
}

const tracking::Wall* Transport::first_wall(Vec3d from, Vec3d to, const std::vector<const tracking::Wall*>& passed,
                                            double& share) const {
  const tracking::Wall* first = nullptr;
  const double radii[2] = {transverse(from), transverse(to)};
  const double heights[2] = {from.z, to.z};
  for (int i = 0; i < view_.shell_count; ++i) {
    const tracking::Shell& shell = view_.shells[i];
    const double* across = i < view_.cylinder_shells ? radii : heights;
    const double* along = i < view_.cylinder_shells ? heights : radii;
    const double at = (shell.position - across[0]) / (across[1] - across[0]);
    if (!(at >= 0 && at <= share)) continue;
    const double place = std::lerp(along[0], along[1], at);
    for (const tracking::Wall& wall : std::span(view_.walls + shell.first_wall, shell.wall_count)) {
      if (place < wall.low || place >= wall.high || std::ranges::count(passed, &wall) > 0) continue;
      first = &wall;
      share = at;
    }
  }
  return first;
}

Passage Transport::carry(Flight flight, bool interactions, Random& random) const {
  constexpr double interaction_length = 465.2 / 93.7;  // of silicon, in radiation lengths
  constexpr int max_steps = 5000;
  Passage passage;
  std::vector<int> passed;
  std::vector<const tracking::Wall*> walls_passed;
  int last_layer = -1;
  for (int steps = 0; steps < max_steps && flight.momentum > min_momentum; ++steps) {
    const double radius = transverse(flight.position);
    const double outward = flight.position.x * flight.direction.x + flight.position.y * flight.direction.y;
    if (radius > radius_ || std::fabs(flight.position.z) > half_length_ || (outward < 0 && radius > 20)) break;

    const double bending_radius = flight.momentum / (tracking::curvature_per_tesla *
                                                     max(norm(view_.field.at(flight.position.as<float>())), 0.01F));
    const double path = min(
        min(max_turn * max(radius, 20.0) / max(transverse(flight.direction), 1e-3), max_turn * bending_radius), 40.0);
    const Flight next = step(flight, path);
    double share = 0;
    const int index = first_module(flight.position, next.position, passed, share);
    if (const tracking::Wall* wall = first_wall(flight.position, next.position, walls_passed, share)) {
      flight = step(flight, share * path);
      cross_material(flight, thickness_met(view_, wall->material, wall->is_disc, flight), wall->ionization, random);
      walls_passed.push_back(wall);
      continue;
    }
    if (index < 0) {
      flight = next;
      continue;
    }

    const Module& module = geometry_.layout().modules[index];
    flight = step(flight, share * path);
    for (int i = 0; i < 2; ++i) {
      flight = step(flight,
                    clamp(-height_above(module, flight.position) / dot(flight.direction, module.normal().as<double>()),
                          -5.0, 5.0));
    }
    passed.push_back(index);
    if (!covers(module, flight.position, 0) || std::fabs(height_above(module, flight.position)) > 1e-3) continue;
    passage.crossings.push_back({index, flight});

    // All of a layer's material is at the first of its modules.
    const int layer_index = view_.sensors[index].layer;
    const Layer& layer = view_.layers[layer_index];
    if (std::exchange(last_layer, layer_index) == layer_index || layer.material <= 0) continue;
    const double thickness = thickness_met(view_, layer.material, layer.is_disc, flight);
    passage.interacted = interactions && random.chance(thickness / interaction_length);
    if (passage.interacted) break;
    cross_material(flight, thickness, layer.ionization, random);
  }
  return passage;
}

}  // namespace lorentz::simulation::detail
