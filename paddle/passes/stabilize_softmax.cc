#include "paddle/graph/builder.h"
#include "paddle/graph/primitives.h"
#include "paddle/passes/passes.h"
#include "paddle/passes/rewrite.h"

// Fluid's usual classifier is a softmax layer and then cross_entropy. A probability that underflows
// would make the loss infinite and the gradient NaN, though both are finite in the logits.

namespace refluid {
namespace {

// The softmax whose probabilities `value` views, or null.
Node* SoftmaxBehind(Value value) {
  const Value storage = StorageOf(value);
  return storage.index() == 0 && storage.node()->As<prim::Softmax>() != nullptr ? storage.node()
                                                                                : nullptr;
}

// log(value), if it is a softmax or elements picked from each row of one; else none.
Value LogFromLogits(Value value) {
  if (Node* softmax = SoftmaxBehind(value)) {
    return Reshape(softmax->inputs[0] - softmax->output(1) - softmax->output(2), value.shape());
  }
  const Node& pick = *StorageOf(value).node();
  Node* softmax = pick.As<prim::Gather>() != nullptr ? SoftmaxBehind(pick.inputs[1]) : nullptr;
  if (softmax == nullptr) return {};
  const Value rows = pick.inputs[1];
  if (!Known(rows.dim(1) == softmax->output().dim(-1) && rows.dim(2) == 1)) return {};
  const Dims per_row = {rows.dim(0), 1, 1};
  const Value logits = prim::EmitGather(pick.inputs[0], Reshape(softmax->inputs[0], rows.shape()));
  return Reshape(
      logits - Reshape(softmax->output(1), per_row) - Reshape(softmax->output(2), per_row),
      value.shape());
}

// p * (x / p) is x, since a softmax is zero only by underflow.
Value CancelDivision(const Node& product) {
  const Value p = product.inputs[0];
  const Node* quotient = prim::AsMap(StorageOf(product.inputs[1]), MapFunction::kDivideOrZero);
  if (SoftmaxBehind(p) == nullptr || quotient == nullptr ||
      StorageOf(quotient->inputs[1]) != StorageOf(p) ||
      !Known(SameShape(quotient->outputs[0].shape, quotient->inputs[1].shape()) &&
             SameShape(product.inputs[1].shape(), p.shape()))) {
    return {};
  }
  return Reshape(BroadcastTo(quotient->inputs[0], quotient->outputs[0].shape), p.shape());
}

}  // namespace

void StabilizeSoftmax(Graph& graph) {
  Rewrite(graph, [](Node& node) {
    Value stable;
    if (const auto* map = node.As<prim::Map>()) {
      if (map->function == MapFunction::kLog) stable = LogFromLogits(node.inputs[0]);
      if (map->function == MapFunction::kMultiply) stable = CancelDivision(node);
    }
    return stable ? Values{BroadcastTo(stable, node.outputs[0].shape)} : Values();
  });
}

}  // namespace refluid
