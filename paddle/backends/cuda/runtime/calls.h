#pragma once

#include <cuda_runtime_api.h>

#include "paddle/graph/device_call.h"
#include "paddle/graph/kernel.h"

// What kernels need in order to call CUDA.

namespace refluid::cuda {

// Unless `status` is success, throws an error that names `call`.
void Check(cudaError_t status, const char* call);

cudaStream_t NativeOf(Stream& stream);
cudaStream_t StreamOf(const Buffers& buffers);

}  // namespace refluid::cuda
