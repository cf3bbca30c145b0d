#pragma once

#include <cstddef>
#include <cstdint>

#include "paddle/backends/cuda/kernels/queue.h"

namespace refluid::cuda {

// The running sums of x[outer, n, inner] along n. The output may be the input.
struct Scan {
  size_t workspace_bytes() const;
  void operator()(const Queue& queue, const void* x, void* sums, std::byte* workspace) const;

  DType dtype;
  int64_t outer;
  int64_t n;
  int64_t inner;
};

}  // namespace refluid::cuda
