#include "paddle/graph/builder/elementwise.h"

#include "paddle/graph/builder/creation.h"
#include "paddle/graph/primitives.h"

namespace refluid {
namespace {

using enum MapFunction;

bool IsNumber(Operand operand, double number) { return !operand.value && operand.number == number; }

Value ToValue(Operand operand, Operand other) {
  if (operand.value) return operand.value;
  return Scalar(operand.number, other.value ? other.value.dtype() : DType::kFloat32);
}

Value Unary(MapFunction function, Value x) {
  return prim::EmitMap(function, {x}, {x.dtype(), x.shape()});
}

Value FloatingUnary(MapFunction function, Value x) {
  RequireFloating(x, Text("The operand of ", NameOf(function)));
  return Unary(function, x);
}

Value Rounding(MapFunction function, Value x) {
  return IsFloating(x.dtype()) ? Unary(function, x) : x;
}

Value Binary(MapFunction function, Operand a, Operand b, std::optional<DType> result = {}) {
  const Value x = ToValue(a, b);
  const Value y = ToValue(b, a);
  RequireSameDType(x, y);
  Require<ErrorKind::kType>(x.dtype() != DType::kHandle, "A tensor array has no arithmetic.");
  return prim::EmitMap(function, {x, y},
                       {result.value_or(x.dtype()), BroadcastShapes(x.shape(), y.shape())});
}

Value RequireBool(Value x) {
  Require<ErrorKind::kType>(x.dtype() == DType::kBool, "A condition must be bool, not ", x.dtype(),
                            ". Use fluid.layers.cast.");
  return x;
}

Dim BroadcastSize(Dim a, Dim b, const Dims& a_shape, const Dims& b_shape) {
  if (a.is_constant() && a.constant() == 1) return b;
  if (b.is_constant() && b.constant() == 1) return a;
  if (Known(a == b)) return b.is_constant() ? b : a;
  if (Known(a == 1)) return b;
  if (Known(b == 1)) return a;
  Require(a == b || a == 1 || b == 1, "The shapes ", a_shape, " and ", b_shape,
          " do not broadcast.");
  if (Known(a != 1)) return a;
  if (Known(b != 1)) return b;
  return Select(a == 1, b, a);
}

}  // namespace

Value operator+(Operand a, Operand b) {
  if (a.value && b.value && a.value.dtype() == DType::kHandle) {
    RequireSameDType(a.value, b.value);
    return Emit(prim::ArrayAdd(), {a.value, b.value}, {DType::kHandle, {1}});
  }
  if (a.value && IsNumber(b, 0)) return a.value;
  return Binary(kAdd, a, b);
}

Value operator-(Operand a, Operand b) {
  if (a.value && IsNumber(b, 0)) return a.value;
  return Binary(kSubtract, a, b);
}

Value operator*(Operand a, Operand b) {
  if (a.value && IsNumber(b, 1)) return a.value;
  if (b.value && IsNumber(a, 1)) return b.value;
  return Binary(kMultiply, a, b);
}

Value operator/(Operand a, Operand b) {
  if (a.value && IsNumber(b, 1)) return a.value;
  return Binary(kDivide, a, b);
}

Value Pow(Operand base, Operand exponent) {
  if (base.value && IsNumber(exponent, 1)) return base.value;
  if (base.value && IsNumber(exponent, 2)) return Square(base.value);
  if (base.value && IsNumber(exponent, 3)) return Square(base.value) * base;
  return Binary(kPow, base, exponent);
}

Value operator-(Value x) { return Unary(kNegate, x); }
Value Remainder(Operand a, Operand b) { return Binary(kRemainder, a, b); }
Value DivideOrZero(Operand a, Operand b) { return Binary(kDivideOrZero, a, b); }
Value Maximum(Operand a, Operand b) { return Binary(kMaximum, a, b); }
Value Minimum(Operand a, Operand b) { return Binary(kMinimum, a, b); }
Value Clip(Value x, Operand low, Operand high) { return Minimum(Maximum(x, low), high); }
Value Relu(Value x) { return Unary(kRelu, x); }
Value WherePositive(Value test, Operand x) { return Binary(kWherePositive, test, x); }
Value Abs(Value x) { return Unary(kAbs, x); }
Value Sign(Value x) { return Unary(kSign, x); }
Value Floor(Value x) { return Rounding(kFloor, x); }
Value Ceil(Value x) { return Rounding(kCeil, x); }
Value Round(Value x) { return Rounding(kRound, x); }
Value Square(Value x) { return x * x; }

Value Sqrt(Value x) { return FloatingUnary(kSqrt, x); }
Value Exp(Value x) { return FloatingUnary(kExp, x); }
Value Log(Value x) { return FloatingUnary(kLog, x); }
Value Log1p(Value x) { return FloatingUnary(kLog1p, x); }
Value Tanh(Value x) { return FloatingUnary(kTanh, x); }
Value Sigmoid(Value x) { return FloatingUnary(kSigmoid, x); }
Value Erf(Value x) { return FloatingUnary(kErf, x); }
Value Sin(Value x) { return FloatingUnary(kSin, x); }
Value Cos(Value x) { return FloatingUnary(kCos, x); }
Value Asin(Value x) { return FloatingUnary(kAsin, x); }
Value Acos(Value x) { return FloatingUnary(kAcos, x); }
Value Atan(Value x) { return FloatingUnary(kAtan, x); }
Value NormalQuantile(Value probability) { return FloatingUnary(kNormalQuantile, probability); }

Value Equal(Operand a, Operand b) { return Binary(kEqual, a, b, DType::kBool); }
Value NotEqual(Operand a, Operand b) { return Not(Equal(a, b)); }
Value Less(Operand a, Operand b) { return Binary(kLess, a, b, DType::kBool); }
Value LessEqual(Operand a, Operand b) { return Binary(kLessEqual, a, b, DType::kBool); }
Value Greater(Operand a, Operand b) { return Less(b, a); }
Value GreaterEqual(Operand a, Operand b) { return LessEqual(b, a); }
Value IsFinite(Value x) { return prim::EmitMap(kIsFinite, {x}, {DType::kBool, x.shape()}); }

Value And(Value a, Value b) { return Minimum(RequireBool(a), RequireBool(b)); }
Value Or(Value a, Value b) { return Maximum(RequireBool(a), RequireBool(b)); }
Value Not(Value x) { return Equal(RequireBool(x), 0); }

Value Where(Value condition, Operand if_true, Operand if_false) {
  const Value a = ToValue(if_true, if_false);
  const Value b = ToValue(if_false, if_true);
  RequireSameDType(a, b);
  const Dims shape = BroadcastShapes(condition.shape(), BroadcastShapes(a.shape(), b.shape()));
  return prim::EmitMap(kWhere, {RequireBool(condition), a, b}, {a.dtype(), shape});
}

Value Cast(Value x, DType dtype) {
  return x.dtype() == dtype ? x : prim::EmitMap(kConvert, {x}, {dtype, x.shape()});
}

Value BroadcastTo(Value x, const Dims& shape) {
  if (Known(SameShape(x.shape(), shape))) return x;
  const int64_t added = std::ssize(shape) - x.rank();
  Condition fits = {added >= 0};
  for (int64_t axis = 0; axis < std::ssize(shape); ++axis) {
    Require(shape[axis] >= 0, "The shape ", shape, " has a negative size.");
    if (axis >= added) {
      fits = fits && (x.dim(axis - added) == shape[axis] || x.dim(axis - added) == 1);
    }
  }
  Require(fits, "The shape ", x.shape(), " does not broadcast to ", shape, ".");
  return prim::EmitMap(kConvert, {x}, {x.dtype(), shape});
}

Dims BroadcastShapes(const Dims& a, const Dims& b) {
  Dims shape = a.size() > b.size() ? a : b;
  for (size_t back = 1; back <= std::min(a.size(), b.size()); ++back) {
    shape[shape.size() - back] = BroadcastSize(a[a.size() - back], b[b.size() - back], a, b);
  }
  return shape;
}

Value prim::EmitMap(MapFunction function, Values operands, TensorType output) {
  return Emit(Map(function), std::move(operands), std::move(output));
}

Node* prim::AsMap(Value value, MapFunction function) {
  const auto* map = value.node()->As<Map>();
  return map != nullptr && map->function == function ? value.node() : nullptr;
}

}  // namespace refluid
