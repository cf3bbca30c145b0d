#pragma once

#include "paddle/base/function_ref.h"
#include "paddle/graph/graph.h"
#include "paddle/passes/value_map.h"

namespace refluid {

// Shows `rule` each node, inputs first. It returns the values that replace the node's outputs, or
// none to keep it. Nodes that it adds are not shown.
void Rewrite(Graph& graph, FunctionRef<Values(Node&)> rule);

using Replacements = ValueMap<Value>;

void ReplaceInputs(Node& node, const Replacements& replacements);
void ReplaceRoots(Graph& graph, const Replacements& replacements);

}  // namespace refluid
