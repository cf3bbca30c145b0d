#pragma once

#include "paddle/backends/cuda/kernels/portable/block.h"

namespace refluid::cuda {

// Divides a block's threads into teams, whose members, the lanes, reduce something together.
struct Teams {
  int lane_bits;
  bool interleaved;  // Whether neighbouring threads are in neighbouring teams, not in the same.

  constexpr int lanes() const { return 1 << lane_bits; }
  constexpr int count() const { return kThreads >> lane_bits; }

  constexpr int TeamOf(int thread) const {
    return interleaved ? thread & (count() - 1) : thread >> lane_bits;
  }
  constexpr int LaneOf(int thread) const {
    return interleaved ? thread >> (kThreadBits - lane_bits) : thread & (lanes() - 1);
  }

  // Gives every lane the combination of its team's values. The order is fixed, so results repeat.
  template <typename T, typename Combiner>
  REFLUID_DEVICE void Combine(const Block& block, PerThread<T>& values,
                              const Combiner& combine) const {
    REFLUID_SHARED Shared<T, kThreads> slots;
    const int next_lane = interleaved ? count() : 1;
    block.EachThread([&](int thread) { slots[thread] = values[thread]; });
    for (int half = lanes() / 2; half > 0; half /= 2) {
      block.EachThread([&](int thread) {
        if (LaneOf(thread) >= half) return;
        slots[thread] = combine(slots[thread], slots[thread + half * next_lane]);
      });
    }
    block.EachThread(
        [&](int thread) { values[thread] = slots[thread - LaneOf(thread) * next_lane]; });
  }
};

// Enough lanes for each to take about four of `terms`, up to a whole block.
constexpr int LaneBitsFor(int64_t terms) {
  int bits = 0;
  while (bits < kThreadBits && (4 << bits) < terms) ++bits;
  return bits;
}

}  // namespace refluid::cuda
