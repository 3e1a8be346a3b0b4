#include "support/program.hpp"

namespace lorentz::test {
namespace {

class PublicData : public testing::Test {
 protected:
  void SetUp() override {
    if (!exists(data / "../tools/score_tracks.py")) GTEST_SKIP() << "no " << data;
  }

  [[nodiscard]] std::string file(const std::string& name) const { return " '" + (data / name).string() + "' "; }
  [[nodiscard]] std::string trackml() const {
    return " --detector" + file("trackml/detectors.csv.gz") + "--field trackml ";
  }

  /// Reconstructs an event, and has the independent scorer compare that with the truth of `truth`.
  nlohmann::json score(const std::string& event, const std::string& options, const std::string& truth = whole_event) {
    const auto run = run_lorentz(folder, "track" + file(event) + options + " --out . --json").json();
    EXPECT_LT(run["failed_fits"], 0.005 * run["tracks"].get<double>());
    const std::string name = Path(event).filename();
    return run_in(folder, "python3" + file("../tools/score_tracks.py") + file(truth) + name + "-submission.csv " +
                              name + "-tracks.csv")
        .json();
  }

  static void expect_targets(const nlohmann::json& score) {
    EXPECT_GE(score["efficiency_pt_1.0"], 0.985);
    EXPECT_GE(score["efficiency_pt_0.5"], 0.97);
    EXPECT_LE(score["fake_rate"], 0.005);
    EXPECT_LE(score["duplicate_rate"], 0.005);
    EXPECT_GE(score["hits_kept"], 0.9);
    EXPECT_LT(score["qop_resolution"], 0.021);
    for (const std::string name : {"d0", "z0", "phi", "theta", "qop"}) {
      EXPECT_THAT(score["pull_width_" + name].get<double>(), testing::AllOf(testing::Ge(0.8), testing::Le(1.25)))
          << name;
    }
  }

  static constexpr const char* whole_event = "trackml/full/event000021000";
  Path data = std::filesystem::absolute(data_folder());
  TemporaryFolder folder;
};

TEST_F(PublicData, TrackmlEventMeetsTheQualityTargets) { expect_targets(score(whole_event, trackml())); }

TEST_F(PublicData, TrackmlEventMeetsThemWithTheOtherSeederAndFinder) {
  expect_targets(score(whole_event, trackml() + "--seeder gbts"));
  expect_targets(score(whole_event, trackml() + "--finder progressive"));
}

TEST_F(PublicData, FullPresetMatchesMikadoFromHits) {
  const std::string options = trackml() + "--preset full --from hits";
  const auto whole = score(whole_event, options);
  EXPECT_GE(whole["efficiency_pt_1.0"], 0.99);
  EXPECT_GE(whole["efficiency_pt_0.2"], 0.983);
  EXPECT_LE(whole["fake_rate"], 0.002);
  const std::string reduced = "trackml/reduced/event000000001";
  EXPECT_GE(score(reduced, options, reduced)["trackml_score"], 0.9446);
}

TEST_F(PublicData, TracccsFilesOfThatEventMeetThem) {
  expect_targets(score("traccc/event000000000", "--detector" + file("traccc/geometry.json.gz") + "--digitization" +
                                                    file("traccc/digitization.json") + "--conditions" +
                                                    file("traccc/conditions.json") + "--material" +
                                                    file("traccc/material_modules.json.gz") + "--field" +
                                                    file("traccc/solenoid.cvf")));
}

TEST_F(PublicData, OpenDataDetectorNeedsNoTuning) {
  ASSERT_EQ(
      run_lorentz(folder, "simulate --field 2 --out in --detector" + file("acts/odd-surfaces-2021.csv.gz")).status, 0);
  const auto json = run_lorentz(folder, "track in --detector in/detectors.csv --field 2 --out out --json").json();
  EXPECT_GE(json["efficiency_pt_1.0"], 0.98);
  EXPECT_LE(json["fake_rate"], 0.005);
}

}  // namespace
}  // namespace lorentz::test
