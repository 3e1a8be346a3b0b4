#include "core/lockstep.hpp"
#include "support/tracking.hpp"

namespace lorentz::test {
namespace {

const Field solenoid = Field::solenoid(2, 2500, 7000);

FieldMap sample(bool cylindrical, Vec3 low, Vec3 high) {
  constexpr float spacing = 100;
  const auto count = [](float length) { return static_cast<int>(length / spacing) + 1; };
  FieldMap map{cylindrical, low, high, {count(high.x - low.x), count(high.y - low.y), count(high.z - low.z)}};
  for (int k = 0; k < map.counts[0] * map.counts[1] * map.counts[2]; ++k) {
    const int row = k / map.counts[0];
    const Vec3 at =
        low + spacing * Vector3<int>{k % map.counts[0], row % map.counts[1], row / map.counts[1]}.as<float>();
    map.values.push_back(solenoid.at((cylindrical ? Vec3{at.x, 0, at.y} : at).as<double>()).as<float>());
  }
  return map;
}

/// The field at each point, as kernels read it in their lanes.
std::vector<Vec3> on_device(const Detector& detector, const std::vector<Vec3>& points) {
  using namespace lorentz::detail;
  const ExecutionSpace space;
  const auto values = to_device(space, points);
  const FieldView field = detector.view().field;
  for_each(
      space, "lorentz::test::field", {values.extent_int(0) / lane_count}, KOKKOS_LAMBDA(int i) {
        Vector3<Real> position;
        for_lanes(true, [&](int lane) { insert(position, lane, values(i * lane_count + lane)); });
        const Vector3<Real> value = field.at(position);
        for_lanes(true, [&](int lane) { values(i * lane_count + lane) = extract(value, lane); });
      });
  return to_host(space, List<Vec3>(values));
}

TEST(FieldMap, FollowsTheFieldItSamplesInMemoryAndAsATexture) {
  Random random(18, 0);
  std::vector<Vec3> points(1024);
  for (Vec3& point : points)
    point = Vec3d{random.uniform(-700, 700), random.uniform(-700, 700), random.uniform(-2950, 2950)}.as<float>();
  for (const FieldMap& map :
       {sample(false, {-1100, -1200, -3000}, {1100, 1100, 3100}), sample(false, {}, {1100, 1100, 3000}),
        sample(true, {0, -3000, 0}, {1100, 3000, 0}), sample(true, {}, {1100, 3000, 0})}) {
    const Field field = Field::map(map);
    for (const FieldStorage storage : {FieldStorage::memory, FieldStorage::texture}) {
      const std::vector<Vec3> found =
          on_device(Detector(ExecutionSpace(), Geometry(geometry().layout(), field), storage), points);
      for (std::size_t i = 0; i < points.size(); ++i) {
        ASSERT_LT(norm(found[i].as<double>() - solenoid.at(points[i].as<double>())), 1e-3);
        ASSERT_LT(norm(found[i].as<double>() - field.at(points[i].as<double>())),
                  storage == FieldStorage::memory ? 1e-5 : 3e-4);
      }
    }
  }
}

TEST(FieldMap, IsRefusedIfItCannotBeRight) {
  FieldMap map = sample(true, {}, {1100, 3000, 0});
  map.high = 1e-3F * map.high;
  EXPECT_THAT([&] { Geometry(geometry().layout(), Field::map(map)); }, refuses("another unit"));
  map.values[5].z = 20000;
  EXPECT_THAT([&] { Field::map(map); }, refuses("100 T"));
  map.values.pop_back();
  EXPECT_THAT([&] { Field::map(map); }, refuses("one value for each node"));
}

}  // namespace
}  // namespace lorentz::test
