#include "paddle/passes/lineage.h"

#include <set>
#include <utility>

#include "paddle/graph/primitives.h"

namespace refluid {
namespace {

thread_local Lineage* current_lineage = nullptr;

// Passes add and cancel these freely, so they belong to no operator in particular.
bool OnlyRearranges(const Node& node) {
  return node.primitive->is_view() || node.As<prim::Transpose>() != nullptr;
}

bool Computes(const Node& node) { return !node.inputs.empty() && !OnlyRearranges(node); }

}  // namespace

Lineage::Lineage() : previous_(std::exchange(current_lineage, this)) {}

Lineage::~Lineage() { current_lineage = previous_; }

void Lineage::Note(Value old, Value replacement) {
  if (current_lineage == nullptr || !replacement || replacement == old) return;
  const Node* const node = old.node();
  current_lineage->replaced_.push_back(node);
  const Node* heir = replacement.node();
  while (OnlyRearranges(*heir)) heir = heir->inputs[0].node();
  // An older node takes on no work.
  if (heir->id <= node->id) return;
  current_lineage->ancestors_.emplace(heir, Ancestor{node, node->inputs, Computes(*node)});
}

std::map<const Node*, std::vector<int>> Lineage::Origins(const std::vector<Node*>& nodes) const {
  if (nodes.empty()) return {};
  // A node that is gone, but was not replaced, went the way of its first reader.
  const Graph* const graph = nodes[0]->graph;
  std::vector<bool> is_accounted(graph->node_count());
  const auto claim = [&](const Node* node) {
    if (node->graph != graph || is_accounted[node->index]) return false;
    is_accounted[node->index] = true;
    return true;
  };
  for (const Node* node : nodes) claim(node);
  for (const Node* node : replaced_) claim(node);

  std::map<const Node*, std::vector<int>> found;
  for (const Node* node : nodes) {
    std::set<int> origins = {node->origin};
    std::set<const Node*> seen = {node};
    std::vector<const Node*> heirs = {node};
    Values inputs;
    while (!heirs.empty() || !inputs.empty()) {
      if (!heirs.empty()) {
        auto [entry, end] = ancestors_.equal_range(heirs.back());
        for (heirs.pop_back(); entry != end; ++entry) {
          const Ancestor& ancestor = entry->second;
          if (ancestor.computes) origins.insert(ancestor.node->origin);
          if (seen.insert(ancestor.node).second) heirs.push_back(ancestor.node);
          inputs.insert(inputs.end(), ancestor.inputs.begin(), ancestor.inputs.end());
        }
        continue;
      }
      const Node* const input = inputs.back().node();
      inputs.pop_back();
      if (!claim(input)) continue;
      if (Computes(*input)) origins.insert(input->origin);
      heirs.push_back(input);
      inputs.insert(inputs.end(), input->inputs.begin(), input->inputs.end());
    }
    found[node].assign(origins.begin(), origins.end());
  }
  return found;
}

}  // namespace refluid
