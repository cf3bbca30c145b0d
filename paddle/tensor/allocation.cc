#include "paddle/tensor/allocation.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>

#include "paddle/base/text.h"
#include "paddle/tensor/stream.h"

namespace refluid {

std::shared_ptr<std::byte> Allocate(size_t bytes, Stream* stream) {
  if (stream != nullptr) return stream->Allocate(bytes);
  // Kernels stride through large buffers, which huge pages spare many TLB misses.
  constexpr size_t kHugePage = size_t{2} << 20;
  const bool huge = bytes >= 2 * kHugePage;
  void* memory = nullptr;
  if (posix_memalign(&memory, huge ? kHugePage : kAlignment, std::max<size_t>(bytes, 1)) != 0) {
    throw OutOfMemory(Text("Cannot allocate ", bytes, " bytes for tensors."));
  }
  if (huge) madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), std::free};
}

size_t GrownSize(size_t held, size_t needed) { return std::max(needed, held + held / 4); }

void Arena::Grow(size_t bytes, Stream* stream) {
  const size_t grown = GrownSize(std::exchange(bytes_, 0), bytes);
  memory_.reset();  // First, so that both are never held at once.
  memory_ = Allocate(grown, stream);
  bytes_ = grown;
}

}  // namespace refluid
