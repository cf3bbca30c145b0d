#include <cmath>
#include <numbers>

#include "paddle/graph/builder.h"
#include "paddle/graph/primitives.h"

namespace refluid {
namespace {

// The gradients of y = function(operands), given y's gradient g, before broadcasts are undone.
Values Partials(MapFunction function, const Values& operands, Value y, Value g) {
  using enum MapFunction;
  const Value a = operands[0];
  const Value b = operands.size() > 1 ? operands[1] : Value();
  const auto either = [&](Value first) { return Values{Where(first, g, 0), Where(first, 0, g)}; };
  // clang-format off
  switch (function) {
    case kConvert: return {Cast(g, a.dtype())};
    case kNegate: return {-g};
    case kAbs: return {g * Sign(a)};
    case kRelu: return {WherePositive(y, g)};
    case kSqrt: return {0.5 * g / y};
    case kExp: return {g * y};
    case kLog: return {g / a};
    case kLog1p: return {g / (1 + a)};
    case kTanh: return {g * (1 - Square(y))};
    case kSigmoid: return {g * y * (1 - y)};
    case kErf: return {g * (2 * std::numbers::inv_sqrtpi) * Exp(-Square(a))};
    case kSin: return {g * Cos(a)};
    case kCos: return {-g * Sin(a)};
    case kAsin: return {g / Sqrt(1 - Square(a))};
    case kAcos: return {-g / Sqrt(1 - Square(a))};
    case kAtan: return {g / (1 + Square(a))};
    case kNormalQuantile: return {g * std::sqrt(2 * std::numbers::pi) * Exp(0.5 * Square(y))};
    case kAdd: return {g, g};
    case kSubtract: return {g, -g};
    case kMultiply: return {g * b, g * a};
    case kDivide: return {g / b, -g * y / b};
    case kDivideOrZero: return {DivideOrZero(g, b), DivideOrZero(-g * y, b)};
    case kRemainder: return {g, g * Round((y - a) / b)};
    case kPow: return {Where(Equal(b, 0), 0, g * b * Pow(a, b - 1)),
                       Where(Equal(y, 0), 0, g * y * Log(a))};
    case kMaximum: return either(Greater(a, b));
    case kMinimum: return either(Less(a, b));
    case kWherePositive: return {Value(), WherePositive(a, g)};
    case kWhere: return {Value(), Where(a, g, 0), Where(a, 0, g)};
    case kMultiplyAdd: return {g * b, g * a, g};
    case kSign: case kFloor: case kCeil: case kRound:
    case kIsFinite: case kEqual: case kLess: case kLessEqual: break;
  }
  // clang-format on
  return {};
}

}  // namespace

Values prim::Map::Gradient(Node& node, const Values& gradients) const {
  Values partials = Partials(function, node.inputs, node.output(), gradients[0]);
  for (size_t i = 0; i < partials.size(); ++i) {
    if (partials[i]) partials[i] = SumTo(partials[i], node.inputs[i].shape());
  }
  return partials;
}

}  // namespace refluid
