#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

// With padding_weights, Fluid stores this many spare rows and columns in W.
constexpr int kWeightPadding = 4;

void LowerFullyConnected(Lowering& op) {
  const Value x = op.In("Input");
  Value weight = op.In("W");
  const int64_t split = op.Int("in_num_col_dims");
  Require(0 < split && split < x.rank(), "in_num_col_dims is ", split,
          ", but must be at least 1 and below the rank of Input, ", x.rank(), ".");
  Require(weight.rank() == 2, "W has shape ", weight.shape(), ", but must be [in, out].");
  if (op.Bool("padding_weights")) {
    for (const int axis : {0, 1}) {
      weight = Slice(weight, axis, 0, weight.dim(axis) - kWeightPadding);
    }
  }
  Value y = MatMul(Flatten2D(x, static_cast<int>(split)), weight);
  if (op.Has("Bias")) y = y + Reshape(op.In("Bias"), {weight.dim(1)});
  if (op.String("activation_type") == "relu") y = Relu(y);
  Dims shape(x.shape().begin(), x.shape().begin() + split);
  shape.push_back(weight.dim(1));
  op.Set("Out", Reshape(y, shape));
}

const OperatorFamily kDense("Fully connected", [] {
  Operator("fc", "activation(Input @ W + Bias), Input being flattened after in_num_col_dims axes.")
      .Input("Input")
      .Input("W")
      .Input("Bias", kOptional)
      .Output("Out")
      .Attr("in_num_col_dims", 1)
      .Choice("activation_type", {"", "relu"})
      .Attr("padding_weights", false)
      .ShareLod("Input", "Out")
      .Lower(LowerFullyConnected);
});

}  // namespace
}  // namespace refluid
