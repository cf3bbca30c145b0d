#include <algorithm>

#include "paddle/graph/builder.h"
#include "paddle/graph/primitives.h"
#include "paddle/passes/passes.h"
#include "paddle/passes/rewrite.h"

namespace refluid {
namespace {

const std::vector<int64_t> kToChannelsFirst = {0, 3, 1, 2};
const std::vector<int64_t> kToChannelsLast = {0, 2, 3, 1};

bool LeavesChannelsLast(Value value) {
  const auto* transpose = value.node()->As<prim::Transpose>();
  return transpose != nullptr && transpose->permutation == kToChannelsFirst;
}

Dims ChannelsLast(const Dims& shape) { return {shape[0], shape[2], shape[3], shape[1]}; }

Value ChannelsLast(Value value) {
  if (value.rank() == 0) return value;
  while (value.rank() < 4) value = Unsqueeze(value, 0);
  return Transpose(value, kToChannelsLast);
}

// The primitive that does the same to channels-last tensors, or null.
std::shared_ptr<const Primitive> ChannelsLastTwin(const Node& node) {
  if (const auto* concat = node.As<prim::Concat>()) {
    return std::make_shared<prim::Concat>(kToChannelsFirst[concat->axis]);
  }
  if (const auto* slice = node.As<prim::Slice>()) {
    return std::make_shared<prim::Slice>(kToChannelsFirst[slice->axis], slice->into_zeros);
  }
  const bool ignores_order = node.As<prim::Map>() != nullptr || node.As<prim::Reduce>() != nullptr;
  return ignores_order ? node.primitive : nullptr;
}

Values Sink(Node& node) {
  if (const auto* transpose = node.As<prim::Transpose>()) {
    return {Transpose(node.inputs[0], transpose->permutation)};
  }
  if (std::ranges::none_of(node.inputs, LeavesChannelsLast)) return {};
  auto twin = ChannelsLastTwin(node);
  if (twin == nullptr || node.output().rank() != 4) return {};

  Values inputs;
  for (const Value input : node.inputs) inputs.push_back(ChannelsLast(input));
  std::vector<TensorType> types = node.outputs;
  for (TensorType& type : types) type.shape = ChannelsLast(type.shape);
  Values outputs = Graph::Current().Add(std::move(twin), inputs, types, node.sizes).AllOutputs();
  for (Value& output : outputs) output = Transpose(output, kToChannelsFirst);
  return outputs;
}

}  // namespace

void SinkTransposes(Graph& graph) { Rewrite(graph, &Sink); }

}  // namespace refluid
