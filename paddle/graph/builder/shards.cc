#include "paddle/graph/builder/shards.h"

#include "paddle/graph/builder/layout.h"
#include "paddle/graph/primitives.h"
#include "paddle/graph/server_primitives.h"

namespace refluid {

Value ShardOf(Value x, Dim first, Dim count, Dim step) {
  const Node& node = *x.node();
  TensorType type = {x.dtype(), x.shape()};
  type.shape[x.Axis(0)] = count;
  if (node.As<prim::Identity>() != nullptr) return ShardOf(node.inputs[0], first, count, step);
  if (const auto* random = node.As<prim::RandomUniform>()) {
    return Emit(prim::RandomRows(random->stream), node.inputs, type, {first, step});
  }
  const auto* map = node.As<prim::Map>();
  if (map == nullptr) return Slice(x, 0, first, count, step);
  Values operands = node.inputs;
  for (Value& operand : operands) {
    const bool is_broadcast = operand.rank() < x.rank() || Known(operand.dim(0) == 1);
    if (!is_broadcast) operand = ShardOf(operand, first, count, step);
  }
  return prim::EmitMap(map->function, operands, type);
}

bool IsStandIn(Value table) { return table.rank() == 3 && Known(table.dim(1) == 0); }

Value GatherRemoteRows(const std::string& name, Value stand_in, Value rows) {
  const Dim width = stand_in.dim(2);
  const Value found = Emit(prim::RemoteRows(name), {Reshape(rows, {rows.size()}), stand_in},
                           {stand_in.dtype(), {rows.size(), width}});
  Dims shape = rows.shape();
  shape.push_back(width);
  return Reshape(found, shape);
}

}  // namespace refluid
