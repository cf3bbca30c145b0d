#include <optional>
#include <vector>

#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

// Sets Out to `formula` of X. Selected rows stay so, and are merged first unless it is linear.
template <typename Formula>
void MapStoredValues(Lowering& op, bool is_linear, Formula formula) {
  const std::optional<SparseRows> given = op.SparseIn("X");
  if (!given) return op.Set("Out", formula(op.In("X")));
  SparseRows x = is_linear ? *given : MergeRows(*given);
  x.values = formula(x.values);
  op.Set("Out", x);
}

void LowerScale(Lowering& op) {
  MapStoredValues(op, /*is_linear=*/true, [&](Value x) {
    const Value scale = op.Number("scale", "ScaleTensor", x.dtype());
    const double bias = op.Float("bias");
    return op.Bool("bias_after_scale") ? x * scale + bias : (x + bias) * scale;
  });
}

void LowerClip(Lowering& op) {
  Require(op.Has("Min") || op.Has("Max") || op.Float("min") <= op.Float("max"), "min is ",
          op.Float("min"), ", which is above max, ", op.Float("max"), ".");
  MapStoredValues(op, /*is_linear=*/false, [&](Value x) {
    return Clip(x, op.Number("min", "Min", x.dtype()), op.Number("max", "Max", x.dtype()));
  });
}

void LowerClipByNorm(Lowering& op) {
  const double limit = op.Float("max_norm");
  Require(limit > 0, "max_norm is ", limit, ", but must be positive.");
  MapStoredValues(op, /*is_linear=*/false, [&](Value x) {
    const Value norm = Sqrt(Sum(Square(x), AllAxes(x)));
    return x * Where(Greater(norm, limit), limit / norm, 1);
  });
}

Dims DenseShape(const Content& content) {
  Dims shape = content.tensor.shape();
  if (content.rows) shape[0] = content.height;
  return shape;
}

void LowerSum(Lowering& op) {
  const std::vector<Content>& terms = op.Contents("X");
  Value dense;
  Values rows;
  Values values;
  for (const Content& term : terms) {
    Require(SameShape(DenseShape(term), DenseShape(terms[0])),
            "The terms must have one shape, not ", DenseShape(terms[0]), " and ", DenseShape(term),
            ".");
    if (term.rows) {
      rows.push_back(term.rows);
      values.push_back(term.tensor);
    } else {
      dense = dense ? dense + term.tensor : term.tensor;
    }
  }
  if (rows.empty()) return op.Set("Out", dense);
  const SparseRows sparse{Concat(rows, 0), Concat(values, 0), DenseShape(terms[0])[0]};
  if (!dense) return op.Set("Out", sparse);
  op.Set("Out", ScatterAddRows(dense, sparse.rows, sparse.values));
}

SparseRows RequireSparse(const Lowering& op) {
  const std::optional<SparseRows> x = op.SparseIn("X");
  if (!x) Fail<ErrorKind::kType>("X is a dense tensor, but must be selected rows.");
  return *x;
}

void LowerGetTensor(Lowering& op) {
  const SparseRows x = RequireSparse(op);
  const Value used = Cast(GreaterEqual(x.rows, 0), DType::kInt64);
  const Dim count = ValueToSizes(Sum(used, {0})).at(0);
  op.Set("Out", GatherRows(x.values, TopIndices(used, count, /*largest=*/true)));
}

const OperatorFamily kArithmetic("Scaling, summing and clipping", [] {
  Operator("scale", "scale * X + bias, or scale * (X + bias). Selected rows stay so.")
      .Input("X")
      .Input("ScaleTensor", kOptional | kNoGradient)
      .Output("Out")
      .Attr("scale", 1.0F)
      .Attr("bias", 0.0F)
      .Attr("bias_after_scale", true)
      .ShareLod("X", "Out")
      .Lower(LowerScale);

  Operator("sum", "Adds tensors of one shape. If all are selected rows, so is the result.")
      .Input("X", kList)
      .Output("Out")
      .ShareLod("X", "Out")
      .Lower(LowerSum);

  Operator("increment", "X + step, for an X of one element.")
      .Input("X")
      .Output("Out")
      .Attr("step", 1.0F)
      .ShareLod("X", "Out")
      .Lower([](Lowering& op) {
        const Value x = op.In("X");
        Require(x.size() == 1, "X must have one element, but is ", x, ".");
        op.Set("Out", x + op.Float("step"));
      });

  Operator("cast", "X as `out_dtype`. Floats truncate to integers.")
      .Input("X")
      .Output("Out")
      .Attr("in_dtype", -1)
      .RequiredAttr<int>("out_dtype")
      .ShareLod("X", "Out")
      .Lower([](Lowering& op) { op.Set("Out", Cast(op.In("X"), op.Type("out_dtype"))); });

  Operator("clip", "X limited to [min, max]. Selected rows stay so.")
      .Input("X")
      .Input("Min", kOptional | kNoGradient)
      .Input("Max", kOptional | kNoGradient)
      .Output("Out")
      .RequiredAttr<float>("min")
      .RequiredAttr<float>("max")
      .ShareLod("X", "Out")
      .Lower(LowerClip);

  Operator("clip_by_norm",
           "X scaled down to an L2 norm of at most max_norm. Selected rows stay so.")
      .Input("X")
      .Output("Out")
      .RequiredAttr<float>("max_norm")
      .ShareLod("X", "Out")
      .NoGradient()
      .Lower(LowerClipByNorm);

  Operator("merge_selected_rows", "The same selected rows, with the repeated ones added up.")
      .Input("X")
      .Output("Out")
      .NoGradient()
      .Lower([](Lowering& op) { op.Set("Out", MergeRows(RequireSparse(op))); });

  Operator("get_tensor_from_selected_rows", "The rows that X stores, as a dense tensor.")
      .Input("X")
      .Output("Out")
      .NoGradient()
      .Lower(LowerGetTensor);
});

}  // namespace
}  // namespace refluid
