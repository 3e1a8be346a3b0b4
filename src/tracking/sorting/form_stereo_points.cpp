#include "lorentz/core/error.hpp"
#include "lorentz/tracking/stages.hpp"

#include "core/allot.hpp"
#include "tracking/hits_check.hpp"
#include "tracking/kalman/hit.hpp"
#include "tracking/navigation/window.hpp"

namespace lorentz::tracking {
namespace {

using namespace detail;

/// The modules of a pair lie face to face, and are off each other by this share of their length at most.
constexpr float max_offset = 0.15F;
constexpr float min_stereo_angle = 2e-3F;

/// Calls found(point) for each strip that crosses this one, on the module behind its own.
template <class Found>
LORENTZ_INLINE void cross_strips(const GeometryView& geometry, const Hits& hits, const StereoOptions& options,
                                 int index, const Found& found) {
  const Spacepoint* points = hits.points.items.data();
  const HitOf<float> front = hit_of(geometry, points, index);
  if (front.reach == 0) return;
  const Sensor& sensor = geometry.sensors[points[index].module];
  const Layer& layer = geometry.layers[sensor.layer];
  const Vec3 ray = front.position - geometry.beam;
  const Vec3 normal = cross(front.axis_u, front.axis_v);
  const float incidence = dot(ray, normal);
  // The largest angle across the beam between a track and the ray.
  const float bend = min(
      curvature_per_tesla * fabs(geometry.field.at(front.position).z) * transverse(ray) / (2 * options.min_pt), 0.9F);
  const float slack = 4 * max_offset * front.reach + options.max_gap;
  const Window window{fast_atan2(front.position.y, front.position.x), slack / transverse(front.position),
                      layer.along(front.position) - slack, layer.along(front.position) + slack};

  WindowHits(hits.bin_start.data(), layer, window).for_each([&](int other) {
    const HitOf<float> back = hit_of(geometry, points, other);
    const Vec3 apart = geometry.sensors[points[other].module].centre - sensor.centre;
    const float gap = dot(apart, normal);
    const float stereo = fabs(dot(back.axis_v, front.axis_u));
    const float width = static_cast<float>(sensor.channels_u) * sensor.pitch_u;
    if (back.reach == 0 || !(gap * incidence > 0) || fabs(gap) > options.max_gap || stereo < min_stereo_angle ||
        norm(apart - gap * normal) > max_offset * min(2 * front.reach, width)) {
      return;
    }
    // The plane through the beam spot and the back strip cuts the front one.
    const Vec3 across = cross(back.position - geometry.beam, back.axis_v);
    const float place = dot(back.position - front.position, across) / dot(front.axis_v, across);
    const float drift = gap / incidence * transverse(ray) * bend / sqrt(1 - square(bend)) / stereo;
    const float variance = (front.variance_u + back.variance_u) / square(stereo);
    if (!(fabs(place) < front.reach + drift + 4 * sqrt(variance))) return;
    found(StereoPoint{front.position + clamp(place, -front.reach, front.reach) * front.axis_v,
                      min(variance + square(drift) / 3, square(front.reach)), index, other});
  });
}

List<StereoPoint> enqueue(const ExecutionSpace& space, const GeometryView& geometry, const Hits& hits,
                          const StereoOptions& options, Workspace& workspace) {
  const auto counts = workspace.array<int>(space, "lorentz::tracking::stereo_counts", hits.points.capacity());
  const auto points =
      workspace.list<StereoPoint>(space, "lorentz::tracking::stereo_points", hits.points.capacity() / 4);
  for_each<UnevenPolicy>(
      space, "lorentz::tracking::count_stereo_points", hits.points.extent, KOKKOS_LAMBDA(int i) {
        counts(i) = 0;
        cross_strips(geometry, hits, options, i, [&](const StereoPoint&) { ++counts(i); });
      });
  allot(
      space, "lorentz::tracking::form_stereo_points", hits.points.extent, points.extent, workspace,
      KOKKOS_LAMBDA(int i) { return counts(i); },
      KOKKOS_LAMBDA(int i, int place) {
        const int end = place + counts(i);
        cross_strips(geometry, hits, options, i, [&](const StereoPoint& point) {
          if (place < end) points[place++] = point;
        });
      });
  return points;
}

}  // namespace

List<StereoPoint> form_stereo_points(const ExecutionSpace& space, const Detector& detector, const Hits& hits,
                                     Workspace& workspace, const StereoOptions& options) {
  require(options.min_pt > 0 && options.max_gap > 0, "stereo points need a positive min_pt and max_gap");
  require_sound(space, detector.view(), hits, workspace);
  return workspace.complete(space, [&] { return enqueue(space, detector.view(), hits, options, workspace); });
}

}  // namespace lorentz::tracking
