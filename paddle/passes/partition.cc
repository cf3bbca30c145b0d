#include "paddle/passes/partition.h"

#include <algorithm>
#include <map>
#include <ranges>

#include "paddle/graph/engine_log.h"
#include "paddle/graph/primitives.h"
#include "paddle/graph/stages.h"
#include "paddle/passes/rewrite.h"

// A run alternates between our kernels and the engine, in phases. The even ones are native, and
// each odd one is a region.

namespace refluid {
namespace {

// Inputs, constants and views cost nothing, and serve either side.
bool DoesWork(const Node& node) {
  return !node.primitive->is_view() && node.As<prim::Input>() == nullptr &&
         node.As<prim::Constant>() == nullptr;
}

bool HasFloats(const Values& values) {
  return std::ranges::any_of(values, IsFloating, &Value::dtype);
}

class Partitioner {
 public:
  Partitioner(Graph& graph, const Engine& engine)
      : graph_(graph),
        engine_(engine),
        nodes_(graph.Sorted()),
        refusals_(engine.Refusals(graph)),
        phases_(graph.node_count()),
        readers_(graph.node_count()) {
    for (Node* node : nodes_) {
      if (!DoesWork(*node)) continue;
      for (const Value input : node->inputs)
        readers_[StorageOf(input).node()->index].push_back(node);
    }
    for (const Value result : graph.results) roots_.insert(StorageOf(result));
    for (const Update& update : graph.updates) roots_.insert(StorageOf(update.value));
    KeepInitializersNative();
    KeepBookkeepingNative();
    AssignPhases();
  }

  std::vector<OpPlacement> Placements(const std::set<int>& origins) const {
    std::map<int, OpPlacement> placed;
    std::vector<bool> reads_data(graph_.node_count());
    for (const Node* node : nodes_) {
      reads_data[node->index] = node->As<prim::Input>() != nullptr || node->primitive->is_check() ||
                                std::ranges::any_of(node->inputs, [&](Value input) {
                                  return reads_data[input.node()->index];
                                });
      if (IsTaken(*node)) {
        placed[node->origin].regions.insert(phases_[node->index] / 2);
      } else if (DoesWork(*node) &&
                 (reads_data[node->index] || node->outputs[0].shape.size() > 0)) {
        placed[node->origin].reasons.insert(refusals_[node->index]);
      }
    }
    std::vector<OpPlacement> ops;
    for (const int origin : origins) {
      const Origin& op = graph_.origins[origin];
      if (op.op_type.empty()) continue;
      OpPlacement placement = placed.contains(origin) ? placed[origin] : Beside(placed, origin);
      placement.op_type = op.op_type;
      placement.location = op.location;
      ops.push_back(std::move(placement));
    }
    return ops;
  }

  void ReplaceRegions() {
    std::map<int, std::vector<Node*>> regions;
    std::set<Value> escaping = roots_;
    for (Node* node : nodes_) {
      if (!DoesWork(*node)) continue;
      if (IsTaken(*node)) regions[phases_[node->index] / 2].push_back(node);
      for (const Value input : node->inputs) {
        const Value storage = StorageOf(input);
        if (phases_[storage.node()->index] != phases_[node->index]) escaping.insert(storage);
      }
    }
    Replacements replacements;
    for (const auto& [number, members] : regions) {
      nodes_.push_back(&AddRegion(number, members, escaping, replacements));
    }
    for (Node* node : nodes_) ReplaceInputs(*node, replacements);
    ReplaceRoots(graph_, replacements);
  }

 private:
  bool IsTaken(const Node& node) const { return DoesWork(node) && refusals_[node.index].empty(); }

  // The first region of the next op that has work, or else the last region of the one before.
  static OpPlacement Beside(const std::map<int, OpPlacement>& placed, int origin) {
    const auto next = placed.upper_bound(origin);
    if (next != placed.end() && !next->second.regions.empty()) {
      return {.regions = {*next->second.regions.begin()}};
    }
    if (next == placed.begin() || std::prev(next)->second.regions.empty()) return {};
    return {.regions = {*std::prev(next)->second.regions.rbegin()}};
  }

  // A startup program runs once, so compiling it would only cost time and memory.
  void KeepInitializersNative() {
    if (!graph_.results.empty() || HasFloats(graph_.inputs)) return;
    const auto has_old_value = [](const Update& update) { return bool(update.old_value); };
    // All that it reads is state that it steps, such as the random state.
    if (std::ranges::count_if(graph_.updates, has_old_value) < std::ssize(graph_.inputs)) return;
    for (const Node* node : nodes_)
      refusals_[node->index] = "the program only initializes variables";
  }

