#pragma once

#include <cstdint>
#include <vector>

#include "paddle/graph/value.h"

// Reductions keep the reduced axes, with size 1. Negative axes count from the back.

namespace refluid {

using Axes = std::vector<int64_t>;

Axes AllAxes(Value x);

Value Sum(Value x, const Axes& axes);
Value Mean(Value x, const Axes& axes);
Value ReduceProduct(Value x, const Axes& axes);

// Every element that equals the result gets the whole gradient, as in Fluid. On bool these are
// "any" and "all".
Value ReduceMax(Value x, const Axes& axes);
Value ReduceMin(Value x, const Axes& axes);

// Undoes a broadcast from `shape` to x's shape by summing.
Value SumTo(Value x, const Dims& shape);

// Inclusive running sums.
Value CumulativeSum(Value x, int64_t axis);

struct Moments {
  Value mean;
  Value variance;  // Biased.
};
Moments MeanAndVariance(Value x, const Axes& axes);

// Softmax over the last axis. log(probabilities) is exactly (x - max) - log_sum.
struct SoftmaxParts {
  Value probabilities;
  Value max;  // Has no gradient; log_sum's accounts for it.
  Value log_sum;
};
SoftmaxParts SoftmaxLastAxis(Value x);

Value Softmax(Value x, int64_t axis);
Value LogSoftmax(Value x, int64_t axis);

}  // namespace refluid
