#include <algorithm>
#include <numeric>
#include <utility>

#include "paddle/graph/primitives.h"
#include "paddle/passes/loop_builder.h"
#include "paddle/passes/passes.h"
#include "paddle/passes/rewrite.h"

// Nodes are put in phases, such that a value that cannot stay inside a loop is always read in a
// later phase than it is computed. Nodes of one phase can then join without making a cycle.

namespace refluid {
namespace {

// A GPU limits the size of a kernel's arguments, and a node adds up to four tensors to them.
constexpr size_t kMostNodesInALoop = 96;

bool IsMap(const Node& node) { return node.As<prim::Map>() != nullptr; }

// Whether `reader` can take `value` tile by tile, as it is computed.
bool CanStream(Value value, const Node& reader) {
  return IsMap(*value.node()) && RunsInLoop(reader) &&
         Known(SameShape(value.shape(), LoopShape(reader)));
}

class LoopFuser {
 public:
  explicit LoopFuser(Graph& graph) : graph_(graph) {}

  void Run() {
    Analyze();
    RecomputeCheapMaps();
    Analyze();

    Replacements replacements;
    std::vector<Node*> loops;
    for (const std::vector<Node*>& members : Groups()) {
      if (members.size() < 2) continue;
      const auto is_stored = [&](const Node& node) {
        return is_root_[node.index] || std::ranges::any_of(readers_[node.index], [&](Node* reader) {
                 return std::ranges::count(members, reader) == 0;
               });
      };
      loops.push_back(&BuildLoop(graph_, members, is_stored, replacements));
    }
    for (Node* node : loops) ReplaceInputs(*node, replacements);
    for (Node* node : nodes_) ReplaceInputs(*node, replacements);
    ReplaceRoots(graph_, replacements);
  }

 private:
  void Analyze() {
    nodes_ = graph_.Sorted();
    readers_.assign(graph_.node_count(), {});
    is_root_.assign(graph_.node_count(), false);
    for (const Value result : graph_.results) is_root_[result.node()->index] = true;
    for (const Update& update : graph_.updates) is_root_[update.value.node()->index] = true;

    // As early as possible, which keeps a sum with the map that feeds it. Checks stay in order, and
    // nothing moves above a node that defines sizes, which its shape may depend on.
    phase_.assign(graph_.node_count(), 0);
    int floor = 0;
    int latest = 0;
    int last_check = 0;
    for (Node* node : nodes_) {
      int phase = floor;
      for (const Value input : node->inputs) {
        readers_[input.node()->index].push_back(node);
        phase = std::max(phase, phase_[input.node()->index] + (CanStream(input, *node) ? 0 : 1));
      }
      if (node->primitive->is_check()) last_check = phase = std::max(phase, last_check);
      phase_[node->index] = phase;
      latest = std::max(latest, phase);
      if (node->DefinesSizes()) floor = latest + 1;
    }

    // Then a map that only loops read waits for the first of them.
    for (auto node = nodes_.rbegin(); node != nodes_.rend(); ++node) {
      if (!OnlyStreamed(**node)) continue;
      int phase = INT32_MAX;
      for (Node* reader : readers_[(*node)->index]) phase = std::min(phase, phase_[reader->index]);
      phase_[(*node)->index] = phase;
    }
  }

  bool OnlyStreamed(Node& node) const {
    return IsMap(node) && !is_root_[node.index] &&
           std::ranges::all_of(readers_[node.index],
                               [&](Node* reader) { return CanStream(node.output(), *reader); });
  }

  // A sum or product of one large tensor and small ones, such as x - mean, costs less to compute
  // again in each phase than to store.
  void RecomputeCheapMaps() {
    std::vector<bool> recomputed(graph_.node_count());
    for (Node* node : nodes_) {
      using enum MapFunction;
      if (!OnlyStreamed(*node)) continue;
      const MapFunction function = node->As<prim::Map>()->function;
      Values large = node->inputs;
      std::erase_if(
          large, [&](Value input) { return input.size().hint() != node->output().size().hint(); });
      if ((function != kAdd && function != kSubtract && function != kMultiply) ||
          large.size() != 1 || large[0].node()->index >= recomputed.size() ||
          recomputed[large[0].node()->index]) {
        continue;
      }
      std::map<int, Value> by_phase = {{phase_[node->index], node->output()}};
      for (Node* reader : readers_[node->index]) {
        Value& copy = by_phase[phase_[reader->index]];
        graph_.set_origin(reader->origin);
        if (!copy) copy = graph_.Add(node->primitive, node->inputs, node->outputs).output();
        ReplaceInputs(*reader, {{node->output(), copy}});
      }
      recomputed[node->index] = by_phase.size() > 1;
    }
  }

  int Leader(int id) {
    while (leader_[id] != id) id = leader_[id] = leader_[leader_[id]];
    return id;
  }

  // Joins nodes of one phase where one feeds the other, or both read the same large tensor. A long
  // group is cut in the order of its nodes, so each piece reads only earlier ones.
  std::vector<std::vector<Node*>> Groups() {
    leader_.resize(graph_.node_count());
    std::iota(leader_.begin(), leader_.end(), 0);
    std::map<std::pair<Value, int>, Node*> first_reader;
    for (Node* node : nodes_) {
      if (!RunsInLoop(*node)) continue;
      for (const Value input : node->inputs) {
        Node* partner = input.node();
        if (phase_[partner->index] != phase_[node->index]) {
          if (input.rank() == 0 || !Known(SameShape(input.shape(), LoopShape(*node)))) continue;
          partner = first_reader.try_emplace({input, phase_[node->index]}, node).first->second;
        }
        leader_[Leader(node->index)] = Leader(partner->index);
      }
    }
    std::vector<std::vector<Node*>> groups(graph_.node_count());
    for (Node* node : nodes_) {
      const int leader = Leader(node->index);
      groups[leader].push_back(node);
      if (groups[leader].size() == kMostNodesInALoop) {
        groups.push_back(std::exchange(groups[leader], {}));
      }
    }
    return groups;
  }

  Graph& graph_;
  std::vector<Node*> nodes_;
  // By node index.
  std::vector<std::vector<Node*>> readers_;
  std::vector<bool> is_root_;
  std::vector<int> phase_;
  std::vector<int> leader_;
};

}  // namespace

void FuseLoops(Graph& graph) { LoopFuser(graph).Run(); }

}  // namespace refluid
