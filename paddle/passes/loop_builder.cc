#include "paddle/passes/loop_builder.h"

#include <algorithm>
#include <set>

#include "paddle/graph/primitives.h"

namespace refluid {
namespace {

bool IsFloatSum(const Node& node) {
  const auto* reduce = node.As<prim::Reduce>();
  return reduce != nullptr && reduce->kind == prim::Reduce::Kind::kSum &&
         node.outputs[0].dtype == DType::kFloat32;
}

// A step in terms of values, before they are numbered.
struct PendingStep {
  Node* node;
  MapFunction function;
  Values operands;
};

// Turns a float32 product that only one addition reads into a multiply-add.
void ContractProducts(std::vector<PendingStep>& steps, std::map<Value, int> uses) {
  std::map<Value, PendingStep*> products;
  for (PendingStep& step : steps) {
    const Value result = step.node->output();
    if (step.function == MapFunction::kMultiply && result.dtype() == DType::kFloat32 &&
        uses[result] == 1) {
      products[result] = &step;
    }
    for (int side = 0; step.function == MapFunction::kAdd && side < 2; ++side) {
      const auto found = products.find(step.operands[side]);
      if (found == products.end()) continue;
      PendingStep& product = *found->second;
      step.function = MapFunction::kMultiplyAdd;
      step.operands = {product.operands[0], product.operands[1], step.operands[1 - side]};
      product.node = nullptr;
    }
  }
  std::erase_if(steps, [](const PendingStep& step) { return step.node == nullptr; });
}

}  // namespace

bool RunsInLoop(const Node& node) {
  if (node.As<prim::Map>() != nullptr) return true;
  if (!IsFloatSum(node)) return false;
  // Hints suffice, since a loop is right for any size.
  Shape result;
  for (const Dim size : node.outputs[0].shape) result.push_back(size.hint().value_or(-1));
  return std::ranges::min(result) >= 0 && prim::FusedLoop::SuitsSum(result);
}

const Dims& LoopShape(const Node& node) {
  return node.As<prim::Map>() != nullptr ? node.outputs[0].shape : node.inputs[0].shape();
}

Node& BuildLoop(Graph& graph, const std::vector<Node*>& members,
                FunctionRef<bool(const Node&)> is_stored, Replacements& replacements) {
  const std::set<Node*> inside(members.begin(), members.end());
  std::map<Value, int> number_of;
  std::map<Value, int> uses;
  Values inputs;
  std::vector<PendingStep> steps;
  std::vector<Node*> stored;
  for (Node* node : members) {
    for (const Value input : node->inputs) {
      ++uses[input];
      if (!inside.contains(input.node()) && number_of.try_emplace(input, inputs.size()).second) {
        inputs.push_back(input);
      }
    }
    if (const auto* map = node->As<prim::Map>()) {
      steps.push_back({node, map->function, node->inputs});
    }
    if (is_stored(*node)) {
      ++uses[node->output()];
      stored.push_back(node);
    }
  }
  ContractProducts(steps, std::move(uses));

  auto loop = std::make_shared<prim::FusedLoop>();
  loop->input_count = static_cast<int>(inputs.size());
  for (const PendingStep& step : steps) {
    number_of[step.node->output()] = loop->input_count + static_cast<int>(loop->steps.size());
    auto& numbered =
        loop->steps.emplace_back(prim::FusedLoop::Step{step.function, step.node->outputs[0].dtype});
    for (const Value operand : step.operands) numbered.operands.push_back(number_of.at(operand));
  }
  std::vector<TensorType> types;
  for (Node* node : stored) {
    const bool summed = node->As<prim::Reduce>() != nullptr;
    loop->outputs.push_back({number_of.at(summed ? node->inputs[0] : node->output()), summed});
    types.push_back(node->outputs[0]);
  }

  graph.set_origin(members.back()->origin);
  Node& fused = graph.Add(loop, inputs, types, LoopShape(*members.front()));
  for (int i = 0; i < stored.size(); ++i) replacements[stored[i]->output()] = fused.output(i);
  return fused;
}

}  // namespace refluid
