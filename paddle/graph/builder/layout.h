#pragma once

#include <cstdint>
#include <vector>

#include "paddle/graph/value.h"

// Rearranging elements. Negative axes count from the back.

namespace refluid {

// These share their operand's memory.
Value Reshape(Value x, const Dims& shape);
Value Unsqueeze(Value x, int64_t axis);
Value Squeeze(Value x, int64_t axis);
Value Flatten2D(Value x, int axis);  // Axes before `axis` become the rows, the others the columns.
Value StopGradient(Value x);

// Axis i of the result is axis permutation[i] of x.
Value Transpose(Value x, const std::vector<int64_t>& permutation);
Value MoveAxis(Value x, int64_t from, int64_t to);

// `count` elements along `axis`: start, start + step, ... All must lie inside x. The step may be
// negative.
Value Slice(Value x, int64_t axis, Dim start, Dim count, Dim step = 1);
Value Reverse(Value x, int64_t axis);

// Adds zeros along `axis`.
Value Pad(Value x, int64_t axis, Dim before, Dim after);

Value Concat(const Values& parts, int64_t axis);

}  // namespace refluid
