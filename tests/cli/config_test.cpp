#include "support/program.hpp"

namespace lorentz::test {
namespace {

using testing::HasSubstr;

TEST(Config, PrintedAndReadBackGivesTheSameOptionsAndTracks) {
  const TemporaryFolder folder;
  write_text(folder / "simulate.json", R"({"events": 1, "pileup": 10, "beam": [1, -1, 20], "out": "in"})");
  ASSERT_EQ(run_lorentz(folder, "simulate --config simulate.json").status, 0);
  const std::string options =
      " in --detector builtin --field trackml --beam 1 -1 20 --min-pt 0.25 --seeder gbts --mass 0.106 --covariance "
      "--out ";
  const Outcome printed = run_lorentz(folder, "track" + options + "second --print-config");
  EXPECT_EQ(printed.json()["passes"][0]["seeder"], "gbts");
  EXPECT_EQ(printed.json()["fit"]["mass"], 0.106);
  EXPECT_FALSE(exists(folder / "second"));
  write_text(folder / "all.json", printed.out);
  EXPECT_EQ(run_lorentz(folder, "track --config all.json --print-config").out, printed.out);

  EXPECT_GT(run_lorentz(folder, "track" + options + "first --json").json()["efficiency_pt_0.5"], 0.97);
  ASSERT_EQ(run_lorentz(folder, "track --config all.json").status, 0);
  EXPECT_TRUE(read_text(folder / "first/event000000000-tracks.csv") ==
              read_text(folder / "second/event000000000-tracks.csv"));
}

TEST(Config, YieldsToTheCommandLineAndKeepsOtherDefaults) {
  const TemporaryFolder folder;
  write_text(folder / "c.json",
             "\xEF\xBB\xBF{\r\n\"From\": \"hits\", \"min-pt\": 1, \"finding\": {\"finder\": \"progressive\", "
             "\"max_holes\": 1}}");
  const auto json = run_lorentz(folder, "track --config c.json --min-pt 0.5 --print-config").json();
  EXPECT_EQ(json["from"], "hits");
  EXPECT_EQ(json["min_pt"], 0.5);
  EXPECT_EQ(json["finding"]["finder"], "progressive");
  EXPECT_EQ(json["finding"]["max_holes"], 1);
  EXPECT_EQ(json["finding"]["max_chi2"], 25);
  write_text(folder / "e.json", R"({"replicate": [2, 1, 3], "precision": "single"})");
  EXPECT_EQ(run_lorentz(folder, "ewald --config e.json --print-config").json()["replicate"], nlohmann::json({2, 1, 3}));
}

TEST(Config, NamesWhatIsWrong) {
  const TemporaryFolder folder;
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {R"({"detecter": "x"})", "did you mean 'detector'"},
           {R"({"finding": {"max_hole": 1}})", "did you mean 'finding.max_holes'"},
           {R"({"passes": [{}, {"minpt": 1}]})", "did you mean 'passes[1].min_pt'"},
           {R"({"passes": []})", "'passes' must be a list"},
           {R"({"fit": {"max_outliers": 1.5}})", "'fit.max_outliers' must be a whole number"},
           {R"({"covariance": "yes"})", "true or false"},
           {R"({"seeder": "hough"})", "--seeder"},
           {"{\n\"from\": }", "c.json: parse error at line 2"},
           {"[1]", "one JSON object"}}) {
    write_text(folder / "c.json", text);
    const Outcome outcome = run_lorentz(folder, "track --config c.json --print-config");
    EXPECT_EQ(outcome.status, 2) << text;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace lorentz::test
