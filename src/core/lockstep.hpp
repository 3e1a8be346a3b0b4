#pragma once

// Tasks of uneven length that run side by side in the lanes: their arithmetic together, their decisions one by one.

#include "core/parallel.hpp"
#include "core/wide.hpp"

namespace lorentz::detail {

/// Calls body(lane) for each lane of a mask.
template <class Body>
LORENTZ_INLINE void for_lanes(Mask mask, const Body& body) {
  for (unsigned bits = lane_bits(mask); bits != 0; bits &= bits - 1) body(first_lane(bits));
}

/// Those lanes of a mask for which test(lane) is true.
template <class Test>
LORENTZ_INLINE Mask lanes_where(Mask mask, const Test& test) {
  unsigned passed = 0;
  for_lanes(mask, [&](int lane) { passed |= static_cast<unsigned>(test(lane)) << lane; });
  return mask_of(passed);
}

/// The tasks that one thread takes at a time: enough to keep its lanes full.
inline constexpr int batch_size = lane_count == 1 ? 1 : 16 * lane_count;

/// Calls body(first, count) for batches of a list's items.
template <class Policy, class Body>
void for_each_batch(const ExecutionSpace& space, const char* label, const Extent& extent, const Body& body) {
  Policy policy(space, 0, (launch_size(space, extent) + batch_size - 1) / batch_size);
  policy.set_chunk_size(1);
  Kokkos::parallel_for(
      label, by_value(policy), KOKKOS_LAMBDA(int batch) {
        const int count = min(extent.size() - batch * batch_size, batch_size);
        if (count > 0) body(batch * batch_size, batch_size == 1 ? 1 : count);
      });
}

/// Runs a batch of tasks. A free lane takes the next, unless start(task, lane) declines it. step(lanes) returns those
/// that go on, and finish(task, lane) is called for the others.
template <class Start, class Step, class Finish>
LORENTZ_INLINE void run_in_lockstep(int count, const Start& start, const Step& step, const Finish& finish) {
  int task_of[lane_count];
  Mask busy = false;
  int next = 0;
  do {
    const Mask started = lanes_where(!busy, [&](int lane) {
      bool taken = false;
      while (!taken && next < count) taken = start(task_of[lane] = next++, lane);
      return taken;
    });
    const Mask before = busy || started;
    busy = before;
    while (any(busy) && !any(before && !busy)) busy = step(before);
    for_lanes(before && !busy, [&](int lane) { finish(task_of[lane], lane); });
  } while (next < count || any(busy));
}

}  // namespace lorentz::detail
