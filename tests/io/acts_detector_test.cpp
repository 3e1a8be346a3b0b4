#include "support/acts_files.hpp"

namespace lorentz::test {
namespace {

using tracking::Layout;
using tracking::Wall;

const std::string detray_geometry = read_text(sample("detray-geometry.json"));

void expect_wall(const Wall& found, const Wall& expected) {
  EXPECT_EQ(std::tuple(found.is_disc, found.position, found.low, found.high),
            std::tuple(expected.is_disc, expected.position, expected.low, expected.high));
  EXPECT_NEAR(found.material, expected.material, 1e-6);
  EXPECT_NEAR(found.ionization, expected.ionization, 0.01);
}

TEST(MovedDetector, ReadsBackAsTheMovedLayoutInEachFormat) {
  const TemporaryFolder folder;
  io::write_detector(folder / "trackml.csv", acts_detector(folder).layout);
  std::string european = "a title\r\n" + read_text(folder / "trackml.csv");
  std::ranges::replace(european, ',', ';');
  std::ranges::replace(european, '.', ',');
  for (const Path& source :
       {folder / "detectors.csv", folder / "trackml.csv", write_text(folder / "european.csv", european),
        write_text(folder / "geometry.json", detray_geometry)}) {
    SCOPED_TRACE(source);
    const io::DetectorFile before = io::read_detector(source, {.assume_pitches = true});
    std::vector<tracking::Motion> motions(before.layout.modules.size(),
                                          {{5, 6, 7}, {0.1, -0.2, 0.3}, {1e-3, 2e-3, -3e-3}});
    motions.front().shift.x = -0.4;
    io::write_moved_detector(folder / "moved.gz", source, before, motions);
    const Layout found = io::read_detector(folder / "moved.gz", {.assume_pitches = true}).layout;
    const Layout wanted = moved(before.layout, motions);
    for (std::size_t i = 0; i < motions.size(); ++i) {
      EXPECT_LT(norm(place_of(found.modules[i], 3, 0) - place_of(wanted.modules[i], 3, 0)), 3e-4);
      EXPECT_GT(norm(found.modules[i].centre - before.layout.modules[i].centre), 0.1);
    }
    io::write_moved_detector(folder / "same", source, before, std::vector<tracking::Motion>(motions.size()));
    EXPECT_TRUE(source.extension() == ".json" || read_text(folder / "same") == read_text(source));
    EXPECT_THAT([&] { io::write_moved_detector(source, source, before, motions); }, refuses("overwritten"));
  }
}

TEST(ActsDetector, PutsEachChannelWhereItsSegmentationSays) {
  const TemporaryFolder folder;
  const Layout layout = acts_detector(folder, {.conditions = sample("conditions.json")}).layout;
  ASSERT_EQ(layout.modules.size(), 3);
  EXPECT_LT(norm(place_of(layout.modules[0], 0, 799) - Vec3{30, -9.94F, 44.97F}), 1e-4);
  EXPECT_EQ(layout.cluster_errors.at(layout.modules[0].cluster_errors).v[1], 0.01F);
  EXPECT_TRUE(!layout.modules[0].has_strips() && layout.modules[1].has_strips() && layout.modules[2].has_strips());
  EXPECT_LT(norm(place_of(layout.modules[1], 399, 0) - Vec3{300, 19.95F, 0}), 1e-4);
  EXPECT_LT(norm(place_of(layout.modules[2], 999, 0) - Vec3{450 * std::cos(0.2999F), 450 * std::sin(0.2999F), 1000}),
            1e-3);

  io::write_detector(folder / "again.csv", layout);
  const Layout again = io::read_detector(folder / "again.csv").layout;
  for (int i = 0; i < 3; ++i) EXPECT_EQ(norm(place_of(again.modules[i], 7, 0) - place_of(layout.modules[i], 7, 0)), 0);
}

TEST(ActsDetector, TakesItsMaterialFromActssMap) {
  const TemporaryFolder folder;
  const std::string text = read_text(sample("material.json"));
  const Layout layout = acts_detector(folder, {.material = {write_text(folder / "material.json", text)}}).layout;
  EXPECT_NEAR(layout.modules[0].material, 0.01, 1e-6);
  EXPECT_EQ(layout.modules[1].material, 0);
  ASSERT_EQ(layout.walls.size(), 2);
  // Z / A times the radiation length in g / cm² is 28.9 for beryllium and 10.9 for silicon.
  expect_wall(layout.walls[0], {false, 19, -90, 10, 0.01F, 2.66F});
  expect_wall(layout.walls[1], {false, 19, 10, 110, 0.02F, 2.66F});
  EXPECT_EQ(layout.beam_pipe.material, 0);
  const auto with = [&](const char* from, const char* to) {
    return acts_detector(folder, {.material = {write_text(folder / "m.json", replaced(text, from, to))}}).layout;
  };
  EXPECT_THAT(with(R"("type": "binned")", R"("type": "binned", "mapMaterial": false)").walls, testing::IsEmpty());
  EXPECT_THAT([&] { with("CylinderBounds", "ConeBounds"); }, refuses("ConeBounds"));
  EXPECT_THAT([&] { with("transform", "other"); }, refuses("does not say where its surfaces are"));
}

TEST(ActsDetector, RefusesByNameWhatItCannotModel) {
  const TemporaryFolder folder;
  for (const auto& [from, to, message] : std::vector<std::array<std::string, 3>>{
           {R"("bins": 200,)", R"("bins": 200, "type": "arbitrary",)", "volume 8, layer 2, module 1: uneven bins"},
           {R"("index": 5)", R"("index": 2)", "direction or momentum"},
           {R"("volume": 13)", R"("volume": 14)", "no entry is for volume 13, layer 3, module 2"},
           {"binPhi", "binY", "bins in binY do not suit"},
           {R"("min": -20, )", "", "'min' not found"}}) {
    const Path file = write_text(folder / "bad.json", replaced(acts_digitization, from, to));
    EXPECT_THAT([&] { acts_detector(folder, {.digitization = file}); }, refuses(message));
  }
  EXPECT_THAT([&] { io::read_detector(folder / "detectors.csv"); }, refuses("give the digitization file"));
  write_text(folder / "detectors.csv", replaced(acts_detector_csv, ",11,400", ",3,400"));
  EXPECT_THAT([&] { io::read_detector(folder / "detectors.csv"); },
              refuses("detectors.csv:5: volume 250, layer 2, module 3 has bounds_type 3"));
}

TEST(DetrayDetector, HasItsModulesAndCountsEachPortalOnce) {
  const TemporaryFolder folder;
  const std::string slabs = read_text(sample("detray-slabs.json"));
  const auto read = [&](const std::string& geometry, const std::string& material) {
    return io::read_detector(write_text(folder / "geometry.json", geometry),
                             {write_text(folder / "digitization.json", acts_digitization),
                              {},
                              {write_text(folder / "slabs.json", material), sample("detray-maps.json")}})
        .layout;
  };
  const Layout layout = read(detray_geometry, slabs);
  ASSERT_EQ(layout.modules.size(), 2);
  EXPECT_EQ(layout.modules[0].half_u_low, 6);
  EXPECT_NEAR(layout.modules[0].material, 0.02, 1e-6);
  EXPECT_LT(norm(place_of(layout.modules[1], 999, 0) - place_of(acts_detector(folder).layout.modules[2], 999, 0)),
            1e-3);
  ASSERT_EQ(layout.walls.size(), 2);
  expect_wall(layout.walls[0], {false, 19, -100, 100, 0.01F});
  expect_wall(layout.walls[1], {false, 19, 50, 100, 0.05F});

  EXPECT_THAT([&] { read(replaced(detray_geometry, R"("shape": 7)", R"("shape": 9)"), slabs); }, refuses("(straw)"));
  EXPECT_THAT([&] { read(detray_geometry, replaced(slabs, R"("type": 6)", R"("type": 7)")); }, refuses("rod"));
  EXPECT_THAT([&] { read(replaced(detray_geometry, "[0, 0, 0]", "[5, 0, 0]"), slabs); },
              refuses("surface 0 of volume 0 has material"));
  EXPECT_THAT([&] { read(slabs, slabs); }, refuses("not a detray geometry"));
}

TEST(DetrayDetector, PutsACylindersBinsOnItWhereverTheirEdgesCountFrom) {
  const TemporaryFolder folder;
  for (const char* edges : {"[-100, 50, 100]", "[900, 1050, 1100]"}) {
    const Path maps =
        write_text(folder / "maps.json", replaced(read_text(sample("detray-maps.json")), "[-100, 50, 100]", edges));
    const Layout layout =
        io::read_detector(write_text(folder / "geometry.json", replaced(detray_geometry, "[0, 0, 0]", "[0, 0, 1000]")),
                          {write_text(folder / "digitization.json", acts_digitization), {}, {maps}})
            .layout;
    ASSERT_EQ(layout.walls.size(), 1) << edges;
    expect_wall(layout.walls[0], {false, 19, 1050, 1100, 0.05F});
  }
}

}  // namespace
}  // namespace lorentz::test
