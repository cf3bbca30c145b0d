#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "paddle/backends/cuda/kernels/queue.h"

namespace refluid::cuda {

// Where a batch of matrices lies. Each is stored row by row, or column by column if transposed.
struct Matrices {
  Matrices Transposed() const { return {batch_strides, line_stride, !transposed}; }

  Shape batch_strides;
  int64_t line_stride;
  bool transposed = false;
};

// C[m, n] = A[m, k] B[k, n], for each matrix of a batch. C is not transposed.
struct ProductShape {
  DType dtype;
  Shape batch;
  int64_t m;
  int64_t n;
  int64_t k;
  std::array<Matrices, 3> operands;  // A, B and C.
};

// The tensors are aligned to 16 bytes, and the workspace to 256.
struct Product {
  std::function<void(const Queue& queue, const std::byte* a, const std::byte* b, std::byte* c,
                     std::byte* workspace)>
      run;
  size_t workspace_bytes = 0;
};

// With cuBLASLt, unless that cannot do it, or would need many small calls.
Product PlanProduct(const ProductShape& given);

// The two ways. The library takes one batch axis, and tensors of the given alignment.
Product LibraryProduct(const ProductShape& shape, uint32_t alignment);
Product TiledProduct(const ProductShape& shape);  // With two batch axes.

}  // namespace refluid::cuda
