// Alone in its file, because CUB is slow to compile.

#include <cub/device/device_radix_sort.cuh>

#include "paddle/backends/cuda/kernels/radix_sort.h"

namespace refluid::cuda {

cudaError_t SortPairs(void* scratch, size_t& scratch_bytes, Pairs from, Pairs to, int64_t count,
                      int bits, cudaStream_t stream) {
  return cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, from.keys, to.keys, from.positions,
                                         to.positions, count, 0, bits, stream);
}

}  // namespace refluid::cuda
