#include "paddle/graph/builder/sequences.h"
#include "paddle/graph/builder/take.h"
#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

// An index of shape [n] or [n, 1], as a vector.
Value RowIndex(Value index) {
  RequireInteger(index, "The index");
  if (index.rank() == 0) return Reshape(index, {1});
  Require(SameShape(index.shape(), index.rank() == 1 ? index.shape() : Dims{index.dim(0), 1}),
          "The index is ", index, ", but must have shape [n] or [n, 1].");
  return Reshape(index, {index.dim(0)});
}

// Only Paddle 2.x has an axis. One that comes from a tensor must be known when the op is compiled.
int64_t GatherAxis(const Lowering& op) {
  if (!op.Has("Axis")) return op.In("X").Axis(op.Int("axis"));
  const std::optional<int64_t> axis =
      Fix(ValueToSizes(op.Number("axis", "Axis", DType::kInt64))[0]);
  Require<ErrorKind::kUnimplemented>(axis.has_value(), "Axis must be a constant.");
  return op.In("X").Axis(*axis);
}

void LowerGather(Lowering& op) {
  const Value x = op.In("X");
  const int64_t axis = GatherAxis(op);
  const Value index = RowIndex(op.In("Index"));
  CheckRange(index, x.dim(axis), "index");
  const Value taken = axis == 0 ? GatherRows(x, index) : Take(x, axis, index);
  op.Set("Out", op.In("Index").rank() == 0 ? Squeeze(taken, axis) : taken);
}

void GatherGradient(GradientLowering& op) {
  if (!op.Bool("overwrite") || GatherAxis(op) != 0 || op.In("Index").rank() == 0)
    return op.Derive();
  op.Set("X", ScatterRows(FullLike(op.In("X"), 0), RowIndex(op.In("Index")), op.OutGrad("Out")));
}

void LowerWhereIndex(Lowering& op) {
  const Value condition = op.In("Condition");
  Require(condition.rank() > 0, "Condition needs at least one axis.");
  const Dims& shape = condition.shape();
  Dims strides;
  for (int axis = 1; axis <= condition.rank(); ++axis) {
    strides.push_back(Product(shape, axis, condition.rank()));
  }
  const Value holds = NotEqual(Reshape(condition, {condition.size()}), 0);
  const Value positions = Unsqueeze(PositionsOfTrue(holds), 1);
  op.Set("Out", Remainder(positions / SizesToValue(strides), SizesToValue(shape)));
}

void RequireUpdatesFit(Value x, Value index, Value updates) {
  Dims shape = index.shape();
  shape.insert(shape.end(), x.shape().begin() + 1, x.shape().end());
  // Updates for one element have shape [1], there being no tensor of rank 0.
  if (shape.empty()) shape = {1};
  Require(SameShape(updates.shape(), shape), "Updates is ", updates, ", but must have shape ",
          shape, ".");
}

void LowerScatter(Lowering& op) {
  const Value x = op.In("X");
  const Value index = RowIndex(op.In("Ids"));
  const Value updates = op.In("Updates");
  RequireUpdatesFit(x, index, updates);
  CheckRange(index, x.dim(0), "index");
  if (op.Bool("overwrite")) return op.Set("Out", ScatterRows(x, index, updates));
  op.Set("Out", ScatterAddRows(ScatterRows(x, index, FullLike(updates, 0)), index, updates));
}

// X with the axes that Index's coordinates address merged into one, and the rows of that.
struct Addressed {
  Value table;
  Value rows;
};

Addressed Address(const Lowering& op) {
  const Value x = op.In("X");
  RequireInteger(op.In("Index"), "Index");
  const Value index = Cast(op.In("Index"), DType::kInt64);
  const int64_t depth = Fix(index.dim(-1)).value_or(-1);
  Require(0 <= depth && depth <= x.rank(), "The last size of Index is ", depth,
          ", but must be known and at most the rank of X, ", x.rank(), ".");
  Value rows = Full({index.shape().begin(), index.shape().end() - 1}, 0, DType::kInt64);
  for (int axis = 0; axis < depth; ++axis) {
    const Value coordinate = Slice(index, -1, axis, 1);
    CheckRange(coordinate, x.dim(axis), Text("axis ", axis, ": index"));
    rows = rows * SizeToValue(x.dim(axis), DType::kInt64) + Squeeze(coordinate, -1);
  }
  Dims shape = {Product(x.shape(), 0, static_cast<int>(depth))};
  shape.insert(shape.end(), x.shape().begin() + depth, x.shape().end());
  return {Reshape(x, shape), rows};
}

