#include "paddle/graph/builder.h"
#include "paddle/graph/fused_primitives.h"
#include "paddle/graph/primitives.h"
#include "paddle/passes/passes.h"
#include "paddle/passes/patterns.h"

namespace refluid {
namespace {

using enum MapFunction;

// prior + confidence * one_hot(classes)
struct Labels {
  Value classes;
  double confidence = 1;
  Value prior;
};

// Every step must keep rows of n labels, so the reshapes between them change nothing.
std::optional<Labels> MatchSmoothedOneHot(Value value, Dim n) {
  Labels labels;
  for (value = StorageOf(value); value.rank() > 0 && Known(value.dim(-1) == n);) {
    const Node& node = *value.node();
    if (prim::AsMap(value, kEqual) != nullptr) {
      labels.classes = node.inputs[0];
      const bool is_one_hot = node.inputs[1].node()->As<prim::Iota>() != nullptr &&
                              labels.classes.rank() > 0 && Known(labels.classes.dim(-1) == 1);
      return is_one_hot ? std::optional(labels) : std::nullopt;
    }
    if (prim::AsMap(value, kAdd) != nullptr && !labels.prior && node.inputs[1].rank() <= 1) {
      labels.prior = node.inputs[1] * labels.confidence;
    } else if (prim::AsMap(value, kMultiply) != nullptr && AsNumber(node.inputs[1])) {
      labels.confidence *= AsNumber(node.inputs[1]).value_or(1);
    } else if (prim::AsMap(value, kConvert) == nullptr || !IsFloating(value.dtype()) ||
               SizeOf(value.dtype()) < sizeof(float)) {
      break;
    }
    if (!Known(node.inputs[0].size() == value.size())) break;
    value = StorageOf(node.inputs[0]);
  }
  return std::nullopt;
}

void FuseGradient(const Node& loss, const Derivation& derivation) {
  const Value x = loss.inputs[0];
  Values inputs = loss.inputs;
  inputs.push_back(derivation.output_gradients[0]);
  Graph::Current().set_origin(derivation.input_gradients[0].node()->origin);
  const prim::SoftmaxLossGradient primitive(loss.As<prim::SoftmaxLoss>()->confidence);
  RedirectGradient(derivation, 0, Emit(primitive, inputs, {x.dtype(), x.shape()}));
}

void UseClasses(Node& loss) {
  const Value x = loss.inputs[0];
  const std::optional<Labels> labels = MatchSmoothedOneHot(loss.inputs[1], x.dim(-1));
  if (!labels) return;
  loss.primitive = std::make_shared<prim::SoftmaxLoss>(labels->confidence);
  loss.inputs = {x, Reshape(labels->classes, loss.output().shape())};
  if (labels->prior) {
    loss.inputs.push_back(BroadcastTo(Cast(labels->prior, x.dtype()), {x.dim(-1)}));
  }
}

}  // namespace

void FuseSoftmaxLoss(Graph& graph) {
  for (Node* node : graph.Sorted()) {
    graph.set_origin(node->origin);
    if (node->As<prim::SoftLabelLoss>() != nullptr) UseClasses(*node);
    if (node->As<prim::SoftmaxLoss>() != nullptr && HasGradientHere(*node)) {
      FuseGradient(*node, node->derivations[0]);
    }
  }
}

}  // namespace refluid
