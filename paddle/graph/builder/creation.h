#pragma once

#include <cstdint>
#include <vector>

#include "paddle/graph/value.h"
#include "paddle/tensor/shape.h"

namespace refluid {

// Rank-0 constants, converted to `dtype`. The second keeps all 64 bits of an integer.
Value Scalar(double value, DType dtype);
Value IntegerScalar(int64_t value, DType dtype);

// A constant from row-major elements, converted to `dtype`.
Value Literal(const std::vector<double>& elements, const Shape& shape, DType dtype);
Value Literal(const std::vector<int64_t>& elements, const Shape& shape, DType dtype);

Value Full(const Dims& shape, double value, DType dtype);
Value FullLike(Value like, double value);

// 0, 1, ... count - 1, as int64.
Value Iota(Dim count);

// Sizes as a vector, and one size as a rank-0 value.
Value SizesToValue(const Dims& sizes, DType dtype = DType::kInt64);
Value SizeToValue(Dim size, DType dtype);

// The elements of a small integer tensor, as sizes. Constants and arithmetic on shapes cost
// nothing; anything else is read in the middle of the run, and its sizes have no hints.
Dims ValueToSizes(Value value);

// Uniform numbers strictly between 0 and 1. Each depends only on its index, on the elements of the
// int64 vector `key`, and on `stream`.
Value RandomUniform(Value key, int64_t stream, const Dims& shape, DType dtype);

}  // namespace refluid
