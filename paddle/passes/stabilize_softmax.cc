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

bool AreSameElements(Value a, Value b) {
  if (!Known(SameShape(a.shape(), b.shape()))) return false;
  const auto* a_moved = a.node()->As<prim::Transpose>();
  const auto* b_moved = b.node()->As<prim::Transpose>();
  if (a_moved == nullptr || b_moved == nullptr) return StorageOf(a) == StorageOf(b);
  return a_moved->permutation == b_moved->permutation &&
         AreSameElements(a.node()->inputs[0], b.node()->inputs[0]);
}

// log(value), if it is a softmax or elements picked from each row of one; else none.
Value LogFromLogits(Value value) {
  if (const auto* transpose = value.node()->As<prim::Transpose>()) {
    const Value inner = LogFromLogits(value.node()->inputs[0]);
    return inner ? Transpose(inner, transpose->permutation) : inner;
  }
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

// p * gradient, if the gradient divides by p somewhere; else none. p * (x / p) is x, since a
// softmax is zero only by underflow.
Value CancelDivision(Value p, Value gradient, int depth = 0) {
  constexpr int kMaxDepth = 6;
  const Node& node = *gradient.node();
  if (++depth > kMaxDepth || !Known(SameShape(p.shape(), gradient.shape()))) return {};
  if (node.As<prim::Reshape>() != nullptr) {
    const Value inner = CancelDivision(Reshape(p, node.inputs[0].shape()), node.inputs[0], depth);
    return inner ? Reshape(inner, p.shape()) : inner;
  }
  if (const auto* transpose = node.As<prim::Transpose>()) {
    const Value inner = CancelDivision(Transpose(p, transpose->Inverse()), node.inputs[0], depth);
    return inner ? Transpose(inner, transpose->permutation) : inner;
  }
  if (prim::AsMap(gradient, MapFunction::kAdd) != nullptr) {
    const Value a = CancelDivision(p, node.inputs[0], depth);
    const Value b = CancelDivision(p, node.inputs[1], depth);
    return a || b ? (a ? a : p * node.inputs[0]) + (b ? b : p * node.inputs[1]) : Value();
  }
  const bool divides = prim::AsMap(gradient, MapFunction::kDivide) != nullptr ||
                       prim::AsMap(gradient, MapFunction::kDivideOrZero) != nullptr;
  return divides && AreSameElements(node.inputs[1], p) ? BroadcastTo(node.inputs[0], p.shape())
                                                       : Value();
}

}  // namespace

void StabilizeSoftmax(Graph& graph) {
  Rewrite(graph, [](Node& node) {
    Value stable;
    if (const auto* map = node.As<prim::Map>()) {
      if (map->function == MapFunction::kLog) stable = LogFromLogits(node.inputs[0]);
      if (map->function == MapFunction::kMultiply && SoftmaxBehind(node.inputs[0]) != nullptr) {
        stable = CancelDivision(node.inputs[0], node.inputs[1]);
      }
    }
    return stable ? Values{BroadcastTo(stable, node.outputs[0].shape)} : Values();
  });
}

}  // namespace refluid
