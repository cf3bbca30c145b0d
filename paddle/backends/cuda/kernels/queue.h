#pragma once

#include <cstdint>

#include "paddle/backends/cuda/runtime/calls.h"

namespace refluid::cuda {

// Where a node's launches go.
struct Queue {
  cudaStream_t stream;
  const int* failed = nullptr;  // If this is set when one of our kernels starts, it does nothing.
};

inline Queue QueueOf(const Buffers& buffers) { return {StreamOf(buffers), buffers.device->failed}; }

int CurrentDevice();
int ComputeCapability();  // Of the current device: 90 for 9.0.

// The size of a grid. Throws if there are more blocks than one launch can have.
unsigned GridOf(int64_t blocks);

}  // namespace refluid::cuda
