#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <functional>

#include "paddle/backends/cuda/kernels/queue.h"
#include "paddle/graph/primitives.h"

namespace refluid::cuda {

// A convolution in cuDNN's terms. Arrays of three are in the order of Convolution::Role.
struct CudnnConvolution {
  struct Tensor {
    Shape sizes;  // Batch or outputs, channels, height and width, however they are stored.
    Shape strides;
    auto operator<=>(const Tensor&) const = default;
  };
  auto operator<=>(const CudnnConvolution&) const = default;

  prim::Convolution::Role computes;
  DType dtype;
  std::array<Tensor, 3> tensors;
  std::array<int64_t, 2> strides;
  std::array<int64_t, 2> dilations;
  std::array<int64_t, 2> padding;  // On both sides.
  bool allow_tf32;
  bool deterministic;
};

// The tensors and the workspace are aligned to 16 bytes.
struct CudnnPlan {
  std::function<void(const Queue& queue, std::array<void*, 3> tensors, void* workspace)> run;
  int64_t workspace_bytes;
};

// The best for the current device, by cuDNN's heuristics. Making one takes milliseconds, so recent
// ones are kept.
CudnnPlan PlanConvolution(const CudnnConvolution& convolution);

}  // namespace refluid::cuda