  // Work on ids and sizes that native nodes need would be a small region of its own, before them.
  void KeepBookkeepingNative() {
    std::vector<bool> follows_floats(graph_.node_count());
    for (Node* node : nodes_) {
      const auto follows = [&](Value input) {
        return follows_floats[StorageOf(input).node()->index];
      };
      follows_floats[node->index] =
          IsTaken(*node) && (HasFloats(node->inputs) || HasFloats(node->AllOutputs()) ||
                             std::ranges::any_of(node->inputs, follows));
    }
    for (const Node* node : nodes_ | std::views::reverse) {
      if (!IsTaken(*node) || follows_floats[node->index]) continue;
      for (const Node* reader : readers_[node->index]) {
        if (!IsTaken(*reader)) refusals_[node->index] = refusals_[reader->index];
      }
    }
  }

  void AssignPhases() {
    // Each node goes as early as it can. A check may wait for one that is sorted after it.
    const auto predecessors = ImpliedPredecessors(graph_, nodes_);
    for (bool changed = true; std::exchange(changed, false);) {
      for (const Node* node : nodes_) {
        int phase = 0;
        for (const Value input : node->inputs)
          phase = std::max(phase, phases_[input.node()->index]);
        for (const Node* other : predecessors[node->index])
          phase = std::max(phase, phases_[other->index]);
        if (DoesWork(*node) && phase % 2 != int{IsTaken(*node)}) ++phase;
        changed |= std::exchange(phases_[node->index], phase) != phase;
      }
    }
    // What only a later region needs joins it, so that the engine can fold and fuse it there.
    for (const Node* node : nodes_ | std::views::reverse) {
      if (!IsTaken(*node) || readers_[node->index].empty()) continue;
      const Node* first = std::ranges::min(
          readers_[node->index], {}, [&](const Node* reader) { return phases_[reader->index]; });
      if (IsTaken(*first)) phases_[node->index] = phases_[first->index];
    }
  }

  // Copies `members` into a body, and returns the node that runs it.
  Node& AddRegion(int number, const std::vector<Node*>& members, const std::set<Value>& escaping,
                  Replacements& replacements) {
    Graph& body = graph_.NewBody();
    Values inputs;
    Values outputs;
    Replacements copies;
    const auto copy_of = [&](Value value) {
      const Value storage = StorageOf(value);
      const Node& source = *storage.node();
      if (!copies.contains(storage)) {
        const bool is_constant = source.As<prim::Constant>() != nullptr;
        if (!is_constant) inputs.push_back(storage);
        copies[storage] = is_constant ? body.Add(source.primitive, {}, source.outputs).output()
                                      : body.AddInput({storage.dtype(), storage.shape()});
      }
      if (!copies.contains(value)) {
        copies[value] = body.Add(std::make_shared<prim::Reshape>(), {copies[storage]},
                                 {{value.dtype(), value.shape()}})
                            .output();
      }
      return copies[value];
    };
    for (Node* node : members) {
      Values operands;
      for (const Value input : node->inputs) operands.push_back(copy_of(input));
      Node& copy = body.Add(node->primitive, operands, node->outputs, node->sizes);
      for (const Value output : node->AllOutputs()) {
        copies[output] = copy.output(output.index());
        if (!escaping.contains(output)) continue;
        outputs.push_back(output);
        body.results.push_back(copies[output]);
      }
    }

    const Dims sizes = SymbolicSizesIn(body);
    auto region = std::make_shared<prim::Region>();
    region->number = number;
    region->body = &body;
    region->runner = engine_.Take(body, sizes);
    std::vector<TensorType> types;
    for (const Value output : outputs) types.push_back({output.dtype(), output.shape()});
    graph_.set_origin(static_cast<int>(graph_.origins.size()));
    graph_.origins.push_back({.op_type = "ngraph_engine"});
    Node& node = graph_.Add(std::move(region), inputs, types, sizes);
    for (int i = 0; i < outputs.size(); ++i) replacements[outputs[i]] = node.output(i);
    return node;
  }

  static Dims SymbolicSizesIn(const Graph& body) {
    std::set<int> ids;
    for (const Node* node : body.Sorted()) {
      for (const Dim dim : node->sizes) ids.insert(dim.id());
      for (const TensorType& output : node->outputs) {
        for (const Dim dim : output.shape) ids.insert(dim.id());
      }
    }
    Dims sizes;
    for (const int id : ids) {
      if (id >= 0) sizes.push_back(Dim::FromId(id));
    }
    return sizes;
  }

  Graph& graph_;
  const Engine& engine_;
  std::vector<Node*> nodes_;
  std::set<Value> roots_;
  // These three go by node index. Readers do work, and may read through views.
  std::vector<std::string> refusals_;
  std::vector<int> phases_;
  std::vector<std::vector<const Node*>> readers_;
};

}  // namespace

std::set<int> OriginsIn(const Graph& graph) {
  std::set<int> origins;
  for (const Node* node : graph.Sorted()) origins.insert(node->origin);
  return origins;
}

void Partition(Graph& graph, const Engine& engine, const std::set<int>& origins) {
  Partitioner partitioner(graph, engine);
  std::vector<OpPlacement> ops = partitioner.Placements(origins);
  EditEngineLog([&](EngineLog& log) { log.ops = std::move(ops); });
  partitioner.ReplaceRegions();
}

}  // namespace refluid
