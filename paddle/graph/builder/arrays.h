#pragma once

#include "paddle/graph/value.h"

// Tensor arrays. An array is a value of type handle[1] and never changes: writing gives a new one.
// An index is an integer tensor of one element. The gradient of an array is an array, in which an
// empty position stands for zeros; `+` adds two of those.

namespace refluid {

Value EmptyArray();
Value ArrayLength(Value array);  // int64[1]
Value ArrayWrite(Value array, Value index, Value element);

// Both fail the step if the position is empty. The caller knows the elements' type.
Dims ArrayElementShape(Value array, Value index, int rank);
Value ArrayRead(Value array, Value index, DType dtype, const Dims& shape);

}  // namespace refluid
