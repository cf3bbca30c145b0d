// Included once for each vector level.

template <typename T>
constexpr int64_t kLanes = hn::MaxLanes(hn::ScalableTag<T>());

// Calls body(d, i) so that vectors d at the offsets i cover [0, count). The tail gets narrower
// vectors, so nothing beyond the end is touched.
template <typename T, typename Body>
HWY_INLINE void ForEachVector(int64_t count, const Body& body) {
  constexpr int64_t kNarrow = 16 / sizeof(T);
  int64_t i = 0;
#pragma GCC unroll 2
  for (; i + kLanes<T> <= count; i += kLanes<T>) body(hn::ScalableTag<T>(), i);
  if constexpr (kNarrow < kLanes<T>) {
    for (; i + kNarrow <= count; i += kNarrow) body(hn::CappedTag<T, kNarrow>(), i);
  }
  for (; i < count; ++i) body(hn::CappedTag<T, 1>(), i);
}

// A NaN stays one.
template <class V>
HWY_INLINE V Clip(V x, V low, V high) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_SSE4
  return hn::Min(high, hn::Max(low, x));  // These give their second operand if one is NaN.
#else
  return hn::IfThenElse(hn::Lt(x, low), low, hn::IfThenElse(hn::Gt(x, high), high, x));
#endif
}

// Calls body(0) ... body(kCount - 1). Unless these are unrolled, g++ -O2 keeps arrays of vectors
// in memory.
template <int kCount, typename Body>
HWY_INLINE void Unrolled(const Body& body) {
#pragma GCC unroll 32
  for (int i = 0; i < kCount; ++i) body(i);
}

#define REFLUID_INLINED HWY_ATTR __attribute__((always_inline))
