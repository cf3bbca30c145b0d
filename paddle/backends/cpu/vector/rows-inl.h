// Included by routines.cc, once for each vector level. Softmax, attention and layer norm, one row
// at a time.

// The sum of term(d, i) over the vectors that cover [0, count).
template <typename T, typename Term>
HWY_INLINE T SumOver(int64_t count, const Term& term) {
  const hn::ScalableTag<T> d;
  auto even = hn::Zero(d);
  auto odd = hn::Zero(d);
  T tail = 0;
  ForEachVector<T>(count, [&](auto narrow, int64_t i) HWY_ATTR {
    if constexpr (hn::MaxLanes(narrow) == kLanes<T>) {
      const auto next = hn::Add(even, term(d, i));  // Two sums take turns, to hide the latency.
      even = odd;
      odd = next;
    } else {
      tail += hn::GetLane(hn::SumOfLanes(narrow, term(narrow, i)));
    }
  });
  return hn::GetLane(hn::SumOfLanes(d, hn::Add(even, odd))) + tail;
}

template <typename T>
HWY_INLINE T MaxOf(const T* x, int64_t count) {
  if (count < kLanes<T>) return *std::max_element(x, x + count);
  const hn::ScalableTag<T> d;
  auto max = hn::LoadU(d, x + count - kLanes<T>);
  for (int64_t i = 0; i + kLanes<T> < count; i += kLanes<T>)
    max = hn::Max(max, hn::LoadU(d, x + i));
  return hn::GetLane(hn::MaxOfLanes(d, max));
}

// where(keep, x * scale, 0), where a null `keep` keeps all.
template <class D, class V, typename T>
HWY_INLINE V Masked(D d, V x, const bool* keep, int64_t i, T scale) {
  const V scaled = hn::Mul(x, hn::Set(d, scale));
  if (keep == nullptr) return scaled;
  return hn::IfThenElseZero(LoadBytesAsMask(d, keep, i), scaled);
}

template <typename T>
HWY_NOINLINE Normalizer<T> Exponentiate(const T* x, T* out, int64_t count) {
  const T max = MaxOf(x, count);
  const T sum = SumOver<T>(count, [=](auto d, int64_t i) HWY_ATTR {
    __builtin_prefetch(x + count + i, 0, 2);  // The next row usually follows.
    const auto shifted = hn::Sub(hn::LoadU(d, x + i), hn::Set(d, max));
    const auto exponential = SafeExp(d, shifted);
    hn::StoreU(exponential, d, out + i);
    return exponential;
  });
  return {max, sum};
}

template <typename T>
Normalizer<T> Softmax(const T* x, T* p, int64_t count) {
  const Normalizer<T> normalizer = Exponentiate(x, p, count);
  ForEachVector<T>(count, [p, factor = 1 / normalizer.sum](auto d, int64_t i) HWY_ATTR {
    hn::StoreU(hn::Mul(hn::LoadU(d, p + i), hn::Set(d, factor)), d, p + i);
  });
  return normalizer;
}

template <typename T>
void WeighScores(const ScoreRow<T>& given) {
  const ScoreRow<T> row = given;
  ForEachVector<T>(row.count, [=](auto d, int64_t i) HWY_ATTR {
    const auto bias = row.bias == nullptr ? hn::Zero(d) : hn::LoadU(d, row.bias + i);
    hn::StoreU(hn::MulAdd(hn::LoadU(d, row.p + i), hn::Set(d, row.scale), bias), d, row.p + i);
  });
  const T factor = 1 / Exponentiate(row.p, row.p, row.count).sum;
  ForEachVector<T>(row.count, [=](auto d, int64_t i) HWY_ATTR {
    const auto p = hn::Mul(hn::LoadU(d, row.p + i), hn::Set(d, factor));
    hn::StoreU(p, d, row.p + i);
    hn::StoreU(Masked(d, p, row.keep, i, row.keep_scale), d, row.weights + i);
  });
}

