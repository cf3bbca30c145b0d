#include "paddle/passes/join_remote_rows.h"

#include <algorithm>

#include "paddle/graph/builder/layout.h"
#include "paddle/graph/builder/shards.h"
#include "paddle/graph/server_primitives.h"
#include "paddle/passes/hints.h"
#include "paddle/passes/rewrite.h"

namespace refluid {
namespace {

// By table, the lookups whose rows wait for no lookup, no check and no later stage.
std::map<std::string, std::vector<Node*>> EarlyLookups(const Graph& graph) {
  std::map<std::string, std::vector<Node*>> lookups;
  std::vector<bool> is_early(graph.node_count());
  for (Node* node : graph.Sorted()) {
    const bool can_start = !node->primitive->is_check() && HasHints(node->sizes) &&
                           std::ranges::all_of(node->inputs, [&](Value input) {
                             return is_early[input.node()->index] && HasHints(input.shape());
                           });
    const auto* lookup = node->As<prim::RemoteRows>();
    if (can_start && lookup != nullptr) lookups[lookup->table].push_back(node);
    is_early[node->index] = can_start && lookup == nullptr;
  }
  return lookups;
}

}  // namespace

void JoinRemoteRows(Graph& graph) {
  std::map<const Node*, Values> parts;
  for (const auto& [table, lookups] : EarlyLookups(graph)) {
    graph.set_origin(lookups[0]->origin);
    Values rows;
    for (const Node* lookup : lookups) rows.push_back(lookup->inputs[0]);
    const Value found = GatherRemoteRows(table, lookups[0]->inputs[1], Concat(rows, 0));
    Dim start = 0;
    for (const Node* lookup : lookups) {
      const Dim count = lookup->inputs[0].size();
      parts[lookup] = {Slice(found, 0, std::exchange(start, start + count), count)};
    }
  }
  if (!parts.empty()) Rewrite(graph, [&](Node& node) { return parts[&node]; });
}

}  // namespace refluid
