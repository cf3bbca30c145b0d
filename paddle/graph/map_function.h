#pragma once

#include <string_view>

namespace refluid {

// The scalar functions that a Map applies. builder/elementwise.h says what each gives.
enum class MapFunction {
  kConvert,  // To the output's dtype; a copy or a broadcast if that is the input's.
  kNegate,
  kAbs,
  kSign,
  kFloor,
  kCeil,
  kRound,
  kRelu,
  kSqrt,
  kExp,
  kLog,
  kLog1p,
  kTanh,
  kSigmoid,
  kErf,
  kSin,
  kCos,
  kAsin,
  kAcos,
  kAtan,
  kNormalQuantile,
  kIsFinite,
  kAdd,
  kSubtract,
  kMultiply,
  kDivide,
  kDivideOrZero,
  kRemainder,
  kPow,
  kMaximum,  // Also "or".
  kMinimum,  // Also "and".
  kWherePositive,
  kEqual,
  kLess,
  kLessEqual,
  kWhere,
  kMultiplyAdd,  // Made by fusion alone.
};

std::string_view NameOf(MapFunction function);

}  // namespace refluid
