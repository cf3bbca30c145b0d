// Stands in for CUB.

#include <algorithm>
#include <numeric>
#include <span>

#include "paddle/backends/cuda/kernels/radix_sort.h"
#include "paddle/backends/cuda/simulator/simulator.h"

namespace refluid::cuda {

cudaError_t SortPairs(void* scratch, size_t& scratch_bytes, Pairs from, Pairs to, int64_t count,
                      int bits, cudaStream_t stream) {
  const size_t bytes = count * sizeof(int64_t);
  if (bits < 1 || bits > 64) return cudaErrorInvalidValue;
  if (scratch == nullptr) {
    scratch_bytes = bytes + 1;
    return cudaSuccess;
  }
  if (scratch_bytes < bytes + 1) return cudaErrorInvalidValue;
  if (count == 0) return cudaSuccess;
  if (std::abs(to.keys - from.keys) < count || std::abs(to.positions - from.positions) < count) {
    simulator::Misuse("a radix sort's input and output overlap");
  }
  for (const void* array : std::initializer_list<const void*>{scratch, from.keys, from.positions,
                                                              to.keys, to.positions}) {
    simulator::RequireDeviceMemory(array, bytes);
  }
  simulator::Enqueue(stream, [=] {
    const std::span order(static_cast<int64_t*>(scratch), count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int64_t i) { return from.keys[i] << (64 - bits); });
    for (int64_t i = 0; i < count; ++i) {
      to.keys[i] = from.keys[order[i]];
      to.positions[i] = from.positions[order[i]];
    }
  });
  return cudaSuccess;
}

}  // namespace refluid::cuda
