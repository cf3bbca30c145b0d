#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "paddle/backends/cpu/view.h"
#include "paddle/backends/cuda/kernels/formula.h"
#include "paddle/backends/cuda/kernels/queue.h"

namespace refluid::cuda {

using cpu::View;

// Applies a formula all over a shape, with generated kernels.
class Loop {
 public:
  // There is a view for each input, and then for each output. A reduced output is contiguous, and
  // has a stride of 0 along the axes that it reduces.
  Loop(const Formula& formula, const Shape& shape, const std::vector<View>& views);

  // For contiguous tensors whose shapes broadcast to `shape`.
  static Loop Broadcasting(const Formula& formula, const Shape& shape,
                           const std::vector<Shape>& tensors);

  size_t workspace_bytes() const { return workspace_bytes_; }

  // The tensors are in the order of the views, and aligned to 16 bytes.
  void operator()(const Queue& queue, std::span<std::byte* const> tensors,
                  std::byte* workspace) const;

 private:
  class Pass;

  std::vector<std::shared_ptr<const Pass>> passes_;
  size_t workspace_bytes_ = 0;
};

}  // namespace refluid::cuda
