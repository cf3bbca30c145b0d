// Included by routines.cc, once for each vector level. The float32 scalar functions.

constexpr float kInfinity = std::numeric_limits<float>::infinity();

template <class V>
HWY_INLINE V KeepNan(V x, V result) {
  return hn::IfThenElse(hn::IsNaN(x), x, result);
}

template <class D, class V, size_t kCount>
HWY_INLINE V Polynomial(D d, V x, const float (&highest_first)[kCount]) {
  V sum = hn::Set(d, highest_first[0]);
#pragma GCC unroll 8
  for (size_t i = 1; i < kCount; ++i) sum = hn::MulAdd(sum, x, hn::Set(d, highest_first[i]));
  return sum;
}

// 2 exp(r) * 2^(n - 1), where x = n log 2 + r. It takes half the time of Highway's, since it gives
// zero for results near the subnormal ones. At the limits, the exponent's bits make 0 and infinity.
template <class D, class V>
HWY_INLINE V SafeExp(D d, V x) {
  if constexpr (sizeof(hn::TFromD<D>) == 8) {
    return KeepNan(x, hn::Exp(d, x));
  } else {
    constexpr float kTwiceExp[] = {
        0.00275023011F, 0.01673798F, 0.0833390891F, 0.333330357F, 0.999999771F, 2, 2};
    const V rounder = hn::Set(d, 0x1.8p23F + 126);  // Leaves the biased exponent in the low bits.
    const V inside = Clip(x, hn::Set(d, -87.5F), hn::Set(d, 89.5F));
    const V rounded = hn::MulAdd(inside, hn::Set(d, std::numbers::log2e_v<float>), rounder);
    const V n = hn::Sub(rounded, rounder);
    const V r =
        hn::MulAdd(n, hn::Set(d, 2.12194440e-4F), hn::MulAdd(n, hn::Set(d, -0.693359375F), inside));
    const auto power = hn::ShiftLeft<23>(hn::BitCast(hn::RebindToUnsigned<D>(), rounded));
    return hn::Mul(Polynomial(d, r, kTwiceExp), hn::BitCast(d, power));
  }
}

// Highway's holds only inside its domain.
template <class D, class V>
HWY_INLINE V SafeLog(D d, V x) {
  const V zero = hn::Zero(d);
  const V inside = hn::IfThenElse(hn::Lt(x, hn::Set(d, kInfinity)), hn::Log(d, x), x);
  const V outside = hn::IfThenElse(hn::Eq(x, zero), hn::Set(d, -kInfinity), hn::NaN(d));
  return hn::IfThenElse(hn::Gt(x, zero), inside, outside);
}

// x * p(x^2) below 1, and 1 - exp(q(|x|)) above. The polynomials are weighted least-squares fits.
template <class D, class V>
HWY_INLINE V Erf(D d, V x) {
  constexpr float kP[] = {7.933255e-05F, -0.000803477851F, 0.00519121105F, -0.0268553958F,
                          0.112836256F,  -0.376126299F,    1.12837917F};
  constexpr float kQ[] = {0.000131932522F, -0.00238762749F, 0.0195140738F,  -0.0981141068F,
                          -0.644014458F,   -1.12350112F,    -0.00123426066F};
  const V one = hn::Set(d, 1.0F);
  const V size = hn::Min(hn::Abs(x), hn::Set(d, 4.0F));
  const V outer = hn::CopySignToAbs(hn::Sub(one, SafeExp(d, Polynomial(d, size, kQ))), x);
  return hn::IfThenElse(hn::Ge(hn::Abs(x), one), outer,
                        hn::Mul(x, Polynomial(d, hn::Mul(x, x), kP)));
}

// `y` and `z` give the further operands, which are read only if the function has them.
template <MapFunction kFunction, class D, class V, class Y, class Z>
HWY_INLINE auto Apply(D d, V x, Y y, Z z) {
  using enum MapFunction;
  const V zero = hn::Zero(d);
  const V one = hn::Set(d, 1.0F);
  if constexpr (kFunction == kNegate) return hn::Neg(x);
  if constexpr (kFunction == kAbs) return hn::Abs(x);
  if constexpr (kFunction == kRelu) return hn::IfThenZeroElse(hn::Lt(x, zero), x);
  if constexpr (kFunction == kSqrt) return hn::Sqrt(x);
  if constexpr (kFunction == kExp) return SafeExp(d, x);
  if constexpr (kFunction == kLog) return SafeLog(d, x);
  if constexpr (kFunction == kTanh) return KeepNan(x, hn::Tanh(d, x));
  if constexpr (kFunction == kErf) return Erf(d, x);
  if constexpr (kFunction == kSigmoid) return hn::Div(one, hn::Add(one, SafeExp(d, hn::Neg(x))));
  if constexpr (kFunction == kAdd) return hn::Add(x, y());
  if constexpr (kFunction == kSubtract) return hn::Sub(x, y());
  if constexpr (kFunction == kMultiply) return hn::Mul(x, y());
  if constexpr (kFunction == kDivide) return hn::Div(x, y());
  if constexpr (kFunction == kDivideOrZero) {
    return hn::IfThenZeroElse(hn::Eq(y(), zero), hn::Div(x, y()));
  }
  if constexpr (kFunction == kMaximum) return KeepNan(x, hn::IfThenElse(hn::Gt(x, y()), x, y()));
  if constexpr (kFunction == kMinimum) return KeepNan(x, hn::IfThenElse(hn::Lt(x, y()), x, y()));
  if constexpr (kFunction == kWherePositive) return hn::IfThenElseZero(hn::Gt(x, zero), y());
  if constexpr (kFunction == kMultiplyAdd) return hn::MulAdd(x, y(), z());
  if constexpr (kFunction == kEqual) return hn::Eq(x, y());
  if constexpr (kFunction == kLess) return hn::Lt(x, y());
  if constexpr (kFunction == kLessEqual) return hn::Le(x, y());
}

