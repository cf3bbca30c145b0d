#pragma once

#include "paddle/graph/graph.h"
#include "paddle/graph/kernel.h"

namespace refluid::cpu {

// (x[rows, columns], float32 and not empty) -> each column's sum, and the sum of its squared
// distances from its mean.
struct ColumnMoments : Primitive {
  std::string_view name() const override { return "column_moments"; }
};

// Where a graph sums both x and (x - m)^2 down the columns, as a batch norm does, reads x once.
void FuseColumnMoments(Graph& graph);

Kernel BindColumnMoments(const BoundNode& node);

}  // namespace refluid::cpu
