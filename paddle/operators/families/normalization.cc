#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

// The input `slot`, which has one number for each element of x's last axis, at x's rank.
Value PerFeature(const Lowering& op, std::string_view slot, Value x) {
  const Value numbers = op.In(slot);
  Require(numbers.size() == x.dim(-1), slot, " has ", numbers.size(), " elements, but X has ",
          x.dim(-1), " features to normalize.");
  Dims shape(x.rank(), 1);
  shape.back() = numbers.size();
  return Reshape(numbers, shape);
}

Value Flat(Value x) { return Reshape(x, {x.size()}); }

Value Blend(Value running, Value batch, Value momentum) {
  return running * momentum + batch * (1 - momentum);
}

void LowerBatchNorm(Lowering& op) {
  const Value input = op.In("X");
  RequireFloating(input, "X");
  Require(input.rank() >= 2, "X has shape ", input.shape(),
          ", but needs a batch axis and a channel axis.");
  const int channel_axis = op.String("data_layout") == "NHWC" ? -1 : 1;
  // Half-precision images have float32 parameters.
  const bool is_half = SizeOf(input.dtype()) == 2;
  const Value x =
      Cast(MoveAxis(input, channel_axis, -1), is_half ? DType::kFloat32 : input.dtype());
  Axes batch_axes = AllAxes(x);
  batch_axes.pop_back();

  const bool training =
      (!op.Bool("is_test") || op.Bool("trainable_statistics")) && !op.Bool("use_global_stats");
  const Moments running{PerFeature(op, "Mean", x), PerFeature(op, "Variance", x)};
  const auto [mean, variance] = training ? MeanAndVariance(x, batch_axes) : running;
  const Value deviation = Sqrt(variance + op.Float("epsilon"));
  Value y = (x - mean) * (PerFeature(op, "Scale", x) / deviation) + PerFeature(op, "Bias", x);

  Moments kept{op.In("Mean"), op.In("Variance")};
  if (training) {
    const Value momentum = op.Number("momentum", "MomentumTensor", x.dtype());
    Moments blended{Blend(Flat(running.mean), Flat(mean), momentum),
                    Blend(Flat(running.variance), Flat(variance), momentum)};
    // One value per channel has no spread: as in Fluid, it passes through and is not counted.
    const Dim count = Product(x.shape(), 0, x.rank() - 1);
    if (!Known(count > 1)) {
      const Value enough = Greater(SizeToValue(count, DType::kInt64), 1);
      y = Where(enough, y, x);
      blended = {Where(enough, blended.mean, Flat(running.mean)),
                 Where(enough, blended.variance, Flat(running.variance))};
    }
    kept = blended;
  }
  op.Set("Y", MoveAxis(Cast(y, input.dtype()), -1, channel_axis));
  op.Set("MeanOut", kept.mean);
  op.Set("VarianceOut", kept.variance);
  op.Set("SavedMean", Flat(mean));
  op.Set("SavedVariance", Flat(1 / deviation));
}

void LowerLayerNorm(Lowering& op) {
  const Value input = op.In("X");
  RequireFloating(input, "X");
  const int64_t begin = op.Int("begin_norm_axis");
  Require(0 < begin && begin < input.rank(), "begin_norm_axis is ", begin,
          ", but must be at least 1 and below the rank of X, ", input.rank(), ".");
  Dims shape(input.shape().begin(), input.shape().begin() + begin);
  shape.push_back(Product(input.shape(), static_cast<int>(begin), input.rank()));
  const Value x = Reshape(input, shape);
  const auto weights = [&](std::string_view slot, double absent) {
    return op.Has(slot) ? Flat(PerFeature(op, slot, x)) : Full({x.dim(-1)}, absent, x.dtype());
  };
  const Value y = LayerNorm(x, weights("Scale", 1), weights("Bias", 0), op.Float("epsilon"));
  const auto [mean, variance] = MeanAndVariance(x, {-1});
  op.Set("Y", Reshape(y, input.shape()));
  op.Set("Mean", Flat(mean));
  op.Set("Variance", Flat(variance));
}

void LowerNorm(Lowering& op) {
  const Value x = op.In("X");
  const Value norm = Sqrt(Sum(Square(x), {op.Int("axis")}) + op.Float("epsilon"));
  op.Set("Out", x / norm);
  op.Set("Norm", norm);
}

const OperatorFamily kNormalization("Normalization", [] {
  Operator("batch_norm",
           "Normalizes each channel: in training by the batch's mean and biased variance, which "
           "the running Mean and Variance follow, and otherwise by those.")
      .Input("X")
      .Input("Scale")
      .Input("Bias")
      .Input("Mean", kNoGradient)
      .Input("Variance", kNoGradient)
      .Input("MomentumTensor", kOptional | kNoGradient)
      .Output("Y")
      .Output("MeanOut", kNoGradient)
      .Output("VarianceOut", kNoGradient)
      .Output("SavedMean", kIntermediate | kNoGradient)
      .Output("SavedVariance", kIntermediate | kNoGradient)
      .Attr("is_test", false)
      .Attr("momentum", 0.9F)
      .Attr("epsilon", 1e-5F)
      .Choice("data_layout", {"NCHW", "NHWC"})
      .Attr("use_global_stats", false)
      .Attr("trainable_statistics", false)
      .ShareLod("X", "Y")
      .Lower(LowerBatchNorm);

  Operator("layer_norm",
           "Normalizes over all axes from begin_norm_axis on. Scale and Bias are flat.")
      .Input("X")
      .Input("Scale", kOptional)
      .Input("Bias", kOptional)
      .Output("Y")
      .Output("Mean", kIntermediate | kNoGradient)
      .Output("Variance", kIntermediate | kNoGradient)
      .Attr("epsilon", 1e-5F)
      .Attr("begin_norm_axis", 1)
      .ShareLod("X", "Y")
      .Lower(LowerLayerNorm);

  Operator("norm", "X / sqrt(sum(X^2) + epsilon), the sum running along axis.")
      .Input("X")
      .Output("Out")
      .Output("Norm", kIntermediate | kNoGradient)
      .RequiredAttr<int>("axis")
      .Attr("epsilon", 1e-10F)
      .Lower(LowerNorm);
});

}  // namespace
}  // namespace refluid
