#pragma once

#include <optional>
#include <vector>

#include "paddle/graph/graph.h"
#include "paddle/tensor/tensor.h"

namespace refluid::cpu {

// The values of a graph that follow from its constants alone, and are worth storing.
class ConstantValues {
 public:
  bool Has(Value value) { return Height(*value.node(), 0) <= kMaxHeight; }

  // Needs Has(value). While the result lives, any graph that asks the same of the same weights
  // shares it.
  static Tensor Evaluate(Value value);

 private:
  static constexpr int kMaxHeight = 64;  // It bounds the recursion.

  // The longest path to a constant, or more than kMaxHeight.
  int Height(const Node& node, int depth);

  std::vector<std::optional<int>> heights_;  // By node index.
};

// Computes now what the graph makes of constant tensors.
void FoldConstants(Graph& graph);

}  // namespace refluid::cpu
