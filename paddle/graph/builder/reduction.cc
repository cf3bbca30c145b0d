#include "paddle/graph/builder/reduction.h"

#include <numeric>

#include "paddle/graph/builder/creation.h"
#include "paddle/graph/builder/elementwise.h"
#include "paddle/graph/builder/layout.h"
#include "paddle/graph/primitives.h"

namespace refluid {
namespace {

using Kind = prim::Reduce::Kind;

Dims ReducedShape(Value x, const Axes& axes) {
  Dims shape = x.shape();
  for (const int64_t axis : axes) shape[x.Axis(axis)] = 1;
  return shape;
}

Value ReduceTo(Kind kind, Value x, const Dims& shape) {
  if (Known(SameShape(x.shape(), shape))) return Reshape(x, shape);
  return Emit(prim::Reduce(kind), {x}, {x.dtype(), shape});
}

// How many elements of x go into each one of `reduced`.
Value CountPerResult(Value x, Value reduced) {
  return SizeToValue(x.size() / reduced.size(), x.dtype());
}

// The product of all the other elements, which result / x does not give where x is 0.
Value ProductOfOthers(Value x, Value product) {
  const Value is_zero = Equal(x, 0);
  const Value nonzero = Where(is_zero, 1, x);
  const Value zeros = SumTo(Cast(is_zero, x.dtype()), product.shape());
  return Where(is_zero,
               Where(Equal(zeros, 1), ReduceTo(Kind::kProduct, nonzero, product.shape()), 0),
               product / nonzero);
}

}  // namespace

Axes AllAxes(Value x) {
  Axes axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

Value Sum(Value x, const Axes& axes) { return ReduceTo(Kind::kSum, x, ReducedShape(x, axes)); }

Value Mean(Value x, const Axes& axes) {
  // In float16 the sum and the count overflow long before the mean does.
  if (x.dtype() == DType::kFloat16) return Cast(Mean(Cast(x, DType::kFloat32), axes), x.dtype());
  const Value sum = Sum(x, axes);
  return sum / CountPerResult(x, sum);
}

Value ReduceProduct(Value x, const Axes& axes) {
  return ReduceTo(Kind::kProduct, x, ReducedShape(x, axes));
}

Value ReduceMax(Value x, const Axes& axes) {
  return ReduceTo(Kind::kMax, x, ReducedShape(x, axes));
}

Value ReduceMin(Value x, const Axes& axes) {
  return ReduceTo(Kind::kMin, x, ReducedShape(x, axes));
}

Value SumTo(Value x, const Dims& shape) {
  Dims aligned = shape;
  aligned.insert(aligned.begin(), x.rank() - shape.size(), 1);
  return Reshape(ReduceTo(Kind::kSum, x, aligned), shape);
}

Value CumulativeSum(Value x, int64_t axis) {
  const int along = x.Axis(axis);
  const Dims shape = {Product(x.shape(), 0, along), x.dim(along),
                      Product(x.shape(), along + 1, x.rank())};
  return Reshape(Emit(prim::CumulativeSum(), {Reshape(x, shape)}, {x.dtype(), shape}), x.shape());
}

Moments MeanAndVariance(Value x, const Axes& axes) {
  RequireFloating(x, "A tensor to normalise");
  const TensorType type = {x.dtype(), ReducedShape(x, axes)};
  Node& node = Graph::Current().Add(std::make_shared<prim::Moments>(), {x}, {type, type});
  return {node.output(0), node.output(1)};
}

SoftmaxParts SoftmaxLastAxis(Value x) {
  RequireFloating(x, "The operand of softmax");
  const TensorType per_row = {x.dtype(), ReducedShape(x, {-1})};
  Node& node = Graph::Current().Add(std::make_shared<prim::Softmax>(), {x},
                                    {{x.dtype(), x.shape()}, per_row, per_row});
  return {node.output(0), node.output(1), node.output(2)};
}

Value Softmax(Value x, int64_t axis) {
  return MoveAxis(SoftmaxLastAxis(MoveAxis(x, axis, -1)).probabilities, -1, axis);
}

Value LogSoftmax(Value x, int64_t axis) {
  const Value rows = MoveAxis(x, axis, -1);
  const SoftmaxParts parts = SoftmaxLastAxis(rows);
  return MoveAxis(rows - parts.max - parts.log_sum, -1, axis);
}

std::string prim::Reduce::Attributes() const {
  return std::array{"sum", "product", "max", "min"}[static_cast<int>(kind)];
}

Values prim::Reduce::Gradient(Node& node, const Values& gradients) const {
  const Value x = node.inputs[0];
  if (kind == Kind::kSum) return {BroadcastTo(gradients[0], x.shape())};
  if (kind == Kind::kProduct) return {gradients[0] * ProductOfOthers(x, node.output())};
  return {Where(Equal(x, node.output()), gradients[0], 0)};
}

// d mean = 1 / n, and d variance = 2 (x - mean) / n.
Values prim::Moments::Gradient(Node& node, const Values& gradients) const {
  const Value x = node.inputs[0];
  const Value mean = node.output(0);
  const Value count = CountPerResult(x, mean);
  const Value through_mean = gradients[0] ? gradients[0] / count : FullLike(mean, 0);
  if (!gradients[1]) return {BroadcastTo(through_mean, x.shape())};
  return {(x - mean) * (2 * gradients[1] / count) + through_mean};
}

Values prim::CumulativeSum::Gradient(Node& /*node*/, const Values& gradients) const {
  return {Reverse(refluid::CumulativeSum(Reverse(gradients[0], 1), 1), 1)};
}

// d p_i / d x_j = p_i ([i = j] - p_j), and d log_sum / d x_j = p_j. The first product stands alone
// so that a pass can cancel it against a division by p.
Values prim::Softmax::Gradient(Node& node, const Values& gradients) const {
  const Value p = node.output(0);
  const Value through_log_sum = gradients[2];
  if (!gradients[0]) return {through_log_sum ? p * through_log_sum : Value()};
  const Value weighted = p * gradients[0];
  const Value total = Sum(weighted, {-1});
  return {weighted - p * (through_log_sum ? total - through_log_sum : total)};
}

}  // namespace refluid
