#pragma once

#include "paddle/graph/value.h"

// Operands broadcast by NumPy's rule and must have one dtype, which plain numbers take on.

namespace refluid {

// A Value or a plain number.
struct Operand {
  Operand(Value tensor) : value(tensor) {}
  Operand(double constant) : number(constant) {}
  Value value;
  double number = 0;
};

Value operator+(Operand a, Operand b);
Value operator-(Operand a, Operand b);
Value operator*(Operand a, Operand b);
Value operator/(Operand a, Operand b);  // Integers truncate, and give 0 when divided by 0.
Value operator-(Value x);
Value Remainder(Operand a, Operand b);  // Takes the sign of `a`, as in C.
Value Pow(Operand base, Operand exponent);
Value DivideOrZero(Operand a, Operand b);  // 0 where b is 0.

// NaN wins. On a tie the gradient goes to `b`, as in Fluid.
Value Maximum(Operand a, Operand b);
Value Minimum(Operand a, Operand b);

// The gradient passes only strictly between the bounds.
Value Clip(Value x, Operand low, Operand high);

Value Relu(Value x);
Value WherePositive(Value test, Operand x);  // x where test > 0, else 0.
Value Abs(Value x);
Value Sign(Value x);
Value Floor(Value x);
Value Ceil(Value x);
Value Round(Value x);  // Halves go away from zero.
Value Square(Value x);

// These take floating types only.
Value Sqrt(Value x);
Value Exp(Value x);
Value Log(Value x);
Value Log1p(Value x);
Value Tanh(Value x);
Value Sigmoid(Value x);
Value Erf(Value x);
Value Sin(Value x);
Value Cos(Value x);
Value Asin(Value x);
Value Acos(Value x);
Value Atan(Value x);
Value NormalQuantile(Value probability);

// These give bool.
Value Equal(Operand a, Operand b);
Value NotEqual(Operand a, Operand b);
Value Less(Operand a, Operand b);
Value LessEqual(Operand a, Operand b);
Value Greater(Operand a, Operand b);
Value GreaterEqual(Operand a, Operand b);
Value IsFinite(Value x);

// These take bool.
Value And(Value a, Value b);
Value Or(Value a, Value b);
Value Not(Value x);
Value Where(Value condition, Operand if_true, Operand if_false);

// Floats truncate to integers and saturate; NaN becomes 0.
Value Cast(Value x, DType dtype);

Value BroadcastTo(Value x, const Dims& shape);
Dims BroadcastShapes(const Dims& a, const Dims& b);

}  // namespace refluid
