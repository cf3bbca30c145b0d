#include "paddle/graph/builder/matmul.h"

#include "paddle/graph/builder/elementwise.h"
#include "paddle/graph/builder/layout.h"
#include "paddle/graph/builder/reduction.h"
#include "paddle/graph/primitives.h"

namespace refluid {
namespace {

Dims LeadingAxes(Value x) { return {x.shape().begin(), x.shape().end() - 2}; }

}  // namespace

Value MatMul(Value a, Value b, bool transpose_a, bool transpose_b) {
  RequireSameDType(a, b);
  Require(a.rank() >= 2 && b.rank() >= 2, "Cannot multiply ", a.shape(), " by ", b.shape(),
          " as matrices.");
  const Dim a_inner = a.dim(transpose_a ? -2 : -1);
  const Dim b_inner = b.dim(transpose_b ? -1 : -2);
  Require(a_inner == b_inner, "Cannot multiply ", a.shape(), transpose_a ? " transposed" : "",
          " by ", b.shape(), transpose_b ? " transposed" : "", ": the inner sizes are ", a_inner,
          " and ", b_inner, ".");
  Dims shape = BroadcastShapes(LeadingAxes(a), LeadingAxes(b));
  shape.push_back(a.dim(transpose_a ? -1 : -2));
  shape.push_back(b.dim(transpose_b ? -2 : -1));

  // A batch times one matrix is a single tall product.
  if (a.rank() > 2 && b.rank() == 2 && !transpose_a) {
    return Reshape(MatMul(Flatten2D(a, a.rank() - 1), b, false, transpose_b), shape);
  }
  while (a.rank() < b.rank()) a = Unsqueeze(a, 0);
  while (b.rank() < a.rank()) b = Unsqueeze(b, 0);
  return Emit(prim::MatMul(transpose_a, transpose_b), {a, b}, {a.dtype(), shape});
}

Values prim::MatMul::Gradient(Node& node, const Values& gradients) const {
  const Value a = node.inputs[0];
  const Value b = node.inputs[1];
  const Value g = gradients[0];
  const Value da = transpose_a ? refluid::MatMul(b, g, transpose_b, true)
                               : refluid::MatMul(g, b, false, !transpose_b);
  const Value db = transpose_b ? refluid::MatMul(g, a, true, transpose_a)
                               : refluid::MatMul(a, g, !transpose_a, false);
  return {SumTo(da, a.shape()), SumTo(db, b.shape())};
}

}  // namespace refluid
