#pragma once

#include <cstddef>
#include <cstdint>

#include "paddle/backends/cpu/workspace.h"
#include "paddle/backends/cuda/kernels/queue.h"

namespace refluid::cuda {

using cpu::WorkspaceLayout;

// Keys, each with the position that it came from.
struct Pairs {
  uint64_t* keys;
  int64_t* positions;
};

// cub::DeviceRadixSort::SortPairs, which is stable, on the lowest `bits` of the keys. With no
// scratch memory it only sets the bytes that it needs.
cudaError_t SortPairs(void* scratch, size_t& scratch_bytes, Pairs from, Pairs to, int64_t count,
                      int bits, cudaStream_t stream);

// A sort whose pairs are in a kernel's workspace.
class RadixSort {
 public:
  RadixSort(WorkspaceLayout& layout, int64_t count, int bits);

  Pairs Unsorted(const Buffers& buffers) const;  // To be filled first.
  Pairs Sort(const Buffers& buffers) const;

 private:
  int64_t count_;
  int bits_;
  size_t scratch_bytes_ = 0;
  WorkspaceLayout::Array<uint64_t> keys_;  // The unsorted, and then the sorted.
  WorkspaceLayout::Array<int64_t> positions_;
  WorkspaceLayout::Array<std::byte> scratch_;
};

}  // namespace refluid::cuda
