#pragma once

#include <cstdint>

// The vector routines that work on one row. An output may be an input of its size.

namespace refluid::cpu {

// Softmax is exp(x - max) / sum.
template <typename T>
struct Normalizer {
  T max;
  T sum;
};

// The scores of one query.
template <typename T>
struct ScoreRow {
  T* p;              // The scores, and then softmax(scale * scores + bias).
  T* weights;        // where(keep, p * keep_scale, 0)
  const T* bias;     // May be null.
  const bool* keep;  // May be null.
  int64_t count;
  T scale;
  T keep_scale;
};

template <typename T>
struct Rows {
  const T* first;
  int64_t stride;
  int64_t count;
  int64_t width;
};

// Always inlined: g++ drops a call whose only effect is to prefetch.
template <typename T>
[[gnu::always_inline]] inline void Prefetch(const Rows<T>& rows) {
  constexpr int64_t kPerLine = 64 / sizeof(T);
  for (int64_t row = 0; row < rows.count; ++row) {
    for (int64_t i = 0; i < rows.width; i += kPerLine) {
      __builtin_prefetch(rows.first + row * rows.stride + i);
    }
  }
}

template <typename T>
struct LossRow {
  const T* x;
  const T* prior;  // May be null.
  int64_t count;
  int64_t label;  // Negative if there is none.
  T confidence;
};

template <typename T>
struct NormRow {
  const T* x;
  const T* scale;
  int64_t count;
  T epsilon;
};

template <typename T>
struct RowRoutines {
  Normalizer<T> (*softmax)(const T* x, T* p, int64_t count);

  void (*weigh_scores)(const ScoreRow<T>&);
  // After weigh_scores, turns the gradient of the weights into that of the scores.
  void (*score_gradient)(const ScoreRow<T>&, T* gradient);
  // Products of a vector and a matrix, which is not worth packing for one use.
  void (*dot_rows)(const T* x, const Rows<T>&, T* out);
  void (*combine_rows)(const T* weights, const Rows<T>&, T* out);

  // Returns the loss. Unless `gradient` is null, sets it to the loss's times `factor`.
  T (*loss)(const LossRow<T>&, T* scratch, T factor, T* gradient);

  // sum = where(keep, x * keep_scale, 0) + residual. `keep` may be null.
  void (*add_masked)(const T* x, const bool* keep, T keep_scale, const T* residual, T* sum,
                     int64_t count);
  void (*normalize)(const NormRow<T>&, const T* bias, T* y);
  // Sets dx, and adds to dscale and dbias.
  void (*norm_gradient)(const NormRow<T>&, const T* g, T* dx, T* dscale, T* dbias);
};

}  // namespace refluid::cpu
