#pragma once

#include <cstdint>

#include "paddle/graph/value.h"

// Layers that are primitives because their plain forms make many passes over memory. All but the
// mask work along the last axis, of size n.

namespace refluid {

// bool, false with a chance of `rate`, rounded to a multiple of 2^-16. Like RandomUniform, each
// element depends only on its index, `key` and `stream`.
Value RandomMask(Value key, int64_t stream, const Dims& shape, double rate);

// `scale` and `bias` are [n].
Value LayerNorm(Value x, Value scale, Value bias, double epsilon);

// The cross entropy of softmax(x), as [..., 1]. `classes` is int64[..., 1], and one outside [0, n)
// costs nothing. `labels` has x's shape, and gets no gradient.
Value SoftmaxLoss(Value x, Value classes);
Value SoftLabelLoss(Value x, Value labels);

}  // namespace refluid
