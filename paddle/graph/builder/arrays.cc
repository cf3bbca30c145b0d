#include "paddle/graph/builder/arrays.h"

#include "paddle/graph/builder/creation.h"
#include "paddle/graph/builder/elementwise.h"
#include "paddle/graph/primitives.h"

namespace refluid {
namespace {

TensorType HandleType() { return {DType::kHandle, {1}}; }

Value AsPosition(Value index) {
  RequireInteger(index, "The index of an array");
  Require(index.size() == 1, "The index of an array must have one element, but is ", index, ".");
  return Cast(index, DType::kInt64);
}

}  // namespace

Value EmptyArray() { return Full({1}, 0, DType::kHandle); }

Value ArrayLength(Value array) { return Emit(prim::ArrayLength(), {array}, {DType::kInt64, {1}}); }

Value ArrayWrite(Value array, Value index, Value element) {
  return Emit(prim::ArrayWrite(), {array, AsPosition(index), element}, HandleType());
}

Dims ArrayElementShape(Value array, Value index, int rank) {
  return ValueToSizes(
      Emit(prim::ArrayShape(), {array, AsPosition(index)}, {DType::kInt64, {rank}}));
}

Value ArrayRead(Value array, Value index, DType dtype, const Dims& shape) {
  return Emit(prim::ArrayRead(false), {array, AsPosition(index)}, {dtype, shape});
}

Values prim::ArrayWrite::Gradient(Node& node, const Values& gradients) const {
  const Values place = {gradients[0], node.inputs[1]};
  Values result = {Emit(ArrayWrite(), place, HandleType())};
  if (node.inputs.size() == 2) return result;
  const Value element = node.inputs[2];
  result.insert(result.end(),
                {Value(), Emit(ArrayRead(true), place, {element.dtype(), element.shape()})});
  return result;
}

Values prim::ArrayRead::Gradient(Node& node, const Values& gradients) const {
  return {refluid::ArrayWrite(EmptyArray(), node.inputs[1], gradients[0])};
}

Values prim::ArrayAdd::Gradient(Node& /*node*/, const Values& gradients) const {
  return {gradients[0], gradients[0]};
}

}  // namespace refluid
