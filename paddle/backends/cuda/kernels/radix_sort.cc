#include "paddle/backends/cuda/kernels/radix_sort.h"

namespace refluid::cuda {

RadixSort::RadixSort(WorkspaceLayout& layout, int64_t count, int bits)
    : count_(count), bits_(bits) {
  Check(SortPairs(nullptr, scratch_bytes_, {}, {}, count, bits, nullptr), "SortPairs");
  keys_ = layout.Add<uint64_t>(2 * count);
  positions_ = layout.Add<int64_t>(2 * count);
  scratch_ = layout.Add<std::byte>(static_cast<int64_t>(scratch_bytes_));
}

Pairs RadixSort::Unsorted(const Buffers& buffers) const {
  return {keys_.In(buffers), positions_.In(buffers)};
}

Pairs RadixSort::Sort(const Buffers& buffers) const {
  const Pairs from = Unsorted(buffers);
  const Pairs to = {from.keys + count_, from.positions + count_};
  size_t bytes = scratch_bytes_;
  Check(SortPairs(scratch_.In(buffers), bytes, from, to, count_, bits_, StreamOf(buffers)),
        "SortPairs");
  return to;
}

}  // namespace refluid::cuda
