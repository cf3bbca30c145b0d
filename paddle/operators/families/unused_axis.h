#pragma once

#include <algorithm>

#include "paddle/graph/value.h"

namespace refluid {

// An axis outside the rank is a mistake even where the result does not depend on it. Paddle 2.x
// gives a tensor of rank 0 the axes of a vector.
inline void CheckUnusedAxis(Value x, int64_t axis) { NormalizeAxis(axis, std::max(x.rank(), 1)); }

}  // namespace refluid
