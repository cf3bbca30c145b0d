#include "paddle/graph/map_function.h"

#include <array>

namespace refluid {

std::string_view NameOf(MapFunction function) {
  // clang-format off
  static constexpr std::array kNames = {
      "convert", "negate", "abs", "sign", "floor", "ceil", "round", "relu", "sqrt", "exp", "log",
      "log1p", "tanh", "sigmoid", "erf", "sin", "cos", "asin", "acos", "atan", "normal_quantile",
      "is_finite", "add", "subtract", "multiply", "divide", "divide_or_zero", "remainder", "pow",
      "maximum", "minimum", "where_positive", "equal", "less", "less_equal", "where",
      "multiply_add"};
  // clang-format on
  static_assert(kNames.size() == static_cast<size_t>(MapFunction::kMultiplyAdd) + 1);
  return kNames[static_cast<size_t>(function)];
}

}  // namespace refluid
