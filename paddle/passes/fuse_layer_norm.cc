#include "paddle/graph/builder.h"
#include "paddle/graph/fused_primitives.h"
#include "paddle/graph/primitives.h"
#include "paddle/passes/passes.h"
#include "paddle/passes/patterns.h"

namespace refluid {
namespace {

void FuseGradient(const Node& norm) {
  const Derivation& derivation = norm.derivations[0];
  const Value x = norm.inputs[0];
  const TensorType per_feature = {x.dtype(), norm.inputs[1].shape()};
  Graph& graph = Graph::Current();
  graph.set_origin(derivation.input_gradients[0].node()->origin);
  Node& fused =
      graph.Add(std::make_shared<prim::LayerNormGradient>(norm.As<prim::LayerNorm>()->epsilon),
                {x, norm.inputs[1], derivation.output_gradients[0]},
                {norm.outputs[0], per_feature, per_feature});
  for (int i = 0; i < 3; ++i) RedirectGradient(derivation, i, fused.output(i));
}

void FuseResidual(Node& norm) {
  Node* const sum = prim::AsMap(StorageOf(norm.inputs[0]), MapFunction::kAdd);
  if (sum == nullptr || !Known(SameShape(sum->inputs[0].shape(), sum->inputs[1].shape()) &&
                               sum->output().size() == norm.output().size())) {
    return;
  }

  const int side = Chain(sum->inputs[0]).SkipMask() ? 0 : 1;
  Chain branch(sum->inputs[side]);
  const Value keep = branch.SkipMask();
  auto primitive = std::make_shared<prim::LayerNorm>(*norm.As<prim::LayerNorm>());
  primitive->keep_scale = branch.SkipFactors();

  const TensorType& type = norm.outputs[0];
  Values inputs = {Reshape(branch.value(), type.shape), norm.inputs[1], norm.inputs[2],
                   Reshape(sum->inputs[1 - side], type.shape)};
  if (keep) inputs.push_back(Reshape(keep, type.shape));
  Graph& graph = Graph::Current();
  graph.set_origin(norm.origin);
  Node& fused = graph.Add(primitive, inputs, {type, type});
  Redirect(norm.output(), fused.output(0));
  Redirect(sum->output(), fused.output(1));
}

// Whether the sum could wait for the scale and the bias, which must not be computed from it.
bool HasStoredWeights(const Node& norm) {
  const auto is_stored = [](Value weights) {
    Node* const full = prim::AsMap(StorageOf(weights), MapFunction::kConvert);
    return StorageOf(full == nullptr ? weights : full->inputs[0]).node()->inputs.empty();
  };
  return is_stored(norm.inputs[1]) && is_stored(norm.inputs[2]);
}

}  // namespace

void FuseLayerNorm(Graph& graph) {
  for (Node* node : graph.Sorted()) {
    if (node->As<prim::LayerNorm>() == nullptr) continue;
    if (HasGradientHere(*node)) FuseGradient(*node);
    if (HasStoredWeights(*node)) FuseResidual(*node);
  }
}

}  // namespace refluid
