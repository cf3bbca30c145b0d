#include "paddle/backends/cuda/runtime/calls.h"

#include "paddle/backends/cuda/runtime/cuda_stream.h"

namespace refluid::cuda {

void Check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would report it again.
  Fail<ErrorKind::kDevice>(call, " failed: ", cudaGetErrorString(status), '.');
}

cudaStream_t NativeOf(Stream& stream) { return static_cast<CudaStream&>(stream).native(); }

cudaStream_t StreamOf(const Buffers& buffers) { return NativeOf(*buffers.device->stream); }

cudaEvent_t NewEvent() {
  cudaEvent_t event = nullptr;
  Check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "cudaEventCreateWithFlags");
  return event;
}

void* AllocatePinned(size_t bytes) {
  void* memory = nullptr;
  Check(cudaMallocHost(&memory, bytes), "cudaMallocHost");
  return memory;
}

}  // namespace refluid::cuda
