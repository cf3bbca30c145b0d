#pragma once

#include "paddle/graph/graph.h"

// Graph-to-graph rewrites. They change answers only by rounding, or by avoiding an overflow. Each
// works on the current graph.

namespace refluid {

// Gives the body of each loop, at any depth, inputs for the outer values that it uses. It comes
// first.
void CloseBodies(Graph& graph);

// Runs the passes below; only the first if FLAGS_graph_passes is off. FLAGS_print_graph logs each
// result.
void Optimize(Graph& graph);

// Rewrites the primitives that exist for their gradient alone, and have no kernel.
void ExpandComposites(Graph& graph);

// Drops operator boundaries, merges views and transposes, and lets maps broadcast for themselves.
void Simplify(Graph& graph);

// Takes the logarithm of a softmax from its logits, and cancels the division in its gradient.
void StabilizeSoftmax(Graph& graph);

// Moves channels-last to channels-first transposes down the graph, until they meet their inverses.
void SinkTransposes(Graph& graph);

// Computes equal nodes once.
void ShareEqualNodes(Graph& graph);

// Joins maps, and sums of them, into loops that make one pass over memory.
void FuseLoops(Graph& graph);

}  // namespace refluid
