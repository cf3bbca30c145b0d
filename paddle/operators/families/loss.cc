#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

// The floating input `slot`, which must be shaped like the input `like`. A loss never broadcasts:
// [n, 1] against [n] would silently compare every pair.
Value ShapedLike(const Lowering& op, std::string_view slot, std::string_view like) {
  const Value value = op.In(slot);
  const Dims& shape = op.In(like).shape();
  RequireFloating(value, slot);
  Require(SameShape(value.shape(), shape), slot, " has shape ", value.shape(),
          ", but must have the shape of ", like, ", ", shape, ".");
  return Reshape(value, shape);
}

Value Huber(Value error, double delta) {
  const Value distance = Abs(error);
  return Where(LessEqual(distance, delta), 0.5 * Square(error), delta * (distance - 0.5 * delta));
}

void LowerHuber(Lowering& op) {
  const Value residual = ShapedLike(op, "Y", "X") - op.In("X");
  op.Set("Residual", residual);
  op.Set("Out", Huber(residual, op.Float("delta")));
}

void LowerSmoothL1(Lowering& op) {
  Value difference = op.In("X") - ShapedLike(op, "Y", "X");
  if (op.Has("InsideWeight")) difference = difference * ShapedLike(op, "InsideWeight", "X");
  const double sharpness = op.Float("sigma") * op.Float("sigma");
  Require(sharpness > 0, "sigma is ", op.Float("sigma"), ", but must be a number other than 0.");
  Value loss = Huber(difference, 1 / sharpness) * sharpness;
  if (op.Has("OutsideWeight")) loss = loss * ShapedLike(op, "OutsideWeight", "X");
  op.Set("Diff", difference);
  op.Set("Out", Sum(Flatten2D(loss, 1), {1}));
}

void LowerLogLoss(Lowering& op) {
  const Value p = op.In("Predicted");
  const Value label = ShapedLike(op, "Labels", "Predicted");
  const double epsilon = op.Float("epsilon");
  op.Set("Loss", -label * Log(p + epsilon) - (1 - label) * Log(1 - p + epsilon));
}

void LowerKlDivergence(Lowering& op) {
  const Value x = op.In("X");
  const Value target = ShapedLike(op, "Target", "X");
  const Value terms = Where(LessEqual(target, 0), 0, target * (Log(target) - x));
  const std::string reduction = op.String("reduction");
  if (reduction == "none") return op.Set("Loss", terms);
  const Dim divisor = reduction == "mean" ? x.size() : reduction == "batchmean" ? x.dim(0) : 1;
  op.Set("Loss", Reshape(Sum(terms, AllAxes(x)), {1}) / SizeToValue(divisor, x.dtype()));
}

void LowerMarginRank(Lowering& op) {
  const Value lead = op.In("X1") - ShapedLike(op, "X2", "X1");
  const Value loss = Relu(op.Float("margin") - ShapedLike(op, "Label", "X1") * lead);
  op.Set("Out", loss);
  op.Set("Activated", Cast(Greater(loss, 0), loss.dtype()));
}

const OperatorFamily kLoss("Other losses", [] {
  Operator("huber_loss", "r^2 / 2 where |r| <= delta, else delta * (|r| - delta / 2); r = Y - X.")
      .Input("X")
      .Input("Y")
      .Output("Residual", kIntermediate | kNoGradient)
      .Output("Out")
      .RequiredAttr<float>("delta")
      .ShareLod("X", "Out")
      .Lower(LowerHuber);

  Operator("smooth_l1_loss",
           "Each sample's sum of OutsideWeight * f(InsideWeight * (X - Y)), where f(d) is "
           "(sigma * d)^2 / 2 for |d| < 1 / sigma^2, else |d| - 1 / (2 * sigma^2).")
      .Input("X")
      .Input("Y")
      .Input("InsideWeight", kOptional | kNoGradient)
      .Input("OutsideWeight", kOptional | kNoGradient)
      .Output("Diff", kIntermediate | kNoGradient)
      .Output("Out")
      .Attr("sigma", 1.0F)
      .Lower(LowerSmoothL1);

  Operator("log_loss",
           "-Labels * log(Predicted + epsilon) - (1 - Labels) * log(1 - Predicted + epsilon).")
      .Input("Predicted")
      .Input("Labels", kNoGradient)
      .Output("Loss")
      .RequiredAttr<float>("epsilon")
      .ShareLod("Predicted", "Loss")
      .Lower(LowerLogLoss);

  Operator("kldiv_loss", "Target * (log(Target) - X) where Target is positive, else 0, reduced.")
      .Input("X")
      .Input("Target", kNoGradient)
      .Output("Loss")
      .Choice("reduction", {"mean", "batchmean", "sum", "none"})
      .Lower(LowerKlDivergence);

  Operator("margin_rank_loss", "max(0, margin - Label * (X1 - X2)).")
      .Input("X1")
      .Input("X2")
      .Input("Label", kNoGradient)
      .Output("Activated", kIntermediate | kNoGradient)
      .Output("Out")
      .Attr("margin", 0.0F)
      .Lower(LowerMarginRank);
});

}  // namespace
}  // namespace refluid
