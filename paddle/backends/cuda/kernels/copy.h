#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "paddle/backends/cpu/view.h"
#include "paddle/backends/cuda/kernels/queue.h"

// Unlike CUDA's own copies, these heed Queue::failed. Tensors are aligned to 16 bytes.

namespace refluid::cuda {

void CopyBytes(const Queue& queue, const std::byte* from, std::byte* to, int64_t bytes);
void ZeroBytes(const Queue& queue, std::byte* to, int64_t bytes);

using Copier = std::function<void(const Queue& queue, std::byte* from, std::byte* to)>;

Copier StridedCopy(DType dtype, const cpu::ViewCopy& copy);

}  // namespace refluid::cuda
