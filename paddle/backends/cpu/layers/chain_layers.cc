#include <algorithm>
#include <map>

#include "paddle/backends/cpu/layers/fuse_layers.h"
#include "paddle/backends/cpu/layers/primitives.h"
#include "paddle/passes/rewrite.h"
#include "paddle/passes/uses.h"

namespace refluid::cpu {
namespace {

using Chain = std::vector<Node*>;

bool IsLayer(const Node* node, Layer::Method method) {
  return node != nullptr && node->As<Layer>() != nullptr && node->As<Layer>()->method == method;
}

bool IsPointwise(const Node* node) {
  return IsLayer(node, Layer::kDirect) &&
         node->As<Layer>()->convolution.strides == std::array<int64_t, 2>{1, 1} &&
         Known(node->sizes[Layer::kHeight] * node->sizes[Layer::kWidth] == 1);
}

// Threads share out rows, and each repeats the few that its first windows reach back to.
bool HasRowsForAll(const Node& depthwise) {
  constexpr int64_t kMinRows = 3;
  const Dims& shape = depthwise.outputs[0].shape;
  return Decide(shape[0] * shape[1] >= kMinRows * ThreadCount()).value_or(false);
}

Value EmitChain(const Chain& chain) {
  LayerChain primitive;
  Values inputs = {chain[0]->inputs[Layer::kImage]};
  Dims sizes;
  for (const Node* node : chain) {
    primitive.layers.push_back(*node->As<Layer>());
    inputs.insert(inputs.end(), node->inputs.begin() + Layer::kWeights, node->inputs.end());
    sizes.insert(sizes.end(), node->sizes.begin(), node->sizes.end());
    sizes.insert(sizes.end(), node->outputs[0].shape.begin(), node->outputs[0].shape.end());
  }
  return Emit(primitive, inputs, chain.back()->outputs[0], sizes);
}

}  // namespace

void ChainLayers(Graph& graph) {
  const std::vector<Node*> nodes = graph.Sorted();
  if (std::ranges::none_of(nodes, [](Node* node) { return IsLayer(node, Layer::kDepthwise); }))
    return;
  const Uses uses = FindUses(graph);
  // The node that takes this one's result for its image, if nothing else reads it.
  const auto next = [&](Node* node) {
    const std::vector<Use>& readers = uses.at(node->output());
    const bool flows = readers.size() == 1 && readers[0].input == Layer::kImage &&
                       node->inputs.size() <= Layer::kAddend;
    return flows ? readers[0].node : nullptr;
  };

  std::map<const Node*, Chain> ending_at;
  for (Node* node : nodes) {
    if (!IsLayer(node, Layer::kDepthwise)) continue;
    Chain chain = {node};
    Node* const before = node->inputs[Layer::kImage].node();
    if (IsLayer(before, Layer::kDirect) && next(before) == node && !ending_at.contains(before) &&
        node->As<Layer>()->row_spread == 1) {
      chain.insert(chain.begin(), before);
    }
    if (IsPointwise(next(node))) chain.push_back(next(node));
    if (chain.size() > 1 && HasRowsForAll(*node)) ending_at[chain.back()] = chain;
  }
  Rewrite(graph, [&](Node& last) {
    const auto found = ending_at.find(&last);
    return found == ending_at.end() ? Values() : Values{EmitChain(found->second)};
  });
}

}  // namespace refluid::cpu
