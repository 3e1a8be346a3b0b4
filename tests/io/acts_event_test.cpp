#include "lorentz/io/acts.hpp"
#include "lorentz/io/trackml.hpp"

#include "support/acts_files.hpp"

namespace lorentz::test {
namespace {

using testing::HasSubstr;

class ActsEvent : public testing::Test {
 protected:
  void SetUp() override {
    write("measurements", measurements);
    write("cells", cells);
    write("measurement-simhit-map", "measurement_id,hit_id\n5,1\n6,0\n7,1\n");
  }

  void write(const std::string& stem, const std::string& text) {
    write_text(folder / ("event-" + stem + ".csv"), text);
  }

  void write_truth(const std::string& columns, const std::string& first, const std::string& second) {
    write("hits", columns + ",geometry_id,tx,ty,tz,tpx,tpy,tpz,deltapx\n" + first + ',' + strip_id +
                      ",300,3,9,1,0,0,0\n" + second + ',' + pixel_id + ",30,1,7,2,0,0,0\n");
    write("particles_initial", columns + ",particle_type,vx,vy,vz,px,py,pz,q\n" + first + ",13,0,0,0,1,0,0,-1\n" +
                                   second + ",211,0,0,0,2,0,0,1\n");
  }

  // The keys are a raw byte, a number, and a raw byte with the time's bit.
  const std::string measurements = "measurement_id,geometry_id,local_key,local0,local1,var_local0,var_local1\n5," +
                                   pixel_id + ",\x06,1,2,0.01,0.04\n6," + strip_id + ",4,0,3,0,0.09\n7," + annulus_id +
                                   ",D,0,0.25,0,1e-8\n";
  const std::string cells = "geometry_id,measurement_id,channel0,channel1,timestamp,value\n" + pixel_id +
                            ",5,110,420,0,0.5\n" + annulus_id + ",7,0,750,0,0.5\n" + strip_id + ",6,230,0,0,0.25\n" +
                            pixel_id + ",5,111,420,0,0.5\n";
  TemporaryFolder folder;
  Path prefix = folder / "event";
  io::DetectorFile detector = acts_detector(folder);
};

TEST_F(ActsEvent, HasItsMeasurementsAndCellsAtTheSamePlaces) {
  EXPECT_TRUE(io::is_acts_event(prefix));
  EXPECT_THAT(io::find_events(folder / ""), testing::ElementsAre(prefix));
  const simulation::Event event = io::read_acts_measurements(prefix, detector);
  const Vec3 expected[] = {{30, 1, 7}, {300, 3, 0}, {450 * std::cos(0.25F), 450 * std::sin(0.25F), 1000}};
  const float variances[] = {0.01F, 0.09F, 450 * 450 * 1e-8F};
  for (int i = 0; i < 3; ++i) {
    EXPECT_LT(norm(event.hits.at(i).position - expected[i]), 1e-3);
    EXPECT_FLOAT_EQ(io::measurements_of(event, detector)[i].variance_u, variances[i]);
  }
  const simulation::Event from_cells = io::read_acts_cells(prefix, detector);
  ASSERT_THAT(from_cells.hit_of_cell, testing::ElementsAre(0, 2, 1, 0));
  for (int i = 0; i < 3; ++i) {
    const tracking::Cell cell = from_cells.cells[i];
    EXPECT_LT(norm(place_of(detector.layout.modules[cell.module], cell.channel0, cell.channel1) -
                   expected[from_cells.hit_of_cell[i]]),
              0.08);
  }
  EXPECT_EQ(from_cells.cells[2].value, 1);
}

TEST_F(ActsEvent, HasTheSameTruthInBothDialects) {
  for (const bool in_parts : {false, true}) {
    in_parts ? write_truth("particle_id_pv,particle_id_sv,particle_id_part,particle_id_gen,particle_id_subpart",
                           "1,0,1,0,0", "1,0,2,0,0")
             : write_truth("particle_id", "4503599644147712", "4503599660924928");
    const auto truth = io::read_acts_truth(prefix, io::read_acts_cells(prefix, detector)).value_or(simulation::Truth());
    ASSERT_EQ(truth.particles.size(), 2);
    EXPECT_EQ(truth.hits[0].particle, 4503599660924928);
    EXPECT_EQ(truth.hits[1].particle, 4503599644147712);
    EXPECT_EQ(truth.particles[1].hits, 2);
  }
  std::filesystem::remove(folder / "event-measurements.csv");
  const simulation::Event true_hits = io::read_acts_measurements(prefix, detector);
  EXPECT_FLOAT_EQ(io::measurements_of(true_hits, detector).at(0).u, 3);
  EXPECT_EQ(io::read_acts_truth(prefix, true_hits).value_or(simulation::Truth()).hits.at(1).momentum.x, 2);
}

TEST_F(ActsEvent, GetsTracksInActssColumns) {
  write_truth("particle_id", "4503599644147712", "4503599660924928");
  const simulation::Event event = io::read_acts_measurements(prefix, detector);
  const auto truth = io::read_acts_truth(prefix, event).value_or(simulation::Truth());
  tracking::Track track{{{1, 2, 3, pi / 2, -0.5F}}, 6, 3, 0, 3, 1, tracking::FitStatus::ok, 2};
  track.perigee.covariance(0, 1) = 7;
  const tracking::TrackHit hits[] = {{0, false}, {1, true}, {2, false}};
  io::write_acts_tracks(prefix, event, {{&track, 1}, hits, {}, {}}, &truth);
  EXPECT_THAT(read_text(folder / "event-tracks_lorentz.csv"),
              testing::AllOf(HasSubstr("Measurements_ID\n1,1,vp=1|vs=0|p=2|g=0|sp=0,5,2,2,1,2,0,6,3,2,2,"),
                             HasSubstr(",3,1,good,\"[5,7,]\"\n")));
  EXPECT_THAT(read_text(folder / "event-track_parameters_lorentz.csv"),
              HasSubstr("cov_qoptheta\n1,1,2,3,1.5707964,-0.5,0,0,0,0,0,7,0,0,0,7,0"));
}

TEST_F(ActsEvent, NamesWhatIsWrong) {
  write("cells", cells.substr(0, cells.find(strip_id)));
  EXPECT_THAT([&] { io::read_acts_cells(prefix, detector); }, refuses("measurement_id 6 has no cells"));
  write("cells", replaced(cells, strip_id, "936748928651494144"));
  EXPECT_THAT([&] { io::read_acts_cells(prefix, detector); }, refuses("cells.csv:4: unknown module"));
  write("cells", replaced(cells, "0,750", "750,0"));
  EXPECT_THAT([&] { io::read_acts_cells(prefix, detector); }, refuses("ch0 = 750 is outside"));
  write("measurements", replaced(measurements, ",4,0,3", ",2,0,3"));
  EXPECT_THAT([&] { io::read_acts_measurements(prefix, detector); },
              refuses("measurements.csv:3: local_key 2 does not suit"));
}

TEST(TracccsOwnEvent, IsRead) {
  const Path prefix = data_folder() / "acts/traccc-mock/event000000000";
  if (!exists(prefix.parent_path())) GTEST_SKIP() << "no " << prefix.parent_path();
  const TemporaryFolder folder;
  io::DetectorFile detector = acts_detector(folder);
  detector.readouts[0].geometry_id = 1224979236083738112;
  const simulation::Event event = io::read_acts_measurements(prefix, detector);
  EXPECT_FLOAT_EQ(event.measurements.at(1).u, 2.449312F);
  EXPECT_EQ(io::read_acts_truth(prefix, event).value_or(simulation::Truth()).particles.at(0).type, -321);
}

}  // namespace
}  // namespace lorentz::test
