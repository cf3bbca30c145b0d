#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <functional>
#include <string>

// The simulator stands in for NVIDIA's libraries at their C interfaces, so that the whole back end
// runs in tests without a GPU. This is what the stand-ins share.

namespace refluid::cuda::simulator {

// Prints `what` and aborts: the back end has used CUDA in a way that a GPU might not forgive.
[[noreturn]] void Misuse(const std::string& what);

// Queues `work`, or records it if the stream is capturing. It runs as late as CUDA allows, and only
// then is the memory of the stream's device open. That device must be the current one.
void Enqueue(cudaStream_t stream, std::function<void()> work);

// Whether this thread is capturing a graph, during which it must not allocate, load or wait.
bool IsCapturing();

// Requires that the bytes lie within one allocation of the current device.
void RequireDeviceMemory(const void* pointer, size_t bytes);

}  // namespace refluid::cuda::simulator
