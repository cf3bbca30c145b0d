#include "paddle/passes/rewrite.h"

#include "paddle/passes/lineage.h"

namespace refluid {
namespace {

void Replace(Value& value, const Replacements& replacements) {
  const auto found = replacements.find(value);
  if (found != replacements.end()) value = found->second;
}

}  // namespace

void Rewrite(Graph& graph, FunctionRef<Values(Node&)> rule) {
  Replacements replacements;
  for (Node* node : graph.Sorted()) {
    ReplaceInputs(*node, replacements);
    graph.set_origin(node->origin);
    const Values outputs = rule(*node);
    for (int i = 0; i < outputs.size(); ++i) replacements[node->output(i)] = outputs[i];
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
