#pragma once

#include "paddle/graph/kernel.h"

namespace refluid {

// Computes in float32, between casts, each float16 or bfloat16 node that the back end has no such
// kernel for. Sums then keep their precision. Maps, and nodes that only move elements, stay.
void WidenHalves(Graph& graph, const Backend& backend);

}  // namespace refluid