template <class D>
HWY_INLINE auto Loader(D d, const void* from, int64_t i) {
  return [=]() HWY_ATTR { return hn::LoadU(d, static_cast<const float*>(from) + i); };
}

template <MapFunction kFunction, typename Out = float>
void MapFloats(const void* a, const void* b, const void* c, void* out, int64_t count) {
  ForEachVector<float>(count, [=](auto d, int64_t i) HWY_ATTR {
    const auto result = Apply<kFunction>(d, Loader(d, a, i)(), Loader(d, b, i), Loader(d, c, i));
    if constexpr (std::is_same_v<Out, float>) {
      hn::StoreU(result, d, static_cast<float*>(out) + i);
    } else {
      const hn::Rebind<int32_t, decltype(d)> words;
      const hn::Rebind<uint8_t, decltype(d)> bytes;
      const auto ones = hn::IfThenElseZero(hn::RebindMask(words, result), hn::Set(words, 1));
      hn::StoreU(hn::DemoteTo(bytes, ones), bytes, static_cast<uint8_t*>(out) + i);
    }
  });
}

template <class D>
HWY_INLINE auto LoadBytesAsFloats(D d, const void* from, int64_t i) {
  const auto bytes = hn::LoadU(hn::Rebind<uint8_t, D>(), static_cast<const uint8_t*>(from) + i);
  const auto words = hn::PromoteTo(hn::Rebind<int32_t, D>(), bytes);
  if constexpr (sizeof(hn::TFromD<D>) == 4) {
    return hn::ConvertTo(d, words);
  } else {
    return hn::PromoteTo(d, words);
  }
}

template <class D>
HWY_INLINE auto LoadBytesAsMask(D d, const void* from, int64_t i) {
  return hn::Gt(LoadBytesAsFloats(d, from, i), hn::Zero(d));
}

void BytesToFloats(const void* a, const void* /*b*/, const void* /*c*/, void* out, int64_t count) {
  ForEachVector<float>(count, [=](auto d, int64_t i) HWY_ATTR {
    hn::StoreU(LoadBytesAsFloats(d, a, i), d, static_cast<float*>(out) + i);
  });
}

void SelectFloats(const void* condition, const void* a, const void* b, void* out, int64_t count) {
  ForEachVector<float>(count, [=](auto d, int64_t i) HWY_ATTR {
    const auto chosen = hn::IfThenElse(LoadBytesAsMask(d, condition, i),
                                       hn::LoadU(d, static_cast<const float*>(a) + i),
                                       hn::LoadU(d, static_cast<const float*>(b) + i));
    hn::StoreU(chosen, d, static_cast<float*>(out) + i);
  });
}

template <typename Out, MapFunction... kFunctions>
MapRoutine FindAmong(MapFunction function) {
  MapRoutine found = nullptr;
  ((found = function == kFunctions ? MapFloats<kFunctions, Out> : found), ...);
  return found;
}

MapRoutine FindMap(MapFunction function, DType operand, DType result) {
  using enum MapFunction;
  const bool from_bytes = operand == DType::kBool || operand == DType::kUint8;
  if (function == kConvert && from_bytes && result == DType::kFloat32) return BytesToFloats;
  if (operand != DType::kFloat32) return nullptr;
  if (function == kWhere) return SelectFloats;
  if (result == DType::kBool) return FindAmong<bool, kEqual, kLess, kLessEqual>(function);
  return FindAmong<float, kNegate, kAbs, kRelu, kSqrt, kExp, kLog, kTanh, kErf, kSigmoid, kAdd,
                   kSubtract, kMultiply, kDivide, kDivideOrZero, kMaximum, kMinimum, kWherePositive,
                   kMultiplyAdd>(function);
}

// Halving keeps the rounding error logarithmic in the count.
float Sum(const float* x, int64_t count) {
  if (count > 64 * kLanes<float>) return Sum(x, count / 2) + Sum(x + count / 2, count - count / 2);
  const hn::ScalableTag<float> d;
  auto partial = hn::Zero(d);
  int64_t i = 0;
  for (; i + kLanes<float> <= count; i += kLanes<float>) {
    partial = hn::Add(partial, hn::LoadU(d, x + i));
  }
  float total = hn::GetLane(hn::SumOfLanes(d, partial));
  for (; i < count; ++i) total += x[i];
  return total;
}
