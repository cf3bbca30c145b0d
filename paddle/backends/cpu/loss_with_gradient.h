#pragma once

#include "paddle/graph/fused_primitives.h"
#include "paddle/graph/kernel.h"

namespace refluid::cpu {

// (a SoftmaxLossGradient's inputs) -> that gradient, the loss, and perhaps the gradient's column
// sums, which a bias needs.
struct LossWithGradient : prim::SoftmaxLoss {
  using SoftmaxLoss::SoftmaxLoss;
  std::string_view name() const override { return "loss_with_gradient"; }
  bool MayOverwrite(int input, int output) const override { return input == 0 && output == 0; }
};

// Where a loss's own gradient does not depend on it, reads the logits once for both.
void FuseLossWithGradient(Graph& graph);

Kernel BindLossWithGradient(const BoundNode& node);

}  // namespace refluid::cpu
