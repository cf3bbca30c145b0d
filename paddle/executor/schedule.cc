#include "paddle/executor/schedule.h"

#include <algorithm>
#include <set>

#include "paddle/graph/primitives.h"
#include "paddle/graph/stages.h"
#include "paddle/passes/value_map.h"

namespace refluid {
namespace {

Value CopyOf(Value value) {
  Graph::Current().set_origin(value.node()->origin);
  return prim::EmitMap(MapFunction::kConvert, {value}, {value.dtype(), value.shape()});
}

bool CanComputeInPlace(const Update& update) {
  const Value output = StorageOf(update.value);
  const Node& writer = *output.node();
  if (writer.As<prim::Input>() != nullptr || writer.As<prim::Constant>() != nullptr ||
      writer.As<prim::Loop>() != nullptr) {
    return false;
  }
  for (int i = 0; i < writer.inputs.size(); ++i) {
    const Value input = writer.inputs[i];
    if (StorageOf(input) != update.old_value) continue;
    if (!writer.primitive->MayOverwrite(i, output.index()) || input.dtype() != output.dtype() ||
        !Known(input.size() == output.size())) {
      return false;
    }
  }
  return true;
}

// Afterwards each update has a writer's output to itself, and no result is an overwritten input.
void SeparateStorage(Graph& graph) {
  std::set<Value> claimed;
  std::set<Value> overwritten;
  for (Update& update : graph.updates) {
    if (ChangesNothing(update)) continue;
    if (!CanComputeInPlace(update) || !claimed.insert(StorageOf(update.value)).second) {
      update.value = CopyOf(update.value);
    }
    overwritten.insert(update.old_value);
  }
  for (Value& result : graph.results) {
    if (overwritten.contains(StorageOf(result))) result = CopyOf(result);
  }
}

// List scheduling over the data edges and the ordering edges. Nodes go by their sorted position.
class Scheduler {
 public:
  explicit Scheduler(Graph& graph)
      : graph_(graph),
        nodes_(graph.Sorted()),
        position_(graph.node_count()),
        followers_(nodes_.size()),
        waits_(nodes_.size()),
        data_waits_(nodes_.size()),
        is_writer_(nodes_.size()) {
    for (int i = 0; i < nodes_.size(); ++i) position_[nodes_[i]->index] = i;
    AddEdges();
  }

  // If writers wait for nodes that wait for them, makes those writers compute into temporaries
  // instead, and returns nothing.
  std::optional<std::vector<Node*>> Run() {
    std::vector<Node*> order;
    bool demoted = false;
    for (int i = 0; i < nodes_.size(); ++i) Offer(i);
    while (order.size() < nodes_.size()) {
      if (ready_.empty()) {
        Demote();
        demoted = true;
      }
      const int next = ready_.extract(ready_.begin()).value().second;
      order.push_back(nodes_[next]);
      for (const auto& [follower, is_data] : followers_[next]) {
        data_waits_[follower] -= is_data;
        if (waits_[follower] > 0 && --waits_[follower] == 0) Offer(follower);
      }
    }
    return demoted ? std::nullopt : std::optional(order);
  }

 private:
  void AddEdge(const Node* from, const Node* to, bool is_data) {
    if (from == nullptr || from == to) return;
    followers_[position_[from->index]].emplace_back(position_[to->index], is_data);
    ++waits_[position_[to->index]];
    data_waits_[position_[to->index]] += is_data;
  }

  void AddEdges() {
    const Node* last_check = graph_.checks.empty() ? nullptr : graph_.checks.back();
    const auto predecessors = ImpliedPredecessors(graph_, nodes_);
    ValueMap<std::vector<const Node*>> readers;  // Of the state.
    for (const Update& update : graph_.updates) readers[update.old_value];
    for (const Node* node : nodes_) {
      for (const Node* predecessor : predecessors[node->index]) AddEdge(predecessor, node, true);
      for (const Value input : node->inputs) {
        AddEdge(input.node(), node, true);
        const auto state = readers.find(StorageOf(input));
        if (state != readers.end() && !node->primitive->is_view()) state->second.push_back(node);
      }
    }
    for (const Update& update : graph_.updates) {
      if (ChangesNothing(update)) continue;
      const Node* writer = StorageOf(update.value).node();
      is_writer_[position_[writer->index]] = true;
      AddEdge(last_check, writer, false);
      for (const Node* reader : readers[update.old_value]) AddEdge(reader, writer, false);
    }
  }

  // A writer goes first, to use a gradient while it is in the cache and then free it. So do views
  // and scalars, such as a step size, which cost nothing and would hold a writer up.
  void Offer(int index) {
    if (waits_[index] > 0) return;
    Node& node = *nodes_[index];
    const bool is_scalar = node.outputs.size() == 1 && node.output().size().hint() == 1;
    ready_.emplace(!(is_writer_[index] || is_scalar || node.primitive->is_view()), index);
  }

  // Prefers a writer that others wait for as data. Failing that, the states are being swapped.
  void Demote() {
    int chosen = -1;
    for (int i = 0; i < nodes_.size(); ++i) {
      if (waits_[i] == 0 || data_waits_[i] > 0) continue;
      const bool feeds_others = std::ranges::any_of(followers_[i], &std::pair<int, bool>::second);
      if (chosen < 0 || feeds_others) chosen = i;
      if (feeds_others) break;
    }
    for (Update& update : graph_.updates) {
      if (StorageOf(update.value).node() == nodes_[chosen]) update.value = CopyOf(update.value);
    }
    waits_[chosen] = 0;
    Offer(chosen);
  }

  Graph& graph_;
  std::vector<Node*> nodes_;
  std::vector<int> position_;  // By node index.
  std::vector<std::vector<std::pair<int, bool>>> followers_;
  std::vector<int> waits_;
  std::vector<int> data_waits_;
  std::vector<bool> is_writer_;
  std::set<std::pair<bool, int>> ready_;
};

}  // namespace

bool ChangesNothing(const Update& update) {
  return StorageOf(update.value) == update.old_value &&
         Known(SameShape(update.value.shape(), update.old_value.shape()));
}

std::vector<Node*> Schedule(Graph& graph) {
  SeparateStorage(graph);
  // A copy reads only a temporary and feeds nothing, so a second attempt cannot get stuck.
  if (auto order = Scheduler(graph).Run()) return std::move(*order);
  return Scheduler(graph).Run().value();
}

}  // namespace refluid
