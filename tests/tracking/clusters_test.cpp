#include <random>
#include <tuple>

#include "lorentz/io/trackml.hpp"

#include "support/tracking.hpp"

namespace lorentz::test {
namespace {

struct Clustered {
  std::vector<Measurement> measurements;
  std::vector<int> source_of_cell;
};

Clustered run(const std::vector<Cell>& cells, const Geometry& setup = geometry()) {
  const ExecutionSpace space;
  Workspace workspace(space);
  const Clusters clusters = clusterize(space, Detector(space, setup), to_device(space, cells), workspace);
  return {to_host(space, clusters.measurements), to_host(space, List<int>(clusters.source_of_cell))};
}

/// A flood fill. It leaves the variances out.
Clustered reference(const std::vector<Cell>& cells) {
  using Key = std::tuple<int, int, int>;
  std::map<Key, double> charge;
  std::map<Key, int> source;
  const auto key_of = [](const Cell& cell) { return Key{cell.module, cell.channel0, cell.channel1}; };
  for (const Cell& cell : cells) charge[key_of(cell)] = std::max<double>(charge[key_of(cell)], cell.value);

  Clustered result;
  for (int i = 0; i < std::ssize(cells); ++i) {
    const bool is_first = source.emplace(key_of(cells[i]), i).second;
    result.source_of_cell.push_back(source[key_of(cells[i])]);
    if (!is_first) continue;
    Vec3d sums;
    for (std::vector<Key> open = {key_of(cells[i])}; !open.empty();) {
      const auto [module, u, v] = open.back();
      sums = sums + charge[open.back()] * Vec3d{u + 0.5, v + 0.5, 1};
      open.pop_back();
      for (int k = 0; k < 9; ++k) {
        const Key next{module, u + k / 3 - 1, v + k % 3 - 1};
        if (charge.contains(next) && source.emplace(next, i).second) open.push_back(next);
      }
    }
    const Module& m = geometry().layout().modules[cells[i].module];
    result.measurements.push_back({cells[i].module,
                                   static_cast<float>(sums.x / sums.z * m.pitch_u - m.half_u() + m.shift_u),
                                   static_cast<float>(sums.y / sums.z * m.pitch_v - m.half_v + m.shift_v), 0, 0, i});
  }
  return result;
}

/// In no order, with repeats, and dense enough for tangled shapes.
std::vector<Cell> random_cells(int count, Random& random) {
  std::vector<Cell> cells(count);
  for (Cell& cell : cells) {
    cell = {random.below(4), static_cast<std::uint16_t>(random.below(40)), static_cast<std::uint16_t>(random.below(60)),
            static_cast<float>(random.uniform(0.01, 1))};
  }
  return cells;
}

TEST(Clusters, MatchAFloodFill) {
  Random random(4, 0);
  for (const int count : {0, 1, 2, 300, 2000, 5000, 20000}) {
    const std::vector<Cell> cells = random_cells(count, random);
    const Clustered found = run(cells);
    const Clustered expected = reference(cells);
    ASSERT_EQ(found.source_of_cell, expected.source_of_cell);
    ASSERT_EQ(found.measurements.size(), expected.measurements.size());
    for (std::size_t i = 0; i < found.measurements.size(); ++i) {
      const Measurement& a = found.measurements[i];
      const Measurement& b = expected.measurements[i];
      ASSERT_EQ(std::pair(a.module, a.source), std::pair(b.module, b.source));
      ASSERT_LT(std::hypot(a.u - b.u, a.v - b.v), 2e-5);
    }
  }
}

TEST(Clusters, KeepTheirBitsWhenCellsAreShuffledAndRepeated) {
  const auto contents = [](const std::vector<Cell>& cells) {
    std::vector<std::tuple<int, float, float, float, float>> all;
    for (const Measurement& m : run(cells).measurements)
      all.emplace_back(m.module, m.u, m.v, m.variance_u, m.variance_v);
    std::ranges::sort(all);
    return all;
  };
  Random random(5, 0);
  const std::vector<Cell> cells = random_cells(3000, random);
  std::vector<Cell> twice = cells;
  twice.insert(twice.end(), cells.begin(), cells.end());
  std::ranges::shuffle(twice, std::mt19937(1));
  EXPECT_EQ(contents(twice), contents(cells));
}

TEST(Clusters, HaveErrorsByShape) {
  const auto error = [](const std::vector<Cell>& cells) {
    return std::sqrt(run(cells).measurements.at(0).variance_u) / 0.05F;
  };
  EXPECT_NEAR(error({{0, 9, 9, 1}}), 0.26, 1e-5);
  EXPECT_NEAR(error({{0, 9, 9, 1}, {0, 10, 9, 2}}), 0.13, 1e-5);
  EXPECT_NEAR(error({{0, 9, 9, 0}, {0, 10, 9, 0}}), 0.21, 1e-5);
  EXPECT_NEAR(error({{0, 9, 9, 1}, {0, 10, 9, 2}, {0, 11, 9, 1}}), 0.08, 1e-5);
  EXPECT_NEAR(error({{0, 0, 9, 1}, {0, 1, 9, 2}, {0, 2, 9, 1}}), 0.75, 1e-5);
}

TEST(Clusters, CanFillAWholeModule) {
  std::vector<Cell> cells;
  cells.reserve(336 * 1280);
  for (int i = 0; i < 336 * 1280; ++i)
    cells.push_back({3, static_cast<std::uint16_t>(i % 336), static_cast<std::uint16_t>(i / 336), 1});
  const std::vector<Measurement> found = run(cells).measurements;
  ASSERT_EQ(found.size(), 1);
  EXPECT_NEAR(found[0].u, geometry().layout().modules[3].shift_u, 1e-4);
  EXPECT_NEAR(found[0].v, 0, 1e-4);
}

TEST(Clusters, RefuseBadCells) {
  const auto second_is = [](Cell cell) { return [cell] { run({{0, 1, 1, 1}, cell}); }; };
  EXPECT_THAT(second_is({-1, 1, 1, 1}), refuses("cell 1 is on an unknown module"));
  EXPECT_THAT(second_is({1 << 30, 1, 1, 1}), refuses("cell 1 is on an unknown module"));
  EXPECT_THAT(second_is({0, 336, 1, 1}), refuses("cell 1 has a channel outside"));
  EXPECT_THAT(second_is({0, 1, 1280, 1}), refuses("cell 1 has a channel outside"));
  for (const float value : {NAN, INFINITY, -1.0F})
    EXPECT_THAT(second_is({0, 1, 2, value}), refuses("cell 1 has a value"));
}

TEST(Clusters, OfTrackmlEvent21000AreItsHits) {
  const Path folder = data_folder() / "trackml";
  if (!exists(folder)) GTEST_SKIP() << "no " << folder;
  const io::DetectorFile detector = io::read_detector(folder / "detectors.csv.gz");
  const simulation::Event event = io::read_cells(folder / "full/event000021000", detector.layout);
  const std::vector<Measurement> found = run(event.cells, Geometry(detector.layout, Field::constant(2))).measurements;
  EXPECT_EQ(found.size(), 125266);

  const std::vector<Measurement> listed = io::measurements_of(event, detector);
  const auto agree = std::ranges::count_if(found, [&](const Measurement& m) {
    const Measurement& hit = listed[event.hit_of_cell[m.source]];
    return std::hypot(m.u - hit.u, m.v - hit.v) < 0.01F;
  });
  EXPECT_GE(agree, 125266 - 282 - 37);  // all but the merged clusters and those with a repeated cell
}

}  // namespace
}  // namespace lorentz::test
