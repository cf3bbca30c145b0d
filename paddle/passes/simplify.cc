#include "paddle/graph/builder.h"
#include "paddle/graph/primitives.h"
#include "paddle/passes/passes.h"
#include "paddle/passes/rewrite.h"

namespace refluid {
namespace {

// What `value` is a broadcast of, or none.
Value BroadcastSource(Value value) {
  const Node* convert = prim::AsMap(value, MapFunction::kConvert);
  return convert != nullptr && convert->inputs[0].dtype() == value.dtype() ? convert->inputs[0]
                                                                           : Value();
}

Values SimplifyNode(Node& node) {
  if (node.As<prim::Identity>() != nullptr) return {node.inputs[0]};
  if (node.As<prim::Map>() != nullptr) {
    for (Value& input : node.inputs) {
      if (const Value source = BroadcastSource(input)) input = source;
    }
    return {};
  }
  const auto* transpose = node.As<prim::Transpose>();
  if (transpose == nullptr && node.As<prim::Reshape>() == nullptr) return {};

  const Dims& shape = node.outputs[0].shape;
  Value source = BroadcastSource(node.inputs[0]);
  if (source && Known(source.size() == 1)) return {BroadcastTo(Reshape(source, {}), shape)};
  if (transpose == nullptr) return {Reshape(node.inputs[0], shape)};
  if (!source) return {Transpose(node.inputs[0], transpose->permutation)};
  while (source.rank() < shape.size()) source = Unsqueeze(source, 0);
  return {BroadcastTo(Transpose(source, transpose->permutation), shape)};
}

void AppendKey(const Dims& dims, std::vector<int64_t>& key) {
  key.push_back(std::ssize(dims));
  for (const Dim dim : dims) key.insert(key.end(), {dim.id(), dim.constant()});
}

}  // namespace

void Simplify(Graph& graph) { Rewrite(graph, &SimplifyNode); }

void ShareEqualNodes(Graph& graph) {
  std::map<std::tuple<Values, std::vector<int64_t>, std::string>, Node*> first_of;
  Rewrite(graph, [&](Node& node) {
    if (node.primitive->is_check()) return Values();
    std::vector<int64_t> types;
    AppendKey(node.sizes, types);
    for (const TensorType& output : node.outputs) {
      types.push_back(static_cast<int64_t>(output.dtype));
      AppendKey(output.shape, types);
    }
    const std::string operation = Text(node.primitive->name(), ' ', node.primitive->Attributes());
    return first_of.try_emplace({node.inputs, types, operation}, &node).first->second->AllOutputs();
  });
}

}  // namespace refluid
