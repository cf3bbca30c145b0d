#include "paddle/graph/builder/indexing.h"

#include "paddle/graph/builder/creation.h"
#include "paddle/graph/builder/elementwise.h"
#include "paddle/graph/builder/layout.h"
#include "paddle/graph/primitives.h"

namespace refluid {
namespace {

Value AsIndex(Value index, const Dims& shape) {
  RequireInteger(index, "An index");
  return Reshape(index.dtype() == DType::kInt32 ? index : Cast(index, DType::kInt64), shape);
}

Dim RowSize(Value x) { return Product(x.shape(), 1, x.rank()); }

Value AsRows(Value x) { return Reshape(x, {1, x.dim(0), RowSize(x)}); }

// The shape of x with `leading` in place of its rows.
Dims WithRows(Dims leading, Value x) {
  leading.insert(leading.end(), x.shape().begin() + 1, x.shape().end());
  return leading;
}

Dims WithLastSize(Value x, Dim size) {
  Dims shape(x.shape().begin(), x.shape().begin() + x.Axis(-1));
  shape.push_back(size);
  return shape;
}

Value Scatter(bool adds, Value base, Value index, Value updates) {
  RequireSameDType(base, updates);
  const Value rows = AsRows(base);
  const Dims expected = WithRows(index.shape(), base);
  Require(SameShape(updates.shape(), expected), "The updates have shape ", updates.shape(),
          ", but ", expected, " is needed.");
  const Values inputs = {AsIndex(index, {1, index.size()}),
                         Reshape(updates, {1, index.size(), RowSize(base)}), rows};
  return Reshape(Emit(prim::Scatter(adds), inputs, {base.dtype(), rows.shape()}), base.shape());
}

// `index` with -1 wherever a later entry puts a row in the same place.
Value LastOfEach(Value index, Dim n) {
  const Value order =
      BroadcastTo(Unsqueeze(Iota(index.dim(1)), 1), {index.dim(0), index.dim(1), 1});
  const Value last =
      Emit(prim::Scatter(false), {index, order}, {DType::kInt64, {index.dim(0), n, 1}});
  return Where(Squeeze(Equal(prim::EmitGather(index, last), order), 2), index, -1);
}

Value SumIntoRows(Value rows, Value values, Dim height) {
  const Value sum = prim::EmitScatterIntoZeros(Unsqueeze(rows, 0), AsRows(values), height);
  return Reshape(sum, WithRows({height}, values));
}

}  // namespace

Value GatherRows(Value x, Value index) {
  const Value rows = prim::EmitGather(AsIndex(index, {1, index.size()}), AsRows(x));
  return Reshape(rows, WithRows(index.shape(), x));
}

Value ScatterAddRows(Value base, Value index, Value updates) {
  return Scatter(true, base, index, updates);
}

Value ScatterRows(Value base, Value index, Value updates) {
  return Scatter(false, base, index, updates);
}

Value TakeLastAxis(Value x, Value index) {
  const Dims expected = WithLastSize(x, index.dim(-1));
  Require(SameShape(index.shape(), expected), "An index of shape ", index.shape(),
          " does not match ", x.shape(), " before the last axis.");
  const Dim batch = Product(x.shape(), 0, x.rank() - 1);
  return Reshape(
      prim::EmitGather(AsIndex(index, {batch, index.dim(-1)}), Reshape(x, {batch, x.dim(-1), 1})),
      expected);
}

Value TopIndices(Value x, Dim k, bool largest) {
  Require(0 <= k && k <= x.dim(-1), "k is ", k, ", but the last axis of ", x.shape(), " has only ",
          x.dim(-1), " elements.");
  return Emit(prim::TopIndices(largest), {x}, {DType::kInt64, WithLastSize(x, k)});
}

SparseRows MergeRows(const SparseRows& sparse) {
  const TensorType type = {DType::kInt64, sparse.rows.shape()};
  Node& unique = Graph::Current().Add(std::make_shared<prim::UniqueRows>(),
                                      {Cast(sparse.rows, DType::kInt64)}, {type, type});
  return {unique.output(0), SumIntoRows(unique.output(1), sparse.values, sparse.rows.dim(0)),
          sparse.height};
}

Value ToDense(const SparseRows& sparse) {
  return SumIntoRows(AsIndex(sparse.rows, sparse.rows.shape()), sparse.values, sparse.height);
}

Value prim::EmitGather(Value index, Value x) {
  return Emit(Gather(), {index, x}, {x.dtype(), {x.dim(0), index.dim(1), x.dim(2)}});
}

Value prim::EmitScatterIntoZeros(Value index, Value updates, Dim n) {
  return Emit(Scatter(true), {index, updates},
              {updates.dtype(), {updates.dim(0), n, updates.dim(2)}});
}

Values prim::Gather::Gradient(Node& node, const Values& gradients) const {
  return {Value(), EmitScatterIntoZeros(node.inputs[0], gradients[0], node.inputs[1].dim(1))};
}

Values prim::Scatter::Gradient(Node& node, const Values& gradients) const {
  const Value index = node.inputs[0];
  const Value g = gradients[0];
  Values result = {Value(), EmitGather(adds ? index : LastOfEach(index, g.dim(1)), g)};
  if (node.inputs.size() == 2) return result;
  result.push_back(
      adds ? g : Emit(Scatter(false), {index, FullLike(node.inputs[1], 0), g}, node.outputs[0]));
  return result;
}

}  // namespace refluid
