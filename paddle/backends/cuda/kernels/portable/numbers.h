#pragma once

#include "paddle/backends/cuda/kernels/portable/block.h"

// The element types, and conversions between them.

namespace refluid::cuda {

// These are only stored. Arithmetic is done in float.
struct Float16 {
  uint16_t bits;
};
struct BFloat16 {
  uint16_t bits;
};

template <typename A, typename B>
inline constexpr bool kIsSame = false;
template <typename T>
inline constexpr bool kIsSame<T, T> = true;

template <typename T>
inline constexpr bool kIsFloating = kIsSame<T, float> || kIsSame<T, double>;

template <typename T>
REFLUID_DEVICE bool IsNan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

template <typename T>
REFLUID_DEVICE T Highest() {
  if constexpr (kIsFloating<T>) {
    return __builtin_bit_cast(float, 0x7f800000);  // Infinity.
  } else {
    constexpr bool kSigned = static_cast<T>(-1) < static_cast<T>(1);
    return static_cast<T>(~uint64_t{0} >> (64 - 8 * sizeof(T) + kSigned));
  }
}

template <typename T>
REFLUID_DEVICE T Lowest() {
  if constexpr (kIsSame<T, bool>) {
    return false;
  } else {
    return static_cast<T>(-Highest<T>() - 1);
  }
}

#ifdef __CUDACC__

REFLUID_DEVICE float Widen(Float16 x) {
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
  return wide;
}

REFLUID_DEVICE Float16 ToFloat16(float x) {
  Float16 narrow;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(narrow.bits) : "f"(x));
  return narrow;
}

#else

inline float Widen(Float16 x) {
  const int exponent = x.bits >> 10 & 31;
  const int fraction = x.bits & 1023;
  float size = exponent == 0 ? static_cast<float>(fraction) * 0x1p-24F
                             : static_cast<float>(1024 + fraction) * 0x1p-25F * (1U << exponent);
  if (exponent == 31) size = fraction == 0 ? Highest<float>() : __builtin_nanf("");
  return x.bits >> 15 != 0 ? -size : size;
}

inline Float16 ToFloat16(float x) {
  const float size = __builtin_fabsf(x);
  int bits = IsNan(x) ? 0x7fff : 0x7c00;
  if (size < 65520) {
    // A rounded significand that overflows carries into the exponent.
    const int exponent = size < 0x1p-14F ? -14 : __builtin_ilogbf(size);
    bits = (exponent + 14) * 1024 + __builtin_lrintf(__builtin_ldexpf(size, 10 - exponent));
  }
  return {static_cast<uint16_t>(__builtin_signbit(x) ? bits | 0x8000 : bits)};
}

#endif

REFLUID_DEVICE float Widen(BFloat16 x) { return __builtin_bit_cast(float, uint32_t{x.bits} << 16); }

REFLUID_DEVICE BFloat16 ToBFloat16(float x) {
  const auto bits = __builtin_bit_cast(uint32_t, x);
  return {static_cast<uint16_t>(IsNan(x) ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
}

template <typename T>
REFLUID_DEVICE T Widen(T x) {
  return x;
}

template <typename T>
struct Widened {
  using Type = T;
};
template <>
struct Widened<Float16> : Widened<float> {};
template <>
struct Widened<BFloat16> : Widened<float> {};

// The type that arithmetic on T is done in.
template <typename T>
using Computed = typename Widened<T>::Type;

// Rounds to the nearest float. To an integer it truncates and saturates, and NaN becomes 0.
template <typename T, typename From>
REFLUID_DEVICE T To(From x) {
  if constexpr (kIsSame<T, Float16>) {
    return ToFloat16(static_cast<float>(x));
  } else if constexpr (kIsSame<T, BFloat16>) {
    return ToBFloat16(static_cast<float>(x));
  } else {
    if constexpr (kIsFloating<From> && !kIsFloating<T> && !kIsSame<T, bool>) {
      if (IsNan(x)) return 0;
      if (x <= static_cast<From>(Lowest<T>())) return Lowest<T>();
      if (x >= static_cast<From>(Highest<T>())) return Highest<T>();
    }
    return static_cast<T>(x);
  }
}

// Neighbouring elements, which one instruction can load or store.
template <typename T, int kWidth>
struct alignas(sizeof(T) * kWidth < 16 ? sizeof(T) * kWidth : 16) Pack {
  T items[kWidth];
};

}  // namespace refluid::cuda
