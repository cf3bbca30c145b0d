#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

void LowerMul(Lowering& op) {
  const Value x = op.In("X");
  const Value y = op.In("Y");
  const int64_t x_split = op.Int("x_num_col_dims");
  const int64_t y_split = op.Int("y_num_col_dims");
  Require(0 < x_split && x_split < x.rank(), "x_num_col_dims is ", x_split,
          ", but must be at least 1 and below the rank of X, ", x.rank(), ".");
  Require(0 < y_split && y_split < y.rank(), "y_num_col_dims is ", y_split,
          ", but must be at least 1 and below the rank of Y, ", y.rank(), ".");
  Dims shape(x.shape().begin(), x.shape().begin() + x_split);
  shape.insert(shape.end(), y.shape().begin() + y_split, y.shape().end());
  op.Set("Out", Reshape(MatMul(Flatten2D(x, x_split), Flatten2D(y, y_split)), shape));
}

// A vector counts as a row on the left and as a column on the right, before it is transposed.
void LowerMatMul(Lowering& op) {
  const Value x = op.In("X");
  const Value y = op.In("Y");
  const bool x_is_vector = x.rank() == 1;
  const bool y_is_vector = y.rank() == 1;
  Value product = MatMul(x_is_vector ? Unsqueeze(x, 0) : x, y_is_vector ? Unsqueeze(y, 1) : y,
                         op.Bool("transpose_X"), op.Bool("transpose_Y"));
  if (x_is_vector && !op.Bool("transpose_X")) product = Squeeze(product, -2);
  if (y_is_vector && !op.Bool("transpose_Y")) product = Squeeze(product, -1);
  op.Set("Out", product * op.Float("alpha"));
}

const OperatorFamily kMatrix("Matrix products", [] {
  Operator("mul", "The product of X and Y, each flattened to a matrix after its leading axes.")
      .Input("X")
      .Input("Y")
      .Output("Out")
      .Attr("x_num_col_dims", 1)
      .Attr("y_num_col_dims", 1)
      .ShareLod("X", "Out")
      .Lower(LowerMul);

  Operator("matmul", "alpha * X @ Y over the last two axes. Leading axes broadcast.")
      .Input("X")
      .Input("Y")
      .Output("Out")
      .Attr("transpose_X", false)
      .Attr("transpose_Y", false)
      .Attr("alpha", 1.0F)
      .ShareLod("X", "Out")
      .Lower(LowerMatMul);
});

}  // namespace
}  // namespace refluid
