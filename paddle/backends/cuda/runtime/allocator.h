#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace refluid::cuda {

// Keeps one device's freed blocks for reuse, since cudaMalloc is slow and cudaFree waits for the
// device. A block goes back only to the owner that first had it, a stream, so its next use is
// queued after its last. Letting go of a block never calls CUDA, and so is safe in any thread,
// after a fork and at exit.
class Allocator {
 public:
  // These two need the device to be the current one. Null if it has no room.
  std::shared_ptr<std::byte> Allocate(size_t bytes, const void* owner);

  // Waits for the device.
  void FreeUnused();

  size_t bytes_in_use() const;

 private:
  using Bin = std::pair<const void*, size_t>;  // The owner and the size.

  mutable std::mutex mutex_;
  std::map<Bin, std::vector<void*>> unused_;
  size_t bytes_in_use_ = 0;
};

}  // namespace refluid::cuda
