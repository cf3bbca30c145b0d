#pragma once

#include <vector>

#include "paddle/graph/graph.h"

// A node that defines sizes ends a stage, and what needs those sizes comes after it.

namespace refluid {

// For each of a Closure's sizes, how many of the graph's nodes that define sizes must run before it
// is known.
SizeValues StageOfEachSize(const Graph& graph, std::span<const int> ids);

// By node index, the nodes that must run before each of `nodes` though it may not read them: the
// one that starts its stage, and for a check the check before it.
std::vector<std::vector<const Node*>> ImpliedPredecessors(const Graph& graph,
                                                          const std::vector<Node*>& nodes);

}  // namespace refluid
