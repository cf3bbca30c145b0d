#pragma once

#include <cstdint>

#include "paddle/graph/map_function.h"
#include "paddle/tensor/dtype.h"

namespace refluid::cpu {

// Applies one scalar function to `count` contiguous elements. The output may be one of the
// operands, and those beyond the function's own are not read.
using MapRoutine = void (*)(const void* a, const void* b, const void* c, void* out, int64_t count);

// `operand` is the type of the function's last operand.
MapRoutine FindMapRoutine(MapFunction function, DType operand, DType result);

}  // namespace refluid::cpu
