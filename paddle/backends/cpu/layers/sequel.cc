#include "paddle/backends/cpu/layers/sequel.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "paddle/graph/primitives.h"

namespace refluid::cpu {
namespace {

using enum MapFunction;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

MapFunction FunctionOf(Use use) { return use.node->As<prim::Map>()->function; }

bool IsMapOver(const Node* node, Value value) {
  return node != nullptr && node->As<prim::Map>() != nullptr &&
         node->outputs[0].dtype == value.dtype() &&
         Known(SameShape(node->outputs[0].shape, value.shape()));
}

// Whether the map is linear in the operand that is not `use`.
bool IsLinearStep(Use use) {
  const MapFunction function = FunctionOf(use);
  return function == kAdd || function == kMultiply ||
         (use.input == 1 && (function == kSubtract || function == kDivide));
}

}  // namespace

struct SequelFinder::Ramp {
  Activation formula = {Activation::kClip, -kInfinity, kInfinity};

  bool Scale(float factor) {
    if (!std::isnormal(factor) || factor < 0) return false;
    for (float* term : {&formula.low, &formula.high, &formula.slope, &formula.offset})
      *term *= factor;
    return true;
  }

  bool Shift(float amount) {
    if (!std::isfinite(amount)) return false;
    for (float* term : {&formula.low, &formula.high, &formula.offset}) *term += amount;
    return true;
  }

  bool Clip(float low, float high) {
    if (!(low <= formula.high && high >= formula.low)) return false;
    formula.low = std::max(formula.low, low);
    formula.high = std::min(formula.high, high);
    return true;
  }
};

SequelFinder::SequelFinder(const Graph& graph, ConstantValues& constants)
    : constants_(constants), uses_(FindUses(graph)) {}

Use SequelFinder::NextMap(Value value) const {
  const std::vector<Use>& uses = uses_.at(value);
  Node* const node = uses[0].node;
  if (uses.size() > 1 || node == nullptr || taken_sums_.contains(node)) return {};
  if (node->primitive->is_view()) {
    const Value view = node->output();
    return view.rank() > 0 && Known(view.dim(-1) == value.dim(-1)) ? NextMap(view) : Use();
  }
  return IsMapOver(node, value) ? uses[0] : Use();
}

std::optional<float> SequelFinder::Number(Value value) const {
  if (!constants_.Has(value) || value.size().constant() != 1) return std::nullopt;
  return *ConstantValues::Evaluate(value).data<float>();
}

bool SequelFinder::IsChannelStep(Use operand, bool must_be_constant) const {
  if (!IsLinearStep(operand)) return false;
  const Value numbers = operand.value();
  const bool scales = FunctionOf(operand) == kMultiply || FunctionOf(operand) == kDivide;
  if (scales && must_be_constant && !constants_.Has(numbers)) return false;
  return numbers.rank() == 0 || Known(numbers.size() == numbers.dim(-1));
}

bool SequelFinder::Extend(Ramp& ramp, Use use) const {
  const MapFunction function = FunctionOf(use);
  if (function == kRelu) return ramp.Clip(0, kInfinity);
  const bool clips = function == kMaximum || function == kMinimum;
  if (!clips && !IsLinearStep(use.Other())) return false;
  const std::optional<float> number = Number(use.Other().value());
  if (!number) return false;
  if (function == kMaximum) return ramp.Clip(*number, kInfinity);
  if (function == kMinimum) return ramp.Clip(-kInfinity, *number);
  if (function == kMultiply) return ramp.Scale(*number);
  if (function == kDivide) return ramp.Scale(1 / *number);
  return ramp.Shift(function == kAdd ? *number : -*number);
}

void SequelFinder::TakeClip(Sequel& sequel) const {
  Ramp ramp;
  for (Use use; (use = NextMap(sequel.result)).node != nullptr;) {
    if (!Extend(ramp, use) || ramp.formula.slope != 1 || ramp.formula.offset != 0) return;
    sequel.activation = ramp.formula;
    sequel.result = use.node->output();
  }
}

// x * ramp(x), such as hard swish, and the factors after it.
void SequelFinder::TakeGate(Sequel& sequel) const {
  const std::vector<Use>& uses = uses_.at(sequel.result);
  const auto is_map = [&](Use use) { return IsMapOver(use.node, sequel.result); };
  if (uses.size() != 2 || !std::ranges::all_of(uses, is_map) || FunctionOf(uses[1]) != kMultiply) {
    return;
  }
  Ramp ramp;
  for (Use use = uses[0]; use.node != uses[1].node; use = NextMap(use.node->output())) {
    if (use.node == nullptr || !Extend(ramp, use)) return;
  }
  sequel.result = uses[1].node->output();
  for (Use use; (use = NextMap(sequel.result)).node != nullptr;
       sequel.result = use.node->output()) {
    const bool scales = FunctionOf(use) == kMultiply || FunctionOf(use) == kDivide;
    if (!scales || !Extend(ramp, use)) break;
  }
  sequel.activation = ramp.formula;
  sequel.activation.kind = Activation::kGate;
}

Sequel SequelFinder::TakeBias(Value product) {
  const Use use = NextMap(product);
  if (use.node == nullptr || FunctionOf(use) != kAdd) return {.result = product};
  const Value bias = use.Other().value();
  if (bias.rank() == 0 || !Known(bias.size() == bias.dim(-1) && bias.size() == product.dim(-1))) {
    return {.result = product};
  }
  taken_sums_.insert(use.node);
  return {.channel_steps = {use.Other()}, .result = use.node->output()};
}

Sequel SequelFinder::Take(Value product, bool constant_weights, bool may_add) {
  Sequel sequel = {.result = product};
  Use use = NextMap(product);
  const auto advance = [&] { use = NextMap(sequel.result = use.node->output()); };
  for (; use.node != nullptr && IsChannelStep(use.Other(), constant_weights); advance()) {
    // With one row, a residual looks like a bias.
    if (!constants_.Has(use.Other().value())) taken_sums_.insert(use.node);
    sequel.channel_steps.push_back(use.Other());
  }
  if (may_add && use.node != nullptr && FunctionOf(use) == kAdd &&
      Known(use.Other().value().size() == product.size())) {
    sequel.addend = use.Other();
    taken_sums_.insert(use.node);
    advance();
  }
  TakeClip(sequel);
  if (sequel.activation.kind == Activation::kNone) TakeGate(sequel);
  return sequel;
}

}  // namespace refluid::cpu