void LowerScatterNdAdd(Lowering& op) {
  const auto [table, rows] = Address(op);
  const Value updates = op.In("Updates");
  RequireUpdatesFit(table, rows, updates);
  const Value index = rows.rank() == 0 && table.rank() == 1 ? Unsqueeze(rows, 0) : rows;
  op.Set("Out", Reshape(ScatterAddRows(table, index, updates), op.In("X").shape()));
}

void DeclareOneHot(const char* type, const char* summary, bool appends_axis) {
  Operator(type, summary)
      .Input("X")
      .Input("depth_tensor", kOptional)
      .Output("Out")
      .Attr("depth", -1)
      .Attr("dtype", static_cast<int>(DType::kFloat32))
      .Attr("allow_out_of_range", false)
      .ShareLod("X", "Out")
      .NoGradient()
      .Lower([appends_axis](Lowering& op) {
        RequireInteger(op.In("X"), "X");
        const Value ids = appends_axis ? Unsqueeze(op.In("X"), -1) : op.In("X");
        Require(ids.dim(-1) == 1, "The last size of X must be 1, but X is ", ids,
                ". fluid.one_hot takes any shape.");
        const Dim depth = ValueToSizes(op.Number("depth", "depth_tensor", DType::kInt64))[0];
        Require(depth > 0, "depth is ", depth, ", but must be positive.");
        if (!op.Bool("allow_out_of_range")) CheckRange(ids, depth, "index");
        op.Set("Out", Cast(Equal(Cast(ids, DType::kInt64), Iota(depth)), op.Type("dtype")));
      });
}

const OperatorFamily kIndexing("Indexing", [] {
  Operator("gather", "X[Index]. With `overwrite`, a repeated row keeps only its last gradient.")
      .Input("X")
      .Input("Index")
      .Input("Axis", kOptional)
      .Output("Out")
      .Attr("axis", 0)
      .Attr("overwrite", true)
      .ShareLod("X", "Out")
      .Gradient(GatherGradient)
      .Lower(LowerGather);

  Operator("gather_nd", "The parts of X whose coordinates lie along the last axis of Index.")
      .Input("X")
      .Input("Index")
      .Output("Out")
      .Lower([](Lowering& op) {
        const auto [table, rows] = Address(op);
        op.Set("Out", GatherRows(table, rows));
      });

  Operator("scatter", "X with the rows Ids replaced by their last update, or else by the sum.")
      .Input("X")
      .Input("Ids")
      .Input("Updates")
      .Output("Out")
      .Attr("overwrite", true)
      .Lower(LowerScatter);

  Operator("scatter_nd_add", "X with Updates added to the parts that `gather_nd` would read.")
      .Input("X")
      .Input("Index")
      .Input("Updates")
      .Output("Out")
      .Lower(LowerScatterNdAdd);

  Operator("where", "X where Condition holds, and Y elsewhere. All three broadcast.")
      .Input("Condition")
      .Input("X")
      .Input("Y")
      .Output("Out")
      .ShareLod("X", "Out")
      .Lower(
          [](Lowering& op) { op.Set("Out", Where(op.In("Condition"), op.In("X"), op.In("Y"))); });

  Operator("where_index", "The coordinates of each element of Condition that is not zero, as rows.")
      .Input("Condition")
      .Output("Out")
      .NoGradient()
      .Lower(LowerWhereIndex);

  DeclareOneHot("one_hot", "One-hot rows that replace the last axis of X, of size 1.", false);
  DeclareOneHot("one_hot_v2", "One-hot rows along a new last axis.", true);
});

}  // namespace
}  // namespace refluid
