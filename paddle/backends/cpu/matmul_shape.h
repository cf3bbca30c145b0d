#pragma once

#include "paddle/backends/cpu/loop_nest.h"
#include "paddle/graph/kernel.h"
#include "paddle/graph/primitives.h"

namespace refluid::cpu {

// C[m, n] = A[m, k] B[k, n], for each matrix of a batch.
struct MatMulShape {
  explicit MatMulShape(const BoundNode& node)
      : transpose_a(node.primitive<prim::MatMul>().transpose_a),
        transpose_b(node.primitive<prim::MatMul>().transpose_b),
        m(node.outputs[0].end()[-2]),
        n(node.outputs[0].back()),
        k(node.inputs[0].end()[transpose_a ? -2 : -1]),
        batch(Leading(node.outputs[0]),
              {BatchStrides(node.inputs[0]), BatchStrides(node.inputs[1])}),
        count(NumElements(Leading(node.outputs[0]))),
        has_bias(node.inputs.size() > 2) {}

  static Shape Leading(const Shape& shape) { return {shape.begin(), shape.end() - 2}; }
  static Shape BatchStrides(const Shape& shape) {
    return Leading(BroadcastStrides(shape, shape.size()));
  }

  // Where a matrix of A (operand 0) or B (1) starts.
  int64_t Offset(int operand, int64_t matrix) const {
    if (matrix == 0) return 0;
    return batch.LineOffset(operand, matrix / batch.columns()) +
           matrix % batch.columns() * batch.column_stride(operand);
  }

  bool transpose_a;
  bool transpose_b;
  int64_t m;
  int64_t n;
  int64_t k;
  LoopNest batch;
  int64_t count;
  bool has_bias;  // The node is a BiasedMatMul.
};

// For float32 and float64.
Kernel BindBlockedMatMul(const MatMulShape& shape, DType dtype);

}  // namespace refluid::cpu
