#pragma once

#include <vector>

#include "paddle/program/program.h"

namespace refluid {

// The part of a block that a run needs: the ops behind the fetches and the persistable variables.
struct BlockSlice {
  Names fetches;
  std::vector<int> ops;      // Positions in the block, in order.
  std::vector<int> forward;  // As PairGradOps gives them, for the whole block.
  Names reads;               // The variables that must have a value beforehand.
};

BlockSlice SliceBlock(const Program& program, int block, const Names& fetches);

}  // namespace refluid
