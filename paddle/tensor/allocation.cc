#include "paddle/tensor/allocation.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "paddle/base/text.h"

namespace refluid {
namespace {

class OutOfMemory : public std::bad_alloc {
 public:
  explicit OutOfMemory(size_t bytes)
      : message_(Text("Cannot allocate ", bytes, " bytes for tensors.")) {}
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

}  // namespace

std::shared_ptr<std::byte> Allocate(size_t bytes) {
  // Kernels stride through large buffers, which huge pages spare many TLB misses.
  constexpr size_t kHugePage = size_t{2} << 20;
  const bool huge = bytes >= 2 * kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? kHugePage : kAlignment, std::max<size_t>(bytes, 1)) != 0) {
    throw OutOfMemory(bytes);
  }
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), std::free};
}

std::byte* Arena::Reserve(size_t bytes) {
  if (bytes > bytes_ || memory_ == nullptr) {
    memory_.reset();  // First, so that both are never held at once.
    memory_ = Allocate(bytes);
    bytes_ = bytes;
  }
  return memory_.get();
}

}  // namespace refluid
