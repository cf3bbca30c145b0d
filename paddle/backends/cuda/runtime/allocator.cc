#include "paddle/backends/cuda/runtime/allocator.h"

#include <algorithm>
#include <bit>

#include "paddle/backends/cuda/runtime/calls.h"
#include "paddle/tensor/allocation.h"

namespace refluid::cuda {
namespace {

// Eight sizes to each doubling, so that near sizes share blocks and at most an eighth is wasted.
size_t BlockSize(size_t bytes) {
  const size_t step = std::max(kDeviceAlignment, std::bit_floor(bytes) / 8);
  return std::max<size_t>((bytes + step - 1) / step, 1) * step;
}

}  // namespace

std::shared_ptr<std::byte> Allocator::Allocate(size_t bytes, const void* owner) {
  const Bin bin = {owner, BlockSize(bytes)};
  void* block = nullptr;
  {
    const std::lock_guard lock(mutex_);
    if (std::vector<void*>& blocks = unused_[bin]; !blocks.empty()) {
      block = blocks.back();
      blocks.pop_back();
    } else if (const cudaError_t status = cudaMalloc(&block, bin.second);
               status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    } else {
      Check(status, "cudaMalloc");
    }
    bytes_in_use_ += bin.second;
  }
  return {static_cast<std::byte*>(block), [this, bin](std::byte* freed) {
            const std::lock_guard lock(mutex_);
            unused_[bin].push_back(freed);
            bytes_in_use_ -= bin.second;
          }};
}

void Allocator::FreeUnused() {
  const std::lock_guard lock(mutex_);
  // With the lock held, since a block that is freed later may have later work queued on it.
  Check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
  for (const auto& [bin, blocks] : std::exchange(unused_, {})) {
    for (void* block : blocks) Check(cudaFree(block), "cudaFree");
  }
}

size_t Allocator::bytes_in_use() const {
  const std::lock_guard lock(mutex_);
  return bytes_in_use_;
}

}  // namespace refluid::cuda
