#include <algorithm>
#include <map>

#include "paddle/backends/cpu/column_sums.h"
#include "paddle/backends/cpu/loss_with_gradient.h"
#include "paddle/graph/builder.h"
#include "paddle/passes/hints.h"
#include "paddle/passes/rewrite.h"

namespace refluid::cpu {
namespace {

// Narrow rows are summed faster, and with less rounding, by a loop of their own.
constexpr int64_t kLeastSummedWidth = 1024;

struct Group {
  Node* loss = nullptr;
  Node* gradient = nullptr;
  Node* sum = nullptr;
};

bool IsLoss(const Node& node) { return node.primitive->name() == "softmax_loss"; }

bool IsGradientOf(const Node& gradient, const Node& loss) {
  return std::ranges::equal(loss.inputs,
                            std::span(gradient.inputs).first(gradient.inputs.size() - 1)) &&
         gradient.primitive->Attributes() == loss.primitive->Attributes();
}

// By node index, whether it may have to wait for a loss: for its value, for sizes, or as a check
// that keeps its order.
std::vector<bool> FindLateNodes(const Graph& graph, const std::vector<Node*>& nodes) {
  int first_loss = INT32_MAX;
  for (const Node* node : nodes) {
    if (IsLoss(*node)) first_loss = std::min(first_loss, node->origin);
  }
  std::vector<bool> is_late(graph.node_count());
  const auto is_early = [&](Value input) {
    return !is_late[input.node()->index] && HasHints(input.shape());
  };
  for (const Node* node : nodes) {
    is_late[node->index] = IsLoss(*node) ||
                           (node->primitive->is_check() && node->origin >= first_loss) ||
                           !HasHints(node->sizes) || !std::ranges::all_of(node->inputs, is_early);
  }
  return is_late;
}

// By their logits.
std::map<int, Group> FindGroups(const Graph& graph, const std::vector<Node*>& nodes) {
  std::map<int, Group> groups;
  const auto group_of = [&](const Node& node) -> Group& {
    return groups[node.inputs[0].node()->id];
  };
  const std::vector<bool> is_late = FindLateNodes(graph, nodes);
  for (Node* node : nodes) {
    if (IsLoss(*node)) {
      group_of(*node) = {node};
    } else if (node->As<prim::SoftmaxLossGradient>() != nullptr && !is_late[node->index]) {
      Group& group = group_of(*node);
      if (group.loss != nullptr && IsGradientOf(*node, *group.loss)) group = {group.loss, node};
    } else if (SumsColumns(*node)) {
      const Node& source = *StorageOf(node->inputs[0]).node();
      if (source.As<prim::SoftmaxLossGradient>() == nullptr || group_of(source).gradient != &source)
        continue;
      const Dim width = source.inputs[0].dim(-1);
      if (Known(width >= kLeastSummedWidth && node->inputs[0].dim(-1) == width &&
                node->output().size() == width))
        group_of(source).sum = node;
    }
  }
  return groups;
}

}  // namespace

void FuseLossWithGradient(Graph& graph) {
  std::vector<Node*> nodes = graph.Sorted();
  Replacements replacements;
  for (const auto& [logits, group] : FindGroups(graph, nodes)) {
    if (group.gradient == nullptr) continue;
    std::vector<Node*> members = {group.gradient, group.loss};
    if (group.sum != nullptr) members.push_back(group.sum);
    std::vector<TensorType> types;
    for (const Node* member : members) types.push_back(member->outputs[0]);
    graph.set_origin(group.loss->origin);
    const double confidence = group.loss->As<prim::SoftmaxLoss>()->confidence;
    Node& fused =
        graph.Add(std::make_shared<LossWithGradient>(confidence), group.gradient->inputs, types);
    for (int i = 0; i < members.size(); ++i) replacements[members[i]->output()] = fused.output(i);
    nodes.push_back(&fused);
  }
  for (Node* node : nodes) ReplaceInputs(*node, replacements);
  ReplaceRoots(graph, replacements);
}

}  // namespace refluid::cpu
