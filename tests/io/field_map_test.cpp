#include <cstring>

#include "lorentz/io/detector.hpp"

#include "support/common.hpp"

namespace lorentz::test {
namespace {

/// Trilinear interpolation gives a linear field exactly.
Vec3d linear_field(Vec3d at) { return {0.001 * at.y, 0.002 * at.z, 2 + 0.003 * at.x}; }

Vec3d node(int k) { return {-10.0 + 20 * (k / 12 % 2), -30.0 + 30 * (k / 4 % 3), -60.0 + 40 * (k % 4)}; }

std::string rows(const std::string& separator, const std::string& ending, double unit = 1) {
  std::ostringstream text;
  for (int k = 0; k < 24; ++k) {
    const Vec3d at = node(k * 7 % 24);
    for (const double value : {at.x / unit, at.y / unit, at.z / unit, linear_field(at).x, linear_field(at).y})
      text << value << separator;
    text << linear_field(at).z << ending;
  }
  return text.str();
}

std::string covfie() {
  std::string bytes;
  const auto put = [&](auto... values) { (bytes.append(reinterpret_cast<const char*>(&values), sizeof values), ...); };
  const std::uint32_t open = 0xC04F1EAB;
  put(open, 0xAB000000, open, 0xAB020000, 1 / 20.0F, 0.0F, 0.0F, 0.5F, 0.0F, 1 / 30.0F, 0.0F, 1.0F, 0.0F, 0.0F,
      1 / 40.0F, 1.5F);
  put(open, 0xAB020010, 2UL, 3UL, 4UL, open, 0xAB010000, 4, 24UL);
  for (int k = 0; k < 24; ++k) put((0.000299792458 * linear_field(node(k))).as<float>());
  for (const std::uint32_t tag : {0xCB010000, 0xCB020010, 0xCB020000, 0xCB000000}) put(0xC04F1E70, tag);
  return bytes;
}

TEST(FieldMapFile, GivesTheSameFieldInEveryFormat) {
  const TemporaryFolder folder;
  for (const auto& [text, unit] : std::vector<std::pair<std::string, double>>{
           {rows(" ", "\n"), 1},
           {"% made by hand\nThe field\n\n" + rows("\t", "\r\n", 10), 10},
           {"x,y,z,Bx,By,Bz\n" + rows(",", "\n"), 1},
           {"\"\";X;Y;Z;BX;BY;BZ\n0;" + rows(";", "\n0;").erase(rows(";", "\n0;").size() - 2), 1},
           {covfie(), 1}}) {
    const auto field = tracking::Field::map(io::read_field_map(write_text(folder / "map", text), {unit}));
    for (const Vec3d at : {Vec3d{3, -7, 11}, {-9, 29, -55}})
      EXPECT_LT(norm(field.at(at) - linear_field(at)), 1e-5) << text;
  }
  write_text(folder / "map", "z,r,Br,Bz\n0,0,0,2\n0,100,0,2.2\n50,0,0,1\n50,100,0.4,1.2\n");
  const Vec3d mirrored = tracking::Field::map(io::read_field_map(folder / "map")).at({0, 50, -25});
  EXPECT_LT(norm(mirrored - Vec3d{0, -0.1, 1.6}), 1e-6);
}

TEST(FieldMapFile, GivesBackTheRadialSignsThatActsDrops) {
  const TemporaryFolder folder;
  const auto read = [&](const auto& radial, double polarity) {
    std::ostringstream text;
    text << "r,z,Br,Bz\n";
    for (int r = 0; r <= 1000; r += 100) {
      for (int z = -2000; z <= 2000; z += 200)
        text << r << ',' << z << ',' << radial(r, z) << ',' << polarity * (2 - 2e-7 * z * z) << '\n';
    }
    return tracking::Field::map(io::read_field_map(write_text(folder / "map", text.str())));
  };
  for (const double polarity : {1, -1}) {
    for (const double z : {-1400, 600}) {
      const Vec3d at{500, 0, z};
      EXPECT_NEAR(read([](int r, int along) { return 2e-7 * r * std::abs(along); }, polarity).at(at).x,
                  polarity * 1e-4 * z, 1e-6);
      EXPECT_NEAR(read([](int, int) { return 0.1; }, polarity).at(at).x, 0.1, 1e-6);
    }
  }
}

TEST(FieldMapFile, NamesWhatIsWrong) {
  const TemporaryFolder folder;
  const std::string good = rows(" ", "\n");
  std::string clamped = covfie();
  clamped[68] = 2;
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {good.substr(good.find('\n')), "23 rows do not fill"},
           {good + "1 2 3\n", "map:25: the row has 3 fields where it needs"},
           {"0 0 0 2\n1 0 0 2\n5 0 0 2\n0 1 0 2\n1 1 0 2\n5 1 0 2\n", "evenly spaced"},
           {"0 0 0 2\n0 0 0 2\n1 1 0 2\n1 0 0 2\n", "twice"},
           {"", "no rows"},
           {covfie().substr(0, 200), "cut off"},
           {clamped, "the block 0xab020002"}}) {
    EXPECT_THAT([&] { io::read_field_map(write_text(folder / "map", text)); }, refuses(message));
  }
}

TEST(FieldMapFile, ReadsCovfiesOwnFile) {
  const Path file = data_folder() / "acts/bfield.cvf";
  if (!exists(file)) GTEST_SKIP() << "no " << file;
  const tracking::FieldMap map = io::read_field_map(file);
  EXPECT_THAT(map.counts, testing::ElementsAre(12, 11, 11));
  EXPECT_NEAR(map.low.y, -500, 0.01);
}

}  // namespace
}  // namespace lorentz::test
