#include <optional>
#include <string>
#include <utility>

#include "paddle/operators/families/unused_axis.h"
#include "paddle/operators/lowering.h"
#include "paddle/operators/release.h"

namespace refluid {
namespace {

Operator Binary(std::string type, std::string summary) {
  return Operator(std::move(type), std::move(summary))
      .Input("X")
      .Input("Y")
      .Output("Out")
      .Attr("axis", -1)
      .ShareLod("X", "Out");
}

// Fluid's rule: the axes of the operand of lower rank start at `axis` of the other, and trailing
// ones may hang over the end. -1 lines up the last axes, as in NumPy.
Value AlignAt(Value small, int rank, int64_t axis) {
  if (axis == -1) return small;
  Require(0 <= axis && axis < rank, "axis is ", axis, ", but must be -1 or in [0, ", rank, ").");
  Dims shape = small.shape();
  for (size_t i = rank - axis; i < shape.size(); ++i) {
    Require(shape[i] == 1, small, " does not fit into rank ", rank, " at axis ", axis, ".");
  }
  shape.resize(rank - axis, 1);
  return Reshape(small, shape);
}

template <typename Formula>
auto Broadcasting(Formula formula) {
  return [formula](Lowering& op) {
    Value x = op.In("X");
    Value y = op.In("Y");
    RequireSameDType(x, y);
    const int64_t axis = op.Int("axis");
    if (x.rank() > y.rank()) {
      y = AlignAt(y, x.rank(), axis);
    } else if (x.rank() < y.rank()) {
      x = AlignAt(x, y.rank(), axis);
    } else {
      CheckUnusedAxis(x, axis);  // Equal ranks line up as they are.
    }
    op.Set("Out", formula(x, y));
  };
}

// For a formula that keeps zeros: selected rows and a single number give selected rows.
template <typename Formula>
auto Scaling(Formula formula) {
  return [formula](Lowering& op) {
    std::optional<SparseRows> x = op.SparseIn("X");
    if (!x || !Known(op.In("Y").size() == 1)) return Broadcasting(formula)(op);
    CheckUnusedAxis(x->values, op.Int("axis"));
    x->values = formula(x->values, Reshape(op.In("Y"), {}));
    op.Set("Out", *x);
  };
}

Value CheckedDivisor(Value y) {
  if (IsInteger(y.dtype())) CheckElements(NotEqual(y, 0), y, "Integer division by zero.");
  return y;
}

Value Divide(Value x, Value y) { return x / CheckedDivisor(y); }

// Whether truncating x / y, which leaves `remainder`, rounds up.
Value RoundsUp(Value remainder, Value y) { return Less(Sign(remainder) * Sign(y), 0); }

// Fluid's integer quotients truncate, as in C. Paddle 2.x rounds them down, as Python does.
void LowerModulo(Lowering& op) {
  Broadcasting([&](Value x, Value y) {
    const Value remainder = Remainder(x, CheckedDivisor(y));
    if (IsInteger(x.dtype()) && !SavedByPaddle2(op)) return remainder;
    return Where(RoundsUp(remainder, y), remainder + y, remainder);
  })(op);
}

void LowerFloorDivide(Lowering& op) {
  Broadcasting([&](Value x, Value y) {
    if (SavedByPaddle2(op) && IsFloating(x.dtype())) return Floor(x / y);
    RequireInteger(x, "X");
    const Value quotient = Divide(x, y);
    if (!SavedByPaddle2(op)) return quotient;
    return Where(RoundsUp(Remainder(x, y), y), quotient - 1, quotient);
  })(op);
}

// Fluid takes floats this close for equal.
Value FluidEqual(Value x, Value y) {
  return IsFloating(x.dtype()) ? Or(Equal(x, y), Less(Abs(x - y), 1e-8)) : Equal(x, y);
}

const OperatorFamily kArithmetic("Element-wise arithmetic", [] {
  Binary("elementwise_add", "X + Y. The axes of the lower rank start at `axis` of the higher.")
      .Lower(Broadcasting([](Value x, Value y) { return x + y; }));
  Binary("elementwise_sub", "X - Y").Lower(Broadcasting([](Value x, Value y) { return x - y; }));
  Binary("elementwise_mul", "X * Y").Lower(Scaling([](Value x, Value y) { return x * y; }));
  Binary("elementwise_div", "X / Y. Integers truncate.").Lower(Scaling(Divide));
  Binary("elementwise_max", "max(X, Y)").Lower(Broadcasting(Maximum));
  Binary("elementwise_min", "min(X, Y)").Lower(Broadcasting(Minimum));
  Binary("elementwise_pow", "X^Y").Lower(Broadcasting(Pow));

  Binary("elementwise_mod", "The remainder, with the sign of an integer X or of a floating Y.")
      .NoGradient()
      .Lower(LowerModulo);

  Binary("elementwise_floordiv", "X / Y for integers. Despite the name, it truncates.")
      .NoGradient()
      .Lower(LowerFloorDivide);
});

const OperatorFamily kLogic("Comparisons and logic", [] {
  const auto predicate = [](const char* type, const char* summary, auto formula) {
    Binary(type, summary).NoGradient().Lower(Broadcasting(formula));
  };
  predicate("equal", "X == Y. Floats less than 1e-8 apart are equal.", FluidEqual);
  predicate("not_equal", "The opposite of `equal`.",
            [](Value x, Value y) { return Not(FluidEqual(x, y)); });
  predicate("less_than", "X < Y", Less);
  predicate("less_equal", "X <= Y", LessEqual);
  predicate("greater_than", "X > Y", Greater);
  predicate("greater_equal", "X >= Y", GreaterEqual);
  predicate("logical_and", "X and Y", And);
  predicate("logical_or", "X or Y", Or);
  predicate("logical_xor", "X or Y, but not both.",
            [](Value x, Value y) { return And(Or(x, y), Not(And(x, y))); });

  Operator("logical_not", "not X")
      .Input("X")
      .Output("Out")
      .ShareLod("X", "Out")
      .NoGradient()
      .Lower([](Lowering& op) { op.Set("Out", Not(op.In("X"))); });
});

}  // namespace
}  // namespace refluid
