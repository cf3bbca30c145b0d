#include "paddle/backends/cuda/runtime/staging.h"

#include <algorithm>
#include <cstring>

#include "paddle/backends/cuda/runtime/calls.h"
#include "paddle/tensor/allocation.h"

namespace refluid::cuda {
namespace {

constexpr size_t kChunkBytes = size_t{4} << 20;

}  // namespace

void Staging::Advance(cudaStream_t stream) {
  if (chunks_[current_].memory != nullptr) {
    Check(cudaEventRecord(chunks_[current_].emptied, stream), "cudaEventRecord");
  }
  current_ = (current_ + 1) % chunks_.size();
  Chunk& chunk = chunks_[current_];
  if (chunk.memory == nullptr) {
    chunk = {static_cast<std::byte*>(AllocatePinned(kChunkBytes)), NewEvent()};
  } else {
    Check(cudaEventSynchronize(chunk.emptied), "cudaEventSynchronize");
  }
  room_ = kChunkBytes;
}

void Staging::Upload(void* to, const void* from, size_t bytes, cudaStream_t stream) {
  for (size_t done = 0; done < bytes;) {
    if (room_ == 0) Advance(stream);
    const size_t count = std::min(bytes - done, room_);
    std::byte* const staged = chunks_[current_].memory + (kChunkBytes - room_);
    std::memcpy(staged, static_cast<const std::byte*>(from) + done, count);
    Check(cudaMemcpyAsync(static_cast<std::byte*>(to) + done, staged, count, cudaMemcpyHostToDevice,
                          stream),
          "cudaMemcpyAsync");
    done += count;
    room_ = (room_ - count) / kAlignment * kAlignment;
  }
}

}  // namespace refluid::cuda
