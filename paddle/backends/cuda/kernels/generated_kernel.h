#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "paddle/backends/cuda/kernels/queue.h"

namespace refluid::cuda {

// A kernel that was compiled at run time. It stays loaded, since any CUDA graph may refer to it.
struct GeneratedKernel;

// Compiles for the current device, with NVRTC. The source may include the headers of portable/, and
// names its body with REFLUID_ENTRY.
GeneratedKernel* Compile(const std::string& source);

// The GPU and the simulator each define these two. A body is given as its bytes.
GeneratedKernel* Load(const std::string& whole_source, const std::string& cubin);
void Launch(GeneratedKernel* kernel, const Queue& queue, int64_t blocks,
            std::span<const int64_t> body);

}  // namespace refluid::cuda
