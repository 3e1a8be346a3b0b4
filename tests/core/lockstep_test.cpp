#include "core/lockstep.hpp"

#include "support/common.hpp"

namespace lorentz::test {
namespace {

using namespace lorentz::detail;

/// The Collatz steps from each number to 1; 0 for the multiples of 7, which are declined.
std::vector<int> collatz_steps(int count) {
  const ExecutionSpace space;
  const auto steps = to_device(space, std::vector<int>(count));
  for_each_batch(
      space, "lorentz::test::collatz", {count}, Workspace(space), KOKKOS_LAMBDA(int first, int size) {
        Int value = 1;
        Int taken = 0;
        run_in_lockstep(
            size,
            [&](int task, int lane) {
              set_lane(value, lane, first + task + 2);
              set_lane(taken, lane, 0);
              return (first + task + 2) % 7 != 0;
            },
            [&](Mask busy) {
              value = choose(busy, choose((value & 1) == 0, value >> 1, 3 * value + 1), value);
              taken += 1;
              return busy && value != 1;
            },
            [&](int task, int lane) { steps(first + task) = lane_of(taken, lane); });
      });
  return to_host(space, List<int>(steps));
}

TEST(Lockstep, RunsEveryTaskToItsOwnEnd) {
  for (const int count : {0, 1, 5, 1000}) {
    std::vector<int> expected(count);
    for (int i = 0; i < count; ++i) {
      for (int value = i + 2; value != 1 && (i + 2) % 7 != 0; value = value % 2 == 0 ? value / 2 : 3 * value + 1)
        ++expected[i];
    }
    EXPECT_EQ(collatz_steps(count), expected);
  }
}

}  // namespace
}  // namespace lorentz::test
