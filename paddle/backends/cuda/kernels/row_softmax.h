#pragma once

#include "paddle/backends/cuda/kernels/rows.h"
#include "paddle/base/error.h"

namespace refluid::cuda {

// What the softmax of each row's logit(cell) is computed from.
template <typename T>
struct RowSoftmax {
  template <typename Logit>
  REFLUID_DEVICE RowSoftmax(const Block& block, const Rows& rows, const Logit& logit) {
    const auto maximum = [](T a, T b) { return scalar::Maximum(a, b); };
    max = rows.Reduce(block, Lowest<T>(), maximum, logit);
    sum = rows.Sum<T>(
        block, [&](const Cell& cell) { return scalar::Exp(logit(cell) - max[cell.thread]); });
  }

  REFLUID_DEVICE T Probability(const Cell& cell, T logit) const {
    return scalar::Exp(logit - max[cell.thread]) * (1 / sum[cell.thread]);
  }

  REFLUID_DEVICE T LogProbability(const Cell& cell, T logit) const {
    return logit - max[cell.thread] - scalar::Log(sum[cell.thread]);
  }

  PerThread<T> max;
  PerThread<T> sum;
};

inline Rows RowsOfLogits(const Shape& shape) {
  const Rows rows(shape);
  Require(rows.width() > 0 || rows.count() == 0,
          "Softmax needs at least one class, but the shape is ", shape, ".");
  return rows;
}

}  // namespace refluid::cuda
