#pragma once

#include <vector>

#include "paddle/program/program.h"

namespace refluid {

inline constexpr int kNoForwardOp = -1;

// For each op of `block`, the position of the earlier op that it differentiates, or kNoForwardOp.
// Our grad ops name that op by id. One saved by Paddle pairs with the last unpaired op of its type
// that writes the variable whose gradient it takes.
std::vector<int> PairGradOps(const Block& block);

}  // namespace refluid
