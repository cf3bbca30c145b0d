#include <array>
#include <numeric>

#include "paddle/backends/cuda/kernels/binders.h"
#include "paddle/backends/cuda/kernels/loop.h"

namespace refluid::cuda {
namespace {

Formula OfInputs(const BoundNode& node) {
  Formula formula;
  for (const Value input : node.node.inputs) formula.inputs.push_back(input.dtype());
  return formula;
}

Kernel BindFormula(const Formula& formula, const Shape& shape, const BoundNode& node) {
  std::vector<Shape> shapes = node.inputs;
  shapes.insert(shapes.end(), node.outputs.begin(), node.outputs.end());
  const Loop loop = Loop::Broadcasting(formula, shape, shapes);
  const auto run = [loop, inputs = node.inputs.size(),
                    outputs = node.outputs.size()](const Buffers& buffers) {
    std::vector<std::byte*> tensors(buffers.inputs, buffers.inputs + inputs);
    tensors.insert(tensors.end(), buffers.outputs, buffers.outputs + outputs);
    loop(QueueOf(buffers), tensors, buffers.workspace);
  };
  return {run, {loop.workspace_bytes()}};
}

}  // namespace

Kernel BindMap(const BoundNode& node) {
  Formula formula = OfInputs(node);
  std::vector<int> operands(node.inputs.size());
  std::iota(operands.begin(), operands.end(), 0);
  formula.outputs = {
      {formula.Apply(node.primitive<prim::Map>().function, node.output_dtype(), operands)}};
  return BindFormula(formula, node.outputs[0], node);
}

Kernel BindFusedLoop(const BoundNode& node) {
  const auto& loop = node.primitive<prim::FusedLoop>();
  Formula formula = OfInputs(node);
  for (const auto& step : loop.steps) formula.Apply(step.function, step.dtype, step.operands);
  for (const auto& output : loop.outputs)
    formula.outputs.push_back({output.operand, output.summed});
  return BindFormula(formula, node.sizes, node);
}

Kernel BindReduce(const BoundNode& node) {
  using enum MapFunction;
  const auto kind = static_cast<size_t>(node.primitive<prim::Reduce>().kind);
  Formula formula = OfInputs(node);
  formula.outputs = {{0, true}};
  formula.reduction = std::array{kAdd, kMultiply, kMaximum, kMinimum}[kind];
  return BindFormula(formula, node.inputs[0], node);
}

}  // namespace refluid::cuda
