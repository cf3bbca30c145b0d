#include "paddle/passes/patterns.h"

#include <algorithm>

#include "paddle/graph/builder.h"
#include "paddle/graph/primitives.h"
#include "paddle/passes/lineage.h"

namespace refluid {

namespace {

Value BehindBoundaries(Value value) {
  while (value.node()->As<prim::Identity>() != nullptr) value = value.node()->inputs[0];
  return value;
}

}  // namespace

std::optional<double> AsNumber(Value value) {
  const auto* constant = StorageOf(value).node()->As<prim::Constant>();
  if (constant == nullptr || value.rank() != 0) return std::nullopt;
  if (value.dtype() == DType::kFloat32) return *constant->tensor.data<float>();
  if (value.dtype() == DType::kFloat64) return *constant->tensor.data<double>();
  return std::nullopt;
}

Chain::Chain(Value end) : value_(BehindBoundaries(end)) {}

void Chain::Follow(int input) {
  links_.push_back({&node(), input});
  value_ = BehindBoundaries(node().inputs[input]);
}

double Chain::SkipFactors() {
  double product = 1;
  while (prim::AsMap(value_, MapFunction::kMultiply) != nullptr) {
    const std::optional<double> factor = AsNumber(node().inputs[1]);
    if (!factor) break;
    product *= *factor;
    Follow(0);
  }
  return product;
}

Value Chain::SkipMask() {
  const Node* where = prim::AsMap(value_, MapFunction::kWhere);
  if (where == nullptr || AsNumber(where->inputs[2]) != 0 ||
      !Known(SameShape(where->inputs[0].shape(), where->inputs[1].shape()))) {
    return {};
  }
  Follow(1);
  return where->inputs[0];
}

bool Chain::HasOneGradient() const {
  Value passed;
  for (const auto& [node, input] : links_) {
    if (!HasGradientHere(*node)) return false;
    const auto& [given, results] = node->derivations[0];
    const auto exists = [](Value gradient) { return static_cast<bool>(gradient); };
    if (!given[0] || std::ranges::count_if(given, exists) > 1) return false;
    if (passed && StorageOf(passed) != StorageOf(given[0])) return false;
    passed = results[input];
  }
  return true;
}

bool HasGradientHere(const Node& node) {
  if (node.derivations.empty()) return false;
  const Value gradient = node.derivations[0].output_gradients[0];
  return gradient && gradient.node()->graph == node.graph;
}

void Redirect(Value value, Value replacement) {
  Lineage::Note(value, replacement);
  value.node()->inputs = {Reshape(replacement, value.shape())};
  value.node()->primitive = std::make_shared<prim::Identity>();
  value.node()->sizes.clear();
}

void RedirectGradient(const Derivation& derivation, int input, Value replacement) {
  const Value gradient = StorageOf(derivation.input_gradients[input]);
  if (gradient != StorageOf(derivation.output_gradients[0])) Redirect(gradient, replacement);
}

}  // namespace refluid
