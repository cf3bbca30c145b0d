#include <algorithm>

#include "paddle/operators/families/unused_axis.h"
#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

void SetBest(Lowering& op, int64_t axis, Dim count, bool largest) {
  const Value x = MoveAxis(op.In("X"), axis, -1);
  const Value indices = TopIndices(x, count, largest);
  op.Set("Out", MoveAxis(TakeLastAxis(x, indices), -1, axis));
  op.Set("Indices", MoveAxis(indices, -1, axis));
}

void SetTopK(Lowering& op, int64_t axis, bool largest) {
  const Dim k = ValueToSizes(op.Number("k", "K", DType::kInt64))[0];
  const Dim width = op.In("X").dim(axis);
  Require(k >= 1 && k <= width, "k is ", k, ", but must be in [1, ", width, "].");
  SetBest(op, axis, k, largest);
}

Operator TopK(const char* type, const char* summary) {
  return Operator(type, summary)
      .Input("X")
      .Input("K", kOptional)
      .Output("Out")
      .Output("Indices")
      .Attr("k", 1)
      .ShareLod("X", "Out")
      .ShareLod("X", "Indices");
}

void LowerArgsort(Lowering& op) {
  SetBest(op, op.Int("axis"), op.In("X").dim(op.Int("axis")), op.Bool("descending"));
}

void DeclareArgBest(const char* type, const char* summary, bool largest) {
  Operator(type, summary)
      .Input("X")
      .Output("Out")
      .RequiredAttr<int64_t>("axis")
      .Attr("keepdims", false)
      .Attr("flatten", false)
      .Attr("dtype", -1)
      .NoGradient()
      .Lower([largest](Lowering& op) {
        const Value input = op.In("X");
        const bool flatten = op.Bool("flatten");
        CheckUnusedAxis(input, op.Int("axis"));
        const int64_t axis = flatten ? -1 : op.Int("axis");
        Dims flat(op.Bool("keepdims") ? std::max(input.rank(), 1) : 1, 1);
        flat.back() = input.size();
        const Value x = flatten ? Reshape(input, flat) : MoveAxis(input, axis, -1);
        Require(x.dim(-1) > 0, "X has no elements along axis ", axis, ".");
        Value index = TopIndices(x, 1, largest);
        if (op.Int("dtype") >= 0) index = Cast(index, op.Type("dtype"));
        op.Set("Out", op.Bool("keepdims") ? MoveAxis(index, -1, axis) : Squeeze(index, -1));
      });
}

const OperatorFamily kSorting("Sorting", [] {
  TopK("top_k", "The k largest elements along the last axis, in order, and their positions.")
      .Lower([](Lowering& op) { SetTopK(op, -1, /*largest=*/true); });

  TopK("top_k_v2", "`top_k` along `axis`, of the largest or the smallest.")
      .Attr("axis", -1)
      .Attr("largest", true)
      .Lower([](Lowering& op) { SetTopK(op, op.Int("axis"), op.Bool("largest")); });

  Operator("argsort", "X sorted along `axis`, and its elements' positions. Ties keep their order.")
      .Input("X")
      .Output("Out")
      .Output("Indices")
      .Attr("axis", -1)
      .Attr("descending", false)
      .ShareLod("X", "Out")
      .ShareLod("X", "Indices")
      .Lower(LowerArgsort);

  DeclareArgBest("arg_max", "The position of the first maximum along `axis`.", /*largest=*/true);
  DeclareArgBest("arg_min", "The position of the first minimum along `axis`.", /*largest=*/false);
});

}  // namespace
}  // namespace refluid
