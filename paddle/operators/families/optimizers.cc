#include <optional>
#include <string>

#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

// What a sparse gradient means for the rows that it lacks.
enum class AbsentRows { kZeroGradient, kUntouched };

// Lets one formula serve dense and sparse gradients: it reads and writes either whole tensors, or
// only the gradient's rows of them.
class Update {
 public:
  Update(Lowering& op, AbsentRows absent) : op_(op) {
    RequireLikeParam(op, "Grad");
    const std::optional<SparseRows> sparse = op.SparseIn("Grad");
    if (sparse && absent == AbsentRows::kUntouched) {
      const SparseRows merged = MergeRows(*sparse);
      rows_ = merged.rows;
      gradient_ = merged.values;
    } else {
      gradient_ = op.In("Grad");
    }
  }

  Value gradient() const { return gradient_; }

  Value Read(const std::string& slot) const {
    RequireLikeParam(op_, slot);
    return rows_ ? GatherRows(op_.In(slot), rows_) : op_.In(slot);
  }

  void Write(const std::string& slot, Value value) {
    op_.Set(slot + "Out", rows_ ? ScatterRows(op_.In(slot), rows_, value) : value);
  }

  static void RequireLikeParam(const Lowering& op, const std::string& slot) {
    const Value param = op.In("Param");
    const Value value = op.In(slot);
    RequireFloating(param, "Param");
    Require(SameShape(value.shape(), param.shape()), slot, " is ", value,
            ", but must have the shape of Param, ", param, ".");
  }

 private:
  Lowering& op_;
  Value rows_;
  Value gradient_;
};

// The one element of an input, in the parameter's dtype: schedules are always float32.
Value Factor(const Lowering& op, const std::string& slot) {
  const Value value = op.In(slot);
  Require(value.size() == 1, slot, " is ", value, ", but must have one element.");
  return Cast(Reshape(value, {}), op.In("Param").dtype());
}

Value MovingAverage(Value average, Value sample, Value decay) {
  return decay * average + (1.0 - decay) * sample;
}

// The update is linear, so repeated rows need no merging.
void LowerSgd(Lowering& op) {
  Update::RequireLikeParam(op, "Grad");
  const Value param = op.In("Param");
  const Value rate = Factor(op, "LearningRate");
  if (const std::optional<SparseRows> sparse = op.SparseIn("Grad")) {
    op.Set("ParamOut", ScatterAddRows(param, sparse->rows, -rate * sparse->values));
  } else {
    op.Set("ParamOut", param - rate * op.In("Grad"));
  }
}

void LowerMomentum(Lowering& op) {
  Update update(op, AbsentRows::kZeroGradient);
  const double mu = op.Float("mu");
  const Value velocity = mu * update.Read("Velocity") + update.gradient();
  const Value direction = op.Bool("use_nesterov") ? update.gradient() + mu * velocity : velocity;
  update.Write("Velocity", velocity);
  update.Write("Param", update.Read("Param") - Factor(op, "LearningRate") * direction);
}

// As in Fluid 1.8, epsilon is added to the root of the uncorrected second moment.
void LowerAdam(Lowering& op) {
  Update update(op, op.Bool("lazy_mode") ? AbsentRows::kUntouched : AbsentRows::kZeroGradient);
  const DType dtype = op.In("Param").dtype();
  const Value beta1 = op.Number("beta1", "Beta1Tensor", dtype);
  const Value beta2 = op.Number("beta2", "Beta2Tensor", dtype);
  const Value power1 = Factor(op, "Beta1Pow");
  const Value power2 = Factor(op, "Beta2Pow");
  const Value rate = Factor(op, "LearningRate") * Sqrt(1.0 - power2) / (1.0 - power1);

  const Value first = MovingAverage(update.Read("Moment1"), update.gradient(), beta1);
  const Value second = MovingAverage(update.Read("Moment2"), Square(update.gradient()), beta2);
  const Value direction = first / (Sqrt(second) + op.Float("epsilon"));
  update.Write("Moment1", first);
  update.Write("Moment2", second);
  update.Write("Param", update.Read("Param") - rate * direction);
  op.Set("Beta1PowOut", power1 * beta1);
  op.Set("Beta2PowOut", power2 * beta2);
}

void LowerAdagrad(Lowering& op) {
  Update update(op, AbsentRows::kUntouched);
  const Value moment = update.Read("Moment") + Square(update.gradient());
  const Value direction = update.gradient() / (Sqrt(moment) + op.Float("epsilon"));
  update.Write("Moment", moment);
  update.Write("Param", update.Read("Param") - Factor(op, "LearningRate") * direction);
}

void LowerRmsProp(Lowering& op) {
  Update update(op, AbsentRows::kZeroGradient);
  const Value gradient = update.gradient();
  const Value decay = Scalar(op.Float("decay"), gradient.dtype());
  Value spread = MovingAverage(update.Read("MeanSquare"), Square(gradient), decay);
  update.Write("MeanSquare", spread);
  Value mean = update.Read("MeanGrad");
  if (op.Bool("centered")) {
    mean = MovingAverage(mean, gradient, decay);
    spread = spread - Square(mean);
  }
  update.Write("MeanGrad", mean);

  const Value step = op.Float("momentum") * update.Read("Moment") +
                     Factor(op, "LearningRate") * gradient / Sqrt(spread + op.Float("epsilon"));
  update.Write("Moment", step);
  update.Write("Param", update.Read("Param") - step);
}

// An optimizer, with an input and an output for the parameter and for each piece of state.
Operator Optimizer(const char* type, const char* summary,
                   std::initializer_list<std::string> state) {
  Operator op(type, summary);
  op.Input("Param").Input("Grad").Input("LearningRate").Output("ParamOut").NoGradient();
  for (const std::string& slot : state) op.Input(slot).Output(slot + "Out");
  return op;
}

const OperatorFamily kOptimizers("Optimizers", [] {
  Optimizer("sgd", "Param - LearningRate * Grad.", {}).Lower(LowerSgd);

  Optimizer("momentum", "Steps along Velocity = mu * Velocity + Grad.", {"Velocity"})
      .RequiredAttr<float>("mu")
      .Attr("use_nesterov", false)
      .Lower(LowerMomentum);

  Optimizer("adam", "Adam. With lazy_mode, a sparse gradient moves only its own rows.",
            {"Moment1", "Moment2", "Beta1Pow", "Beta2Pow"})
      .Input("Beta1Tensor", kOptional)
      .Input("Beta2Tensor", kOptional)
      .Attr("beta1", 0.9F)
      .Attr("beta2", 0.999F)
      .Attr("epsilon", 1e-8F)
      .Attr("lazy_mode", false)
      .Lower(LowerAdam);

  Optimizer("adagrad", "Divides each step by the root of the summed squared gradients.", {"Moment"})
      .Attr("epsilon", 1e-6F)
      .Lower(LowerAdagrad);

  Optimizer("rmsprop", "Divides each step by the root of a moving average of squared gradients.",
            {"Moment", "MeanSquare", "MeanGrad"})
      .Attr("epsilon", 1e-10F)
      .Attr("decay", 0.9F)
      .Attr("momentum", 0.0F)
      .Attr("centered", false)
      .Lower(LowerRmsProp);
});

}  // namespace
}  // namespace refluid
