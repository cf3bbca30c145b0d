#pragma once

#include <vector>

#include "paddle/graph/graph.h"

namespace refluid {

// Whether the update leaves its state as it is.
bool ChangesNothing(const Update& update);

// For each size, how many of the graph's nodes that define sizes must run before it is known.
std::vector<int> StageOfEachSize(const Graph& graph);

// Orders the nodes of the current graph so that each update can be computed straight into its
// state's memory: after every check, and after every other read of the old value, but then at once.
// Where that cannot be, it adds a copy to the graph.
std::vector<Node*> Schedule(Graph& graph);

}  // namespace refluid
