#pragma once

#include <cuda_runtime_api.h>

#include "paddle/graph/device_call.h"
#include "paddle/graph/kernel.h"

// What the whole back end needs in order to call CUDA.

namespace refluid::cuda {

// Unless `status` is success, throws an error that names `call`.
void Check(cudaError_t status, const char* call);

cudaStream_t NativeOf(Stream& stream);
cudaStream_t StreamOf(const Buffers& buffers);

// For the current device. Like streams, these last as long as the process.
cudaEvent_t NewEvent();
void* AllocatePinned(size_t bytes);

}  // namespace refluid::cuda
