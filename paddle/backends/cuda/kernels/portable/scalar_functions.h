#pragma once

#include "paddle/backends/cuda/kernels/portable/numbers.h"

// Each MapFunction, under its own name, for every type that arithmetic is done in.

namespace refluid::cuda::scalar {

#ifdef __CUDACC__
#define REFLUID_LIBM(name) ::name
#else
#define REFLUID_LIBM(name) __builtin_##name
#endif

#define REFLUID_FROM_LIBM(Name, name)           \
  template <typename T, typename... More>       \
  REFLUID_DEVICE T Name(T x, More... more) {    \
    if constexpr (kIsSame<T, float>) {          \
      return REFLUID_LIBM(name##f)(x, more...); \
    } else {                                    \
      return REFLUID_LIBM(name)(x, more...);    \
    }                                           \
  }

REFLUID_FROM_LIBM(Floor, floor)
REFLUID_FROM_LIBM(Ceil, ceil)
REFLUID_FROM_LIBM(Round, round)
REFLUID_FROM_LIBM(Sqrt, sqrt)
REFLUID_FROM_LIBM(Exp, exp)
REFLUID_FROM_LIBM(Log, log)
REFLUID_FROM_LIBM(Log1p, log1p)
REFLUID_FROM_LIBM(Tanh, tanh)
REFLUID_FROM_LIBM(Erf, erf)
REFLUID_FROM_LIBM(Sin, sin)
REFLUID_FROM_LIBM(Cos, cos)
REFLUID_FROM_LIBM(Asin, asin)
REFLUID_FROM_LIBM(Acos, acos)
REFLUID_FROM_LIBM(Atan, atan)
REFLUID_FROM_LIBM(MultiplyAdd, fma)
REFLUID_FROM_LIBM(FloatingRemainder, fmod)
REFLUID_FROM_LIBM(FloatingPow, pow)

#ifdef __CUDACC__
REFLUID_FROM_LIBM(NormalQuantile, normcdfinv)
#else
// The host's library has none. This is Newton's method on log(cdf(x)), which is concave.
template <typename T>
T NormalQuantile(T probability) {
  const double tail = probability < T{0.5} ? probability : 1.0 - probability;
  double x = -Sqrt(-2 * Log(tail));
  for (int i = 0; i < 7 && tail > 0; ++i) {
    const double cdf = __builtin_erfc(-x / Sqrt(2.0)) / 2;
    x -= Log(cdf / tail) * cdf * Sqrt(2 * Acos(-1.0)) / Exp(-x * x / 2);
  }
  return static_cast<T>(probability < T{0.5} ? x : -x);
}
#endif

// Integers compute in an unsigned type, so that they wrap instead of overflowing.
template <typename T>
REFLUID_DEVICE auto Wrapping(T x) {
  if constexpr (kIsFloating<T>) {
    return x;
  } else {
    return static_cast<uint64_t>(x);
  }
}

// clang-format off
#define REFLUID_GENERIC template <typename T> REFLUID_DEVICE

REFLUID_GENERIC T Convert(T x) { return x; }  // Every step converts its result.
REFLUID_GENERIC T Negate(T x) { return static_cast<T>(-Wrapping(x)); }
REFLUID_GENERIC T Add(T a, T b) { return static_cast<T>(Wrapping(a) + Wrapping(b)); }
REFLUID_GENERIC T Subtract(T a, T b) { return static_cast<T>(Wrapping(a) - Wrapping(b)); }
REFLUID_GENERIC T Multiply(T a, T b) { return To<T>(Wrapping(a) * Wrapping(b)); }
REFLUID_GENERIC T Abs(T x) { return x <= T{0} ? Subtract(T{0}, x) : x; }
REFLUID_GENERIC T Sign(T x) { return x > T{0} ? T{1} : x < T{0} ? Negate(T{1}) : x; }
REFLUID_GENERIC T Relu(T x) { return x < T{0} ? T{0} : x; }
REFLUID_GENERIC T Sigmoid(T x) { return 1 / (1 + Exp(-x)); }
REFLUID_GENERIC T Maximum(T a, T b) { return a > b || IsNan(a) ? a : b; }
REFLUID_GENERIC T Minimum(T a, T b) { return a < b || IsNan(a) ? a : b; }
REFLUID_GENERIC T WherePositive(T test, T x) { return test > T{0} ? x : T{0}; }
REFLUID_GENERIC T Where(bool condition, T a, T b) { return condition ? a : b; }
REFLUID_GENERIC bool IsFinite(T x) { return Subtract(x, x) == T{0}; }
REFLUID_GENERIC bool Equal(T a, T b) { return a == b; }
REFLUID_GENERIC bool Less(T a, T b) { return a < b; }
REFLUID_GENERIC bool LessEqual(T a, T b) { return a <= b; }
// clang-format on

template <typename T>
REFLUID_DEVICE T Divide(T a, T b) {
  if constexpr (!kIsFloating<T>) {
    if (b == 0) return 0;
    if (int64_t{b} == -1) return Negate(a);
  }
  return a / b;
}

template <typename T>
REFLUID_DEVICE T DivideOrZero(T a, T b) {
  return b == 0 ? T{0} : Divide(a, b);
}

template <typename T>
REFLUID_DEVICE T Remainder(T a, T b) {
  if constexpr (kIsFloating<T>) {
    return FloatingRemainder(a, b);
  } else {
    return b == 0 || int64_t{b} == -1 ? 0 : a % b;
  }
}

template <typename T>
REFLUID_DEVICE T Pow(T base, T exponent) {
  if constexpr (kIsFloating<T>) {
    return FloatingPow(base, exponent);
  } else {
    // A negative power truncates to 0, unless the base is 0, 1 or -1.
    if (int64_t{exponent} < 0 && Abs(base) != 1) return base == 0 ? Highest<T>() : 0;
    T result = 1;
    for (uint64_t bits = Wrapping(exponent); bits != 0; bits /= 2, base = Multiply(base, base)) {
      if (bits % 2 == 1) result = Multiply(result, base);
    }
    return result;
  }
}

}  // namespace refluid::cuda::scalar
