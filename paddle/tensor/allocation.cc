#include "paddle/tensor/allocation.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

namespace refluid {

std::shared_ptr<std::byte> Allocate(size_t bytes) {
  // Kernels stride through large buffers, which huge pages spare many TLB misses.
  constexpr size_t kHugePage = size_t{2} << 20;
  const bool huge = bytes >= 2 * kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? kHugePage : kAlignment, std::max<size_t>(bytes, 1)) != 0) {
    throw std::bad_alloc();
  }
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), std::free};
}

}  // namespace refluid
