#include <map>

#include "paddle/backends/cpu/column_moments.h"
#include "paddle/backends/cpu/column_sums.h"
#include "paddle/graph/builder.h"
#include "paddle/graph/primitives.h"
#include "paddle/passes/rewrite.h"

namespace refluid::cpu {
namespace {

// The node x - m, if `value` is its square.
const Node* AsSquaredDifference(Value value) {
  const Node* square = prim::AsMap(value, MapFunction::kMultiply);
  if (square == nullptr || square->inputs[0] != square->inputs[1]) return nullptr;
  return prim::AsMap(square->inputs[0], MapFunction::kSubtract);
}

}  // namespace

void FuseColumnMoments(Graph& graph) {
  std::map<Value, Node*> sum_of;
  Replacements replacements;
  std::vector<Node*> nodes = graph.Sorted();
  const size_t old_count = nodes.size();
  for (size_t i = 0; i < old_count; ++i) {
    Node* const node = nodes[i];
    if (!SumsColumns(*node)) continue;
    sum_of[node->inputs[0]] = node;
    const Node* const difference = AsSquaredDifference(node->inputs[0]);
    if (difference == nullptr || !sum_of.contains(difference->inputs[0])) continue;
    const Value x = difference->inputs[0];
    const Value center = difference->inputs[1];
    const TensorType type = node->outputs[0];
    if (!Known(x.size() > 0 && SameShape(x.shape(), node->inputs[0].shape()) &&
               SameShape(center.shape(), type.shape) && x.dim(-1) == type.shape.back())) {
      continue;
    }
    Node* const sum = sum_of.extract(x).mapped();
    graph.set_origin(sum->origin);
    const Value matrix = Flatten2D(x, x.rank() - 1);
    Node& moments = graph.Add(std::make_shared<ColumnMoments>(), {matrix}, {type, type});
    graph.set_origin(node->origin);
    const Value count = SizeToValue(matrix.dim(0), DType::kFloat32);
    const Value gap = moments.output(0) / count - center;
    replacements[sum->output()] = moments.output(0);
    replacements[node->output()] = moments.output(1) + count * Square(gap);
    nodes.insert(nodes.end(), {&moments, matrix.node(), gap.node()});
  }
  for (Node* node : nodes) ReplaceInputs(*node, replacements);
  ReplaceRoots(graph, replacements);
}

}  // namespace refluid::cpu
