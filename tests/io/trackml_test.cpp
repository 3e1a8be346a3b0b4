#include "lorentz/io/trackml.hpp"

#include <bit>

#include "support/tracking.hpp"

namespace lorentz::test {
namespace {

TEST(Trackml, ReadsBackWhatItWrites) {
  const TemporaryFolder folder;
  io::write_detector(folder / "detectors.csv", geometry().layout());
  const Layout layout = io::read_detector(folder / "detectors.csv").layout;
  const auto [event, truth] = simulation::Simulator(geometry(), {.pileup = 2}).event(0);
  io::write_event(folder / "event5", geometry().layout(), event, truth);
  EXPECT_EQ(io::find_events(folder / ""), std::vector{folder / "event5"});
  EXPECT_EQ(io::find_events(folder / "event5-cells.csv"), std::vector{folder / "event5"});

  const simulation::Event read = io::read_cells(folder / "event5", layout);
  ASSERT_EQ(read.hit_of_cell, event.hit_of_cell);
  for (std::size_t i = 0; i < event.cells.size(); ++i) {
    const Cell& a = read.cells[i];
    const Cell& b = event.cells[i];
    ASSERT_EQ(std::tuple(a.channel0, a.channel1, a.value), std::tuple(b.channel0, b.channel1, b.value));
    const auto words = [](const Module& module) {
      return std::bit_cast<std::array<int, sizeof(Module) / sizeof(int)>>(module);
    };
    ASSERT_EQ(words(layout.modules[a.module]), words(geometry().layout().modules[b.module]));
  }
  const simulation::Truth read_truth = io::read_truth(folder / "event5", read).value_or(simulation::Truth());
  ASSERT_EQ(read_truth.particles.size(), truth.particles.size());
  EXPECT_EQ(read_truth.particles.back().momentum.z, truth.particles.back().momentum.z);
  for (std::size_t i = 0; i < truth.hits.size(); ++i) ASSERT_EQ(read_truth.hits[i].particle, truth.hits[i].particle);
}

TEST(Trackml, RefusesEventsThatDoNotFitTheDetectorOrAreCutOff) {
  const TemporaryFolder folder;
  const auto reading = [&](const std::string& hits, const std::string& cells) {
    write_text(folder / "e-hits.csv", "hit_id,x,y,z,volume_id,layer_id,module_id\n" + hits);
    write_text(folder / "e-cells.csv", "hit_id,ch0,ch1,value\n" + cells);
    return [&] { io::read_cells(folder / "e", geometry().layout()); };
  };
  const std::string two = "1,0,0,0,8,2,1\n2,0,0,0,8,2,2\n";
  EXPECT_NO_THROW(reading(two, "2,335,1279,1\n1,0,0,0\n")());
  EXPECT_THAT([&] { io::read_hits(folder / "e", geometry().layout()); },
              refuses("e-hits.csv:2: the hit's position is not on its module"));
  EXPECT_THAT(reading(two + "3,0,0,0,8,2,999\n", ""), refuses("e-hits.csv:4: unknown module"));
  EXPECT_THAT(reading(two + "1,0,0,0,8,2,1\n", ""), refuses("e-hits.csv:4: hit_id 1 is there twice"));
  EXPECT_THAT(reading("1,inf,0,0,8,2,1\n", ""), refuses("e-hits.csv:2: x 'inf' is not finite"));
  EXPECT_THAT(reading(two, "1,336,0,1\n"), refuses("e-cells.csv:2: channel ch0 = 336 is outside its module"));
  EXPECT_THAT(reading(two, "1,0,-1,1\n"), refuses("e-cells.csv:2: channel ch1 = -1 is outside its module"));
  EXPECT_THAT(reading(two, "1,0,0,1\n2,0,0,nan\n"), refuses("e-cells.csv:3: value 'nan' is not finite"));
  EXPECT_THAT(reading(two, "1,0,0,1\n"), refuses("e-cells.csv:2: the file seems cut off"));
  EXPECT_THAT(reading(two, "1,0,0,1\n3,0,0,1\n"), refuses("e-cells.csv:3: hit_id 3 is not in"));
  EXPECT_THAT([&] { io::read_cells(folder / "other", geometry().layout()); }, refuses("other-hits.csv: no such file"));
}

TEST(Trackml, WritesNoRowForAFailedFit) {
  const TemporaryFolder folder;
  const simulation::Event event{{{11, 0, {}}, {12, 0, {}}, {13, 0, {}}}, {}, {}};
  std::vector<Track> tracks = {{.status = FitStatus::diverged}, {{{1, 2, 3, 4, 5}}, 6.5F, 7, 0, 9, 1}};
  tracks[1].perigee.covariance(4, 4) = 0.25F;
  io::write_tracks(folder / "event007", event, std::vector{0, -1, 1}, tracks);
  EXPECT_EQ(read_text(folder / "event007-submission.csv"), "event_id,hit_id,track_id\n7,11,1\n7,12,0\n7,13,2\n");
  EXPECT_EQ(read_text(folder / "event007-tracks.csv"),
            "track_id,d0,z0,phi,theta,qop,var_d0,var_z0,var_phi,var_theta,var_qop,chi2,ndf,n_hits\n2,1,2,3,4,5,0,0,0,0,"
            "0.25,6.5,7,8\n");
}

}  // namespace
}  // namespace lorentz::test
