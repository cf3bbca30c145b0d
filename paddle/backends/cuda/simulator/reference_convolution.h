#pragma once

#include <array>

#include "paddle/backends/cuda/simulator/strided_tensor.h"

namespace refluid::cuda::simulator {

// A cross-correlation as cuDNN defines it. The axes of x and y are (batch, channels, height,
// width), and those of w are (outputs, channels of a group, height, width).
struct ReferenceConvolution {
  enum Tensor { kX, kW, kY };

  bool HasConsistentSizes() const;

  // Computes y, or the gradient of x or w.
  void Compute(bool tf32) const;

  Tensor computed;
  std::array<StridedTensor, 3> tensors;
  Shape pad_before;
  Shape pad_after;
  Shape strides;
  Shape dilations;
};

}  // namespace refluid::cuda::simulator
