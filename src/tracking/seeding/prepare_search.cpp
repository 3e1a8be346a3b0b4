#include "core/allot.hpp"
#include "tracking/candidate_check.hpp"
#include "tracking/seeding/search.hpp"

namespace lorentz::tracking::detail {
namespace {

LORENTZ_INLINE Site site_of(const SeedSearch& search, const Spacepoint& point) {
  const GeometryView& geometry = search.geometry;
  const Layer& layer = geometry.layers[point.layer];
  const int zone = layer.row(layer.along(point.position)) * Neighbour::zones / layer.rows;
  const int first = 2 * (point.layer * Neighbour::zones + zone);
  if (geometry.first_neighbour[first] == geometry.first_neighbour[first + 1] || !(point.radius > 0)) return {};
  const float at_1_gev = curvature_per_tesla * max(fabs(geometry.field.at(point.position).z), 0.01F);
  const float kink = search.kink_variance(Row<Layer>{&layer}, layer.is_disc, point.position.z / point.radius,
                                          Curvature<float>{at_1_gev / search.options.min_pt}, at_1_gev);
  return {fast_atan2(point.position.y, point.position.x), at_1_gev,
          search.options.max_d0 + 2 * miss_per_kink * point.radius * sqrt(kink), first};
}

void mark_used(const ExecutionSpace& space, const SeedSearch& search, const List<const Candidate>& known,
               Workspace& workspace) {
  const CandidateCheck check(workspace);
  clear(space, Span<std::uint8_t>(search.nodes.is_used, search.hits.points.capacity()));
  if (known.capacity() == 0) return;
  for_each<LightPolicy, hit_lanes>(
      space, "lorentz::tracking::mark_used_hits", known.extent, KOKKOS_LAMBDA(int i) {
        const Candidate& candidate = known[i / hit_lanes];
        check.for_each_hit(candidate, i, search.hits.points.size(), [&](int hit) {
          if (candidate.size >= search.options.min_known_hits) search.nodes.is_used[hit] = 1;
        });
      });
}

}  // namespace

SeedSearch prepare_search(const ExecutionSpace& space, const GeometryView& geometry, const Hits& hits,
                          const SeedOptions& options, const List<const Candidate>& known,
                          const Span<std::uint64_t>& keys, Workspace& workspace) {
  const int capacity = hits.points.capacity();
  const std::size_t stride = capacity + lane_count;  // a run's last lanes read beyond its end
  float* all = workspace.array<float>(space, "lorentz::tracking::nodes", 4 * stride).data();
  const List<int> hit_of_node = workspace.list<int>(space, "lorentz::tracking::hit_of_node", capacity);
  const Nodes nodes{hit_of_node.extent,
                    all,
                    all + stride,
                    all + 2 * stride,
                    all + 3 * stride,
                    hit_of_node.items.data(),
                    workspace.array<Site>(space, "lorentz::tracking::sites", capacity).data(),
                    workspace.array<int>(space, "lorentz::tracking::node_bin_start", geometry.bins + 1).data(),
                    workspace.array<std::uint8_t>(space, "lorentz::tracking::used_hits", capacity).data()};
  const auto nodes_before = workspace.array<int>(space, "lorentz::tracking::nodes_before", capacity + 1);
  const SeedSearch search{geometry, hits, nodes, options};
  mark_used(space, search, known, workspace);
  scan(
      space, "lorentz::tracking::collect_nodes", hits.points.extent, workspace,
      KOKKOS_LAMBDA(int i) {
        return geometry.layers[hits.points[i].layer].pitch <= options.max_pitch && nodes.is_used[i] == 0 ? 1 : 0;
      },
      KOKKOS_LAMBDA(int i, int node, int count) {
        nodes_before(i) = node;
        if (count > 0) nodes.hit[node] = i;
        if (i == hits.points.size()) nodes.extent.resize(node);
      });
  for_each<UnevenPolicy>(
      space, "lorentz::tracking::make_nodes", {max(capacity + lane_count, geometry.bins + 1)}, KOKKOS_LAMBDA(int i) {
        if (i <= geometry.bins) nodes.bin_start[i] = nodes_before(hits.bin_start(i));
        if (i < capacity) keys(i) = keys(capacity + i) = 0;
        if (i >= nodes.extent.size() + lane_count) return;
        const Spacepoint point = i < nodes.extent.size() ? hits.points[nodes.hit[i]] : Spacepoint{};
        nodes.x[i] = point.position.x - geometry.beam.x;
        nodes.y[i] = point.position.y - geometry.beam.y;
        nodes.z[i] = point.position.z;
        nodes.radius[i] = point.radius;
        if (i < capacity) nodes.sites[i] = site_of(search, point);
      });
  return search;
}

}  // namespace lorentz::tracking::detail
