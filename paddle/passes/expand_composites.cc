#include "paddle/graph/builder.h"
#include "paddle/graph/fused_primitives.h"
#include "paddle/graph/primitives.h"
#include "paddle/passes/passes.h"
#include "paddle/passes/rewrite.h"

namespace refluid {
namespace {

// Two passes, because the mean of squares cancels badly when the mean is large.
Values ExpandMoments(Value x, const Dims& shape) {
  // An empty batch has moments of 0, not NaN, which would spread to the weights.
  const Value count = SizeToValue(Max(x.size() / Product(shape), 1), x.dtype());
  const Value mean = SumTo(x, shape) / count;
  return {mean, SumTo(Square(x - mean), shape) / count};
}

Values ExpandSoftLabelLoss(Value x, Value labels) {
  const SoftmaxParts softmax = SoftmaxLastAxis(x);
  const Value surprise = softmax.log_sum - (x - softmax.max);
  return {Sum(Where(Equal(labels, 0), 0, labels * surprise), {-1})};
}

}  // namespace

void ExpandComposites(Graph& graph) {
  Rewrite(graph, [](Node& node) {
    if (node.As<prim::Moments>() != nullptr) {
      return ExpandMoments(node.inputs[0], node.outputs[0].shape);
    }
    if (node.As<prim::SoftLabelLoss>() != nullptr) {
      return ExpandSoftLabelLoss(node.inputs[0], node.inputs[1]);
    }
    return Values();
  });
}

}  // namespace refluid
