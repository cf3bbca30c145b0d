#include "paddle/backends/cpu/map_routine.h"

#include <cmath>
#include <limits>
#include <unsupported/Eigen/SpecialFunctions>

#include "paddle/backends/cpu/element_types.h"
#include "paddle/backends/cpu/vector/routines.h"

// The scalar functions for every type. vector/ has faster float32 versions of the common ones.

namespace refluid::cpu {
namespace {

using enum MapFunction;

// Integers compute in this type, so that they wrap instead of overflowing.
template <typename T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

template <typename To, typename From>
To Convert(From x) {
  if constexpr (std::is_integral_v<To> && !std::is_same_v<To, bool> &&
                std::is_floating_point_v<From>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(x)) return 0;
    if (x <= static_cast<From>(Limits::min())) return Limits::min();
    if (x >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(static_cast<Computed<To>>(x));
}

template <typename T>
T Divide(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    if (b == 0) return 0;
    if (std::is_signed_v<T> && b == static_cast<T>(-1)) return static_cast<T>(-Wrapping<T>(a));
  }
  return a / b;
}

template <typename T>
T Remainder(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return b == 0 || (std::is_signed_v<T> && b == static_cast<T>(-1)) ? 0 : a % b;
  } else {
    return std::fmod(a, b);
  }
}

template <typename T>
T Power(T base, T exponent) {
  if constexpr (std::is_integral_v<T>) {
    if (std::is_signed_v<T> && exponent < T(0)) return Convert<T>(std::pow(base, exponent));
    uint64_t result = 1;
    for (uint64_t square = base, bits = exponent; bits != 0; bits >>= 1, square *= square) {
      if ((bits & 1) != 0) result *= square;
    }
    return static_cast<T>(result);
  } else {
    return std::pow(base, exponent);
  }
}

// A routine from a captureless function of one or two operands.
template <typename T, typename Out = T, typename Function>
MapRoutine Routine(Function /*function*/) {
  return [](const void* a, const void* b, const void* /*c*/, void* out, int64_t count) {
    using C = Computed<T>;
    for (int64_t i = 0; i < count; ++i) {
      const auto x = static_cast<C>(static_cast<const T*>(a)[i]);
      if constexpr (std::is_invocable_v<Function, C>) {
        static_cast<Out*>(out)[i] = static_cast<Out>(Function()(x));
      } else {
        const auto y = static_cast<C>(static_cast<const T*>(b)[i]);
        static_cast<Out*>(out)[i] = static_cast<Out>(Function()(x, y));
      }
    }
  };
}

template <typename T>
MapRoutine FloatingRoutine(MapFunction function) {
  using C = Computed<T>;
  // clang-format off
  switch (function) {
    case kFloor: return Routine<T>([](C x) { return std::floor(x); });
    case kCeil: return Routine<T>([](C x) { return std::ceil(x); });
    case kRound: return Routine<T>([](C x) { return std::round(x); });
    case kSqrt: return Routine<T>([](C x) { return std::sqrt(x); });
    case kExp: return Routine<T>([](C x) { return std::exp(x); });
    case kLog: return Routine<T>([](C x) { return std::log(x); });
    case kLog1p: return Routine<T>([](C x) { return std::log1p(x); });
    case kTanh: return Routine<T>([](C x) { return std::tanh(x); });
    case kSigmoid: return Routine<T>([](C x) { return 1 / (1 + std::exp(-x)); });
    case kErf: return Routine<T>([](C x) { return std::erf(x); });
    case kSin: return Routine<T>([](C x) { return std::sin(x); });
    case kCos: return Routine<T>([](C x) { return std::cos(x); });
    case kAsin: return Routine<T>([](C x) { return std::asin(x); });
    case kAcos: return Routine<T>([](C x) { return std::acos(x); });
    case kAtan: return Routine<T>([](C x) { return std::atan(x); });
    case kNormalQuantile: return Routine<T>([](C x) { return Eigen::numext::ndtri(x); });
    default: return nullptr;
  }
  // clang-format on
}

template <typename T>
MapRoutine ScalarRoutine(MapFunction function) {
  using C = Computed<T>;
  using W = Wrapping<C>;
  // clang-format off
  switch (function) {
    case kNegate: return Routine<T>([](C x) { return -W(x); });
    case kAbs: return Routine<T>([](C x) { return x <= C(0) ? W(0) - W(x) : W(x); });
    case kSign: return Routine<T>([](C x) { return x > C(0) ? C(1) : x < C(0) ? C(-1) : x; });
    case kRelu: return Routine<T>([](C x) { return x < C(0) ? C(0) : x; });
    case kIsFinite: return Routine<T, bool>([](C x) { return std::isfinite(x); });
    case kAdd: return Routine<T>([](C a, C b) { return W(a) + W(b); });
    case kSubtract: return Routine<T>([](C a, C b) { return W(a) - W(b); });
    case kMultiply: return Routine<T>([](C a, C b) { return C(W(a) * W(b)); });
    case kDivide: return Routine<T>([](C a, C b) { return Divide(a, b); });
    case kDivideOrZero: return Routine<T>([](C a, C b) { return b == 0 ? C(0) : Divide(a, b); });
    case kRemainder: return Routine<T>([](C a, C b) { return Remainder(a, b); });
    case kPow: return Routine<T>([](C a, C b) { return Power(a, b); });
    case kMaximum: return Routine<T>([](C a, C b) { return a > b || std::isnan(a) ? a : b; });
    case kMinimum: return Routine<T>([](C a, C b) { return a < b || std::isnan(a) ? a : b; });
    case kWherePositive: return Routine<T>([](C a, C b) { return a > C(0) ? b : C(0); });
    case kEqual: return Routine<T, bool>([](C a, C b) { return a == b; });
    case kLess: return Routine<T, bool>([](C a, C b) { return a < b; });
    case kLessEqual: return Routine<T, bool>([](C a, C b) { return a <= b; });
    default: break;
  }
  // clang-format on
  if constexpr (std::is_floating_point_v<C>) return FloatingRoutine<T>(function);
  return nullptr;
}

template <typename T>
void Select(const void* condition, const void* a, const void* b, void* out, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    static_cast<T*>(out)[i] =
        static_cast<const T*>(static_cast<const bool*>(condition)[i] ? a : b)[i];
  }
}

template <typename T>
void Copy(const void* from, const void* /*b*/, const void* /*c*/, void* out, int64_t count) {
  std::memmove(out, from, count * sizeof(T));
}

}  // namespace

MapRoutine FindMapRoutine(MapFunction function, DType operand, DType result) {
  if (function == kConvert && operand == result) {
    return VisitWidth(operand, []<typename T>(T) { return &Copy<T>; });
  }
  if (const MapRoutine fast = CurrentVectorRoutines().find_map(function, operand, result)) {
    return fast;
  }
  if (function == kWhere) return VisitWidth(operand, []<typename T>(T) { return &Select<T>; });
  const MapRoutine routine = VisitType(operand, [&]<typename T>(T) {
    if (function != kConvert) return ScalarRoutine<T>(function);
    return VisitType(result, []<typename To>(To) {
      return Routine<T, To>([](Computed<T> x) { return Convert<To>(x); });
    });
  });
  Require<ErrorKind::kUnimplemented>(routine != nullptr, "The CPU has no ", NameOf(function),
                                     " for ", operand, ".");
  return routine;
}

}  // namespace refluid::cpu
