#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

void LowerAccuracy(Lowering& op) {
  const Value guesses = op.In("Indices");
  RequireInteger(guesses, "Indices");
  RequireInteger(op.In("Label"), "Label");
  Require(guesses.rank() == 2, "The predictions have ", guesses.rank(),
          " axes, but must be [samples, classes].");
  const Dim samples = guesses.dim(0);
  Require(op.In("Label").size() == samples, "Label has shape ", op.In("Label").shape(),
          ", but must have one element for each of the ", samples, " samples.");
  const Value label = Cast(Reshape(op.In("Label"), {samples, 1}), DType::kInt64);
  CheckElements(GreaterEqual(label, 0), label, "label {value} in row {row} is negative.");

  const Value hits = ReduceMax(Equal(Cast(guesses, DType::kInt64), label), {1});
  const Value correct = Reshape(Sum(Cast(hits, DType::kInt32), {0}), {1});
  op.Set("Accuracy",
         DivideOrZero(Cast(correct, DType::kFloat32), SizeToValue(samples, DType::kFloat32)));
  op.Set("Correct", correct);
  op.Set("Total", SizeToValue(samples, DType::kInt32));
}

const OperatorFamily kMetrics("Metrics", [] {
  Operator("accuracy", "The share of samples whose Label is among the Indices that top_k found.")
      .Input("Out")
      .Input("Indices")
      .Input("Label")
      .Output("Accuracy")
      .Output("Correct")
      .Output("Total")
      .NoGradient()
      .Lower(LowerAccuracy);
});

}  // namespace
}  // namespace refluid
