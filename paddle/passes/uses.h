#pragma once

#include <vector>

#include "paddle/graph/graph.h"
#include "paddle/passes/value_map.h"

namespace refluid {

// An input of a node. A pass reads it late, since the value there may be replaced meanwhile.
struct Use {
  Node* node = nullptr;  // Null for a root.
  int input = 0;

  Value value() const { return node->inputs[input]; }
  Use Other() const { return {node, 1 - input}; }
};

using Uses = ValueMap<std::vector<Use>>;

inline Uses FindUses(const Graph& graph) {
  Uses uses;
  for (Node* node : graph.Sorted()) {
    for (int i = 0; i < node->inputs.size(); ++i) uses[node->inputs[i]].push_back({node, i});
  }
  for (const Value result : graph.results) uses[result].emplace_back();
  for (const Update& update : graph.updates) uses[update.value].emplace_back();
  return uses;
}

}  // namespace refluid
