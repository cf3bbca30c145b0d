#pragma once

#include <cstdint>

#include "paddle/graph/kernel.h"

// What the runtime asks of the kernels.

namespace refluid {
class Stream;
}

namespace refluid::cuda {

// Null for a primitive that runs only on the host.
KernelBinder FindKernel(const Node& node);

// As Backend::HasHalfKernel, for the current device.
bool HasHalfKernel(const Node& node);

void AddInto(Stream& stream, DType dtype, void* total, const void* addend, int64_t count);

}  // namespace refluid::cuda
