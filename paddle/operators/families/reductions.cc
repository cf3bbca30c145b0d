#include <limits>
#include <set>
#include <string>
#include <utility>

#include "paddle/graph/builder/vector_norm.h"
#include "paddle/operators/families/unused_axis.h"
#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

using Reducer = Value (*)(Value, const Axes&);

Operator Reduction(std::string type, std::string summary) {
  return Operator(std::move(type), std::move(summary))
      .Input("X")
      .Output("Out")
      .Attr("dim", std::vector<int>{0})
      .Attr("keep_dim", false)
      .Attr("reduce_all", false)
      .Attr("out_dtype", -1);
}

auto Reducing(Reducer reduce) {
  return [reduce](Lowering& op) {
    const Value x = op.Int("out_dtype") < 0 ? op.In("X") : Cast(op.In("X"), op.Type("out_dtype"));
    for (const int64_t axis : op.Ints("dim")) CheckUnusedAxis(x, axis);
    const bool all = op.Bool("reduce_all") || op.Ints("dim").empty();
    std::set<int64_t> axes;
    for (const int64_t axis : all ? AllAxes(x) : op.Ints("dim")) axes.insert(x.Axis(axis));
    Value result = reduce(x, {axes.begin(), axes.end()});
    if (!op.Bool("keep_dim")) {
      Dims kept;
      for (int axis = 0; axis < x.rank(); ++axis) {
        if (!axes.contains(axis)) kept.push_back(x.dim(axis));
      }
      result = Reshape(result, kept);
    }
    // ShareLod would also give the LoD to the sum over a batch of one row.
    if (axes.contains(0)) return op.Set("Out", result);
    op.Set("Out", Content{.tensor = result, .lod = op.Contents("X")[0].lod});
  };
}

Value MeanOfAnyType(Value x, const Axes& axes) {
  if (IsFloating(x.dtype())) return Mean(x, axes);
  const Value sum = Sum(x, axes);
  return sum / SizeToValue(x.size() / sum.size(), x.dtype());
}

Value RequireBool(Value x) {
  Require<ErrorKind::kType>(x.dtype() == DType::kBool, "X must be bool, but is ", x, ".");
  return x;
}

Value All(Value x, const Axes& axes) { return ReduceMin(RequireBool(x), axes); }
Value Any(Value x, const Axes& axes) { return ReduceMax(RequireBool(x), axes); }

void DeclareTest(const char* type, const char* summary, Reducer reduce, Value (*test)(Value)) {
  Operator(type, summary).Input("X").Output("Out").NoGradient().Lower([=](Lowering& op) {
    const Value x = op.In("X");
    const Value floats = IsFloating(x.dtype()) ? x : Cast(x, DType::kFloat32);
    op.Set("Out", Reshape(reduce(test(floats), AllAxes(x)), {1}));
  });
}

void LowerCumsum(Lowering& op) {
  const int64_t axis = op.Int("axis");
  const auto orient = [&](Value x) { return op.Bool("reverse") ? Reverse(x, axis) : x; };
  const Value input = op.In("X");
  Value sums =
      CumulativeSum(orient(op.Bool("flatten") ? Reshape(input, {input.size()}) : input), axis);
  if (op.Bool("exclusive")) sums = Slice(Pad(sums, axis, 1, 0), axis, 0, sums.dim(axis));
  op.Set("Out", orient(sums));
}

const OperatorFamily kReductions("Reductions", [] {
  Reduction("reduce_sum", "The sum over the axes `dim`, or over all.").Lower(Reducing(Sum));
  Reduction("reduce_mean", "The mean. Integers truncate.").Lower(Reducing(MeanOfAnyType));
  Reduction("reduce_prod", "The product.").Lower(Reducing(ReduceProduct));
  Reduction("reduce_max", "The maximum. Ties all get the gradient.").Lower(Reducing(ReduceMax));
  Reduction("reduce_min", "The minimum. Ties all get the gradient.").Lower(Reducing(ReduceMin));
  Reduction("frobenius_norm", "The root of the sum of squares.")
      .Lower(Reducing([](Value x, const Axes& axes) { return VectorNorm(x, axes, 2); }));
  Reduction("reduce_all", "Whether all are true.").NoGradient().Lower(Reducing(All));
  Reduction("reduce_any", "Whether any is true.").NoGradient().Lower(Reducing(Any));

  Operator("mean", "The mean of all elements.").Input("X").Output("Out").Lower([](Lowering& op) {
    const Value x = op.In("X");
    RequireFloating(x, "X");
    op.Set("Out", Reshape(Mean(x, AllAxes(x)), {}));
  });

  Operator("cumsum", "Running sums along `axis`. Exclusive ones leave out their own element.")
      .Input("X")
      .Output("Out")
      .Attr("axis", -1)
      .Attr("exclusive", false)
      .Attr("reverse", false)
      .Attr("flatten", false)
      .ShareLod("X", "Out")
      .Lower(LowerCumsum);

  DeclareTest("isfinite", "Whether all elements are finite.", All, IsFinite);
  DeclareTest("isnan", "Whether any element is NaN.", Any, [](Value x) { return NotEqual(x, x); });
  DeclareTest("isinf", "Whether any element is infinite.", Any,
              [](Value x) { return Equal(Abs(x), std::numeric_limits<double>::infinity()); });
});

}  // namespace
}  // namespace refluid
