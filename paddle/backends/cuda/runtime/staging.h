#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <cstddef>

namespace refluid::cuda {

// A ring of pinned memory, through which one stream's uploads go without waiting for the device.
// The host waits only when it is a whole ring ahead.
class Staging {
 public:
  // The stream's device must be the current one.
  void Upload(void* to, const void* from, size_t bytes, cudaStream_t stream);

 private:
  struct Chunk {
    std::byte* memory = nullptr;  // Allocated on first use.
    cudaEvent_t emptied = nullptr;
  };

  void Advance(cudaStream_t stream);

  std::array<Chunk, 8> chunks_;
  size_t current_ = 0;
  size_t room_ = 0;  // In the current chunk.
};

}  // namespace refluid::cuda
