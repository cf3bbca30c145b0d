#pragma once

#include <string>

#include "paddle/operators/lowering.h"

// Ops that run a sub-block. The variables of their updated slot "Out" are carried from one
// iteration to the next, with a fixed type and rank, but with any sizes and LoD. One may start with
// no value.

namespace refluid {

// Runs the op's sub_block if `condition` holds, and again while the variable `repeat_while` does.
// With no such name it runs at most once.
void LowerLoop(Lowering& op, Value condition, const std::string& repeat_while);

// Sets the gradients of "Out", and of the variables in `slot`, which the block only reads.
void LowerLoopGradient(GradientLowering& op, const std::string& slot);

}  // namespace refluid