template <typename T>
HWY_INLINE T Dot(const T* a, const T* b, int64_t count) {
  return SumOver<T>(count, [=](auto d, int64_t i) HWY_ATTR {
    return hn::Mul(hn::LoadU(d, a + i), hn::LoadU(d, b + i));
  });
}

// p times its own gradient equals the weights times theirs, so the mask is not needed.
template <typename T>
void ScoreGradient(const ScoreRow<T>& given, T* gradient) {
  const ScoreRow<T> row = given;
  const T total = Dot(row.weights, gradient, row.count);
  ForEachVector<T>(row.count, [=](auto d, int64_t i) HWY_ATTR {
    const auto weighted = hn::Mul(hn::LoadU(d, row.weights + i), hn::LoadU(d, gradient + i));
    const auto unscaled = hn::NegMulAdd(hn::LoadU(d, row.p + i), hn::Set(d, total), weighted);
    hn::StoreU(hn::Mul(unscaled, hn::Set(d, row.scale)), d, gradient + i);
  });
}

template <typename T>
void DotRows(const T* x, const Rows<T>& rows, T* out) {
  for (int64_t row = 0; row < rows.count; ++row) {
    out[row] = Dot(x, rows.first + row * rows.stride, rows.width);
  }
}

template <typename T>
void CombineRows(const T* weights, const Rows<T>& given, T* out) {
  constexpr int64_t kAtOnce = 16;  // Few enough streams for the processor to prefetch.
  const Rows<T> rows = given;
  for (int64_t first = 0; first == 0 || first < rows.count; first += kAtOnce) {
    const int64_t end = std::min(first + kAtOnce, rows.count);
    ForEachVector<T>(rows.width, [=](auto d, int64_t i) HWY_ATTR {
      auto sum = first == 0 ? hn::Zero(d) : hn::LoadU(d, out + i);
      for (int64_t row = first; row < end; ++row) {
        sum = hn::MulAdd(hn::Set(d, weights[row]), hn::LoadU(d, rows.first + row * rows.stride + i),
                         sum);
      }
      hn::StoreU(sum, d, out + i);
    });
  }
}

template <typename T>
T PriorWeight(const LossRow<T>& row) {
  if (row.prior == nullptr) return 0;
  return SumOver<T>(row.count,
                    [&](auto d, int64_t i) HWY_ATTR { return hn::LoadU(d, row.prior + i); });
}

template <typename T>
T LossOf(const LossRow<T>& row, Normalizer<T> normalizer) {
  const T log_sum = std::log(normalizer.sum);
  const bool labelled = row.label >= 0 && row.confidence != 0;
  const T loss = labelled ? row.confidence * (log_sum - (row.x[row.label] - normalizer.max)) : 0;
  if (row.prior == nullptr) return loss;
  return loss + SumOver<T>(row.count, [&](auto d, int64_t i) HWY_ATTR {
           const auto prior = hn::LoadU(d, row.prior + i);
           const auto shifted = hn::Sub(hn::LoadU(d, row.x + i), hn::Set(d, normalizer.max));
           return hn::IfThenZeroElse(hn::Eq(prior, hn::Zero(d)),
                                     hn::Mul(prior, hn::Sub(hn::Set(d, log_sum), shifted)));
         });
}

template <typename T>
T Loss(const LossRow<T>& given, T* scratch, T factor, T* gradient) {
  const LossRow<T> row = given;
  const Normalizer<T> normalizer = Exponentiate(row.x, scratch, row.count);
  const T loss = LossOf(row, normalizer);
  if (gradient == nullptr) return loss;
  const T weight = PriorWeight(row) + (row.label >= 0 ? row.confidence : 0);
  const T scale = factor * weight / normalizer.sum;
  ForEachVector<T>(row.count, [=](auto d, int64_t i) HWY_ATTR {
    const auto prior = row.prior == nullptr ? hn::Zero(d) : hn::LoadU(d, row.prior + i);
    const auto expected = hn::Mul(hn::LoadU(d, scratch + i), hn::Set(d, scale));
    hn::StoreU(hn::NegMulAdd(prior, hn::Set(d, factor), expected), d, gradient + i);
  });
  if (row.label >= 0) gradient[row.label] -= factor * row.confidence;
  return loss;
}

