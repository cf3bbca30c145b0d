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

bool AreIdentical(const Dims& a, const Dims& b) {
  return std::ranges::equal(
      a, b, [](Dim x, Dim y) { return x.id() == y.id() && x.constant() == y.constant(); });
}

bool AreInterchangeable(const Node& a, const Node& b) {
  const auto same_type = [](const TensorType& x, const TensorType& y) {
    return x.dtype == y.dtype && AreIdentical(x.shape, y.shape);
  };
  return a.inputs == b.inputs && a.primitive->name() == b.primitive->name() &&
         AreIdentical(a.sizes, b.sizes) && std::ranges::equal(a.outputs, b.outputs, same_type) &&
         a.primitive->Attributes() == b.primitive->Attributes();
}

size_t HashOf(const Node& node) {
  // Attributes are slow to write out, and inputs tell most nodes apart.
  size_t hash = node.inputs.empty() ? std::hash<std::string>()(node.primitive->Attributes()) : 0;
  const auto mix = [&](size_t more) { hash = hash * 1000003 + more; };
  for (const Value input : node.inputs) mix(ValueHash()(input));
  for (const Dim size : node.sizes) mix(size.id() + size.constant());
  return hash;
}

}  // namespace

void Simplify(Graph& graph) { Rewrite(graph, &SimplifyNode); }

void ShareEqualNodes(Graph& graph) {
  std::unordered_multimap<size_t, Node*> seen(graph.node_count());
  Rewrite(graph, [&](Node& node) {
    if (node.primitive->is_check()) return Values();
    const size_t hash = HashOf(node);
    for (auto [other, end] = seen.equal_range(hash); other != end; ++other) {
      if (AreInterchangeable(*other->second, node)) return other->second->AllOutputs();
    }
    seen.emplace(hash, &node);
    return Values();
  });
}

}  // namespace refluid
