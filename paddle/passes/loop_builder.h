#pragma once

#include <vector>

#include "paddle/passes/rewrite.h"

namespace refluid {

// Whether a FusedLoop can do the node's work, and the shape that it would loop over.
bool RunsInLoop(const Node& node);
const Dims& LoopShape(const Node& node);

// Adds one FusedLoop for `members`, which are in order, and notes which of its outputs replaces
// each member that `is_stored`.
Node& BuildLoop(Graph& graph, const std::vector<Node*>& members,
                FunctionRef<bool(const Node&)> is_stored, Replacements& replacements);

}  // namespace refluid
