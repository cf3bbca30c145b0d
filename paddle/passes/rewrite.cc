#include "paddle/passes/rewrite.h"

#include "paddle/passes/lineage.h"

namespace refluid {
namespace {

void Replace(Value& value, const Replacements& replacements) {
  const auto found = replacements.find(value);
  if (found != replacements.end()) value = found->second;
}

// A large graph does not fit the cache, and each node's parts lie all over the heap.
[[gnu::always_inline]] inline void PrefetchAfter(const std::vector<Node*>& nodes, size_t index) {
  constexpr size_t kAhead = 4;
  if (index + 2 * kAhead >= nodes.size()) return;
  __builtin_prefetch(nodes[index + 2 * kAhead]);
  __builtin_prefetch(&nodes[index + 2 * kAhead]->origin);
  const Node& next = *nodes[index + kAhead];
  __builtin_prefetch(next.primitive.get());
  __builtin_prefetch(next.inputs.data());
  __builtin_prefetch(next.outputs.data());
}

}  // namespace

void Rewrite(Graph& graph, FunctionRef<Values(Node&)> rule) {
  Replacements replacements;
  const std::vector<Node*> nodes = graph.Sorted();
  for (size_t index = 0; index < nodes.size(); ++index) {
    PrefetchAfter(nodes, index);
    Node& node = *nodes[index];
    ReplaceInputs(node, replacements);
    graph.set_origin(node.origin);
    const Values outputs = rule(node);
    for (int i = 0; i < outputs.size(); ++i) {
      if (outputs[i] != node.output(i)) replacements[node.output(i)] = outputs[i];
    }
  }
  ReplaceRoots(graph, replacements);
}

void ReplaceInputs(Node& node, const Replacements& replacements) {
  for (Value& input : node.inputs) Replace(input, replacements);
}

void ReplaceRoots(Graph& graph, const Replacements& replacements) {
  for (const auto& [old, replacement] : replacements) Lineage::Note(old, replacement);
  for (Value& result : graph.results) Replace(result, replacements);
  for (Update& update : graph.updates) Replace(update.value, replacements);
}

}  // namespace refluid
