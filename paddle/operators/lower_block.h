#pragma once

#include <map>
#include <string>
#include <vector>

#include "paddle/operators/block_slice.h"
#include "paddle/operators/lower_op.h"

namespace refluid {

// The int64[2] variable that random ops draw from: a seed, and a count of the runs that drew.
inline constexpr const char* kRandomState = "@RANDOM_STATE@";

struct LoweredBlock {
  std::vector<Content> fetches;
  std::map<std::string, Content> writes;  // The last value of each persistable that changes.
};

// Lowers the slice into the current graph. `read` is asked once for each variable of slice.reads,
// and for kRandomState if an op draws from it.
LoweredBlock LowerBlock(const Program& program, const BlockSlice& slice, const Names& feeds,
                        ReadVariable read, bool check_nan_inf);

}  // namespace refluid
