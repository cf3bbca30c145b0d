#pragma once

#include <cstdint>
#include <vector>

#include "paddle/tensor/dtype.h"
#include "paddle/tensor/shape.h"

namespace refluid::cuda::simulator {

// A floating tensor in device memory, as a library's descriptor gives it. The stand-ins compute in
// float64, on row-major copies.
struct StridedTensor {
  // Requires that every element is in one allocation, and the first is aligned.
  void RequireInMemory(int64_t alignment) const;

  // As tensor cores do, `tf32` keeps just 10 bits of a float32's fraction.
  std::vector<double> Read(bool tf32 = false) const;
  void Write(const std::vector<double>& elements) const;

  DType dtype;
  Shape sizes;
  Shape strides;
  void* data = nullptr;
};

// y += factor * x
void AddMultiple(double factor, const double* x, double* y, int64_t count);

}  // namespace refluid::cuda::simulator
