#include "paddle/graph/builder/layout.h"

#include <algorithm>
#include <numeric>

#include "paddle/graph/builder/creation.h"
#include "paddle/graph/primitives.h"

namespace refluid {
namespace {

Dims WithSize(Dims shape, int axis, Dim size) {
  shape[axis] = size;
  return shape;
}

// Whether the elements keep their order, because only axes of size 1 move.
bool KeepsOrder(Value x, const std::vector<int64_t>& permutation) {
  std::vector<int64_t> long_axes;
  Condition others_are_one = {1};
  for (const int64_t axis : permutation) {
    if (x.dim(axis).hint() == 1) {
      others_are_one = others_are_one && x.dim(axis) == 1;
    } else {
      long_axes.push_back(axis);
    }
  }
  return std::ranges::is_sorted(long_axes) && Known(others_are_one);
}

}  // namespace

Value Reshape(Value x, const Dims& shape) {
  Condition fits = x.size() == Product(shape);
  for (const Dim size : shape) fits = fits && size >= 0;
  Require(fits, "Cannot reshape ", x.shape(), " to ", shape, ".");
  // In a body that error waits, but no view may claim more of a constant than there is.
  if (fits.value.hint() == 0 && StorageOf(x).node()->As<prim::Constant>() != nullptr) {
    return prim::EmitMap(MapFunction::kConvert, {Scalar(0, x.dtype())}, {x.dtype(), shape});
  }
  while (x.node()->As<prim::Reshape>() != nullptr) x = x.node()->inputs[0];
  if (Known(SameShape(x.shape(), shape))) return x;
  return Emit(prim::Reshape(), {x}, {x.dtype(), shape});
}

Value Unsqueeze(Value x, int64_t axis) {
  Dims shape = x.shape();
  shape.insert(shape.begin() + NormalizeAxis(axis, x.rank() + 1), 1);
  return Reshape(x, shape);
}

Value Squeeze(Value x, int64_t axis) {
  Require(x.dim(axis) == 1, "Cannot squeeze axis ", axis, " of ", x.shape(), ".");
  Dims shape = x.shape();
  shape.erase(shape.begin() + x.Axis(axis));
  return Reshape(x, shape);
}

Value Flatten2D(Value x, int axis) {
  Require(0 <= axis && axis <= x.rank(), "axis ", axis, " is outside [0, ", x.rank(), "].");
  return Reshape(x, {Product(x.shape(), 0, axis), Product(x.shape(), axis, x.rank())});
}

Value StopGradient(Value x) { return Emit(prim::Identity(), {x}, {x.dtype(), x.shape()}); }

Value Transpose(Value x, const std::vector<int64_t>& permutation) {
  std::vector<int64_t> axes;
  axes.reserve(permutation.size());
  for (const int64_t axis : permutation) axes.push_back(x.Axis(axis));
  std::vector<int64_t> in_order(x.rank());
  std::iota(in_order.begin(), in_order.end(), 0);
  Require(std::ranges::is_permutation(axes, in_order), permutation,
          " is not a permutation of the axes of ", x.shape(), ".");

  if (const auto* earlier = x.node()->As<prim::Transpose>()) {
    for (int64_t& axis : axes) axis = earlier->permutation[axis];
    x = x.node()->inputs[0];
  }
  if (axes == in_order) return x;
  Dims shape;
  for (const int64_t axis : axes) shape.push_back(x.dim(axis));
  if (KeepsOrder(x, axes)) return Reshape(x, shape);
  return Emit(prim::Transpose(axes), {x}, {x.dtype(), shape});
}

Value MoveAxis(Value x, int64_t from, int64_t to) {
  std::vector<int64_t> axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  axes.erase(axes.begin() + x.Axis(from));
  axes.insert(axes.begin() + x.Axis(to), x.Axis(from));
  return Transpose(x, axes);
}

Value Slice(Value x, int64_t axis, Dim start, Dim count, Dim step) {
  const Dim size = x.dim(axis);
  const Dim last = start + (count - 1) * step;
  Require(
      count == 0 || (count > 0 && step != 0 && Min(start, last) >= 0 && Max(start, last) < size),
      "Cannot take ", count, " elements from ", start, " in steps of ", step, " along axis ", axis,
      " of ", x.shape(), ".");
  if (Known(count == size && step == 1)) return x;
  return Emit(prim::Slice(x.Axis(axis), false), {x},
              {x.dtype(), WithSize(x.shape(), x.Axis(axis), count)}, {start, step});
}

Value Reverse(Value x, int64_t axis) { return Slice(x, axis, x.dim(axis) - 1, x.dim(axis), -1); }

Value Pad(Value x, int64_t axis, Dim before, Dim after) {
  Require(before >= 0 && after >= 0, "Cannot pad by ", before, " and ", after, ".");
  if (Known(before + after == 0)) return x;
  return Emit(prim::Slice(x.Axis(axis), true), {x},
              {x.dtype(), WithSize(x.shape(), x.Axis(axis), before + x.dim(axis) + after)},
              {before, 1});
}

Value Concat(const Values& parts, int64_t axis) {
  Require(!parts.empty(), "There is nothing to concatenate.");
  const Value first = parts[0];
  const int along = first.Axis(axis);
  Dims shape = WithSize(first.shape(), along, 0);
  for (const Value part : parts) {
    RequireSameDType(first, part);
    Require(part.rank() == first.rank()
                ? SameShape(WithSize(part.shape(), along, 0), WithSize(shape, along, 0))
                : Condition{0},
            "Cannot concatenate ", first.shape(), " and ", part.shape(), " along axis ", axis, ".");
    for (int i = 0; i < first.rank(); ++i) {
      if (i == along) {
        shape[i] = shape[i] + part.dim(i);
      } else if (!shape[i].hint()) {
        shape[i] = part.dim(i);
      }
    }
  }
  return parts.size() == 1 ? first : Emit(prim::Concat(along), parts, {first.dtype(), shape});
}

Values prim::Reshape::Gradient(Node& node, const Values& gradients) const {
  return {refluid::Reshape(gradients[0], node.inputs[0].shape())};
}

std::vector<int64_t> prim::Transpose::Inverse() const {
  std::vector<int64_t> inverse(permutation.size());
  for (int64_t axis = 0; axis < std::ssize(permutation); ++axis) inverse[permutation[axis]] = axis;
  return inverse;
}

Values prim::Transpose::Gradient(Node& /*node*/, const Values& gradients) const {
  return {refluid::Transpose(gradients[0], Inverse())};
}

Values prim::Slice::Gradient(Node& node, const Values& gradients) const {
  const Value x = node.inputs[0];
  return {Emit(Slice(axis, !into_zeros), {gradients[0]}, {x.dtype(), x.shape()}, node.sizes)};
}

Values prim::Concat::Gradient(Node& node, const Values& gradients) const {
  Values parts;
  Dim start = 0;
  for (const Value part : node.inputs) {
    parts.push_back(refluid::Slice(gradients[0], axis, start, part.dim(axis)));
    start = start + part.dim(axis);
  }
  return parts;
}

}  // namespace refluid
