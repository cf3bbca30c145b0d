#include "paddle/graph/stages.h"

#include <algorithm>

namespace refluid {
namespace {

void AppendSizes(const Node& node, Dims& sizes) {
  sizes.insert(sizes.end(), node.sizes.begin(), node.sizes.end());
  for (const TensorType& output : node.outputs) {
    sizes.insert(sizes.end(), output.shape.begin(), output.shape.end());
  }
}

}  // namespace

SizeValues StageOfEachSize(const Graph& graph, std::span<const int> ids) {
  SizeValues stages;
  int stage = 0;
  for (const Node* check : graph.checks) {
    if (!check->DefinesSizes()) continue;
    ++stage;
    for (const Dim symbol : check->sizes) stages[symbol.id()] = stage;
  }
  graph.sizes.PropagateRanks(ids, stages);
  return stages;
}

std::vector<std::vector<const Node*>> ImpliedPredecessors(const Graph& graph,
                                                          const std::vector<Node*>& nodes) {
  std::vector<std::vector<const Node*>> predecessors(graph.node_count());
  // Checks keep their order, so that the first bad op is the one to be named.
  const Node* last_check = nullptr;
  std::vector<const Node*> starts_stage = {nullptr};
  for (const Node* check : graph.checks) {
    if (last_check != nullptr) predecessors[check->index].push_back(last_check);
    last_check = check;
    if (check->DefinesSizes()) starts_stage.push_back(check);
  }
  if (starts_stage.size() == 1) return predecessors;

  Dims sizes;
  for (const Node* node : nodes) AppendSizes(*node, sizes);
  const SizeValues stage_of = StageOfEachSize(graph, graph.sizes.Closure(sizes));
  for (const Node* node : nodes) {
    sizes.clear();
    AppendSizes(*node, sizes);
    int64_t stage = 0;
    for (const Dim size : sizes)
      stage = std::max(stage, size.is_constant() ? 0 : stage_of[size.id()]);
    const Node* start = starts_stage[stage];
    if (start != nullptr && start != node) predecessors[node->index].push_back(start);
  }
  return predecessors;
}

}  // namespace refluid