template <typename T>
struct Standardizer {
  // Two passes, because the mean of squares cancels badly when the mean is large.
  HWY_INLINE Standardizer(const T* row, int64_t count, T epsilon) : x(row) {
    const auto n = static_cast<T>(count);
    mean = SumOver<T>(count, [&](auto d, int64_t i) HWY_ATTR { return hn::LoadU(d, x + i); }) / n;
    const T squares = SumOver<T>(count, [&](auto d, int64_t i) HWY_ATTR {
      const auto centered = hn::Sub(hn::LoadU(d, x + i), hn::Set(d, mean));
      return hn::Mul(centered, centered);
    });
    factor = 1 / std::sqrt(squares / n + epsilon);
  }

  template <class D>
  HWY_INLINE auto operator()(D d, int64_t i) const {
    return hn::Mul(hn::Sub(hn::LoadU(d, x + i), hn::Set(d, mean)), hn::Set(d, factor));
  }

  const T* x;
  T mean;
  T factor;
};

template <typename T>
void AddMasked(const T* x, const bool* keep, T keep_scale, const T* residual, T* sum,
               int64_t count) {
  ForEachVector<T>(count, [=](auto d, int64_t i) HWY_ATTR {
    const auto branch = Masked(d, hn::LoadU(d, x + i), keep, i, keep_scale);
    hn::StoreU(hn::Add(branch, hn::LoadU(d, residual + i)), d, sum + i);
  });
}

template <typename T>
void Normalize(const NormRow<T>& row, const T* bias, T* y) {
  const Standardizer<T> normalized(row.x, row.count, row.epsilon);
  ForEachVector<T>(row.count, [=, scale = row.scale](auto d, int64_t i) HWY_ATTR {
    hn::StoreU(hn::MulAdd(normalized(d, i), hn::LoadU(d, scale + i), hn::LoadU(d, bias + i)), d,
               y + i);
  });
}

template <typename T>
void NormGradient(const NormRow<T>& row, const T* g, T* dx, T* dscale, T* dbias) {
  const Standardizer<T> normalized(row.x, row.count, row.epsilon);
  const T* const scale = row.scale;
  const auto n = static_cast<T>(row.count);
  const T mean = Dot(g, scale, row.count) / n;
  const T along =
      SumOver<T>(row.count,
                 [=](auto d, int64_t i) HWY_ATTR {
                   const auto given = hn::LoadU(d, g + i);
                   const auto product = hn::Mul(given, normalized(d, i));
                   hn::StoreU(hn::Add(hn::LoadU(d, dscale + i), product), d, dscale + i);
                   hn::StoreU(hn::Add(hn::LoadU(d, dbias + i), given), d, dbias + i);
                   return hn::Mul(product, hn::LoadU(d, scale + i));
                 }) /
      n;
  ForEachVector<T>(row.count, [=](auto d, int64_t i) HWY_ATTR {
    const auto centered =
        hn::MulSub(hn::LoadU(d, g + i), hn::LoadU(d, scale + i), hn::Set(d, mean));
    const auto across = hn::NegMulAdd(normalized(d, i), hn::Set(d, along), centered);
    hn::StoreU(hn::Mul(across, hn::Set(d, normalized.factor)), d, dx + i);
  });
}

template <typename T>
constexpr RowRoutines<T> kRows = {Softmax<T>,   WeighScores<T>, ScoreGradient<T>,
                                  DotRows<T>,   CombineRows<T>, Loss<T>,
                                  AddMasked<T>, Normalize<T>,   NormGradient<T>};
