#pragma once

#include "paddle/graph/value.h"

namespace refluid {

// The product over the last two axes, which a flag swaps first. Both operands have rank 2 or more,
// and their leading axes broadcast.
Value MatMul(Value a, Value b, bool transpose_a = false, bool transpose_b = false);

}  // namespace refluid
