#pragma once

#include <vector>

#include "paddle/backends/cpu/vector/loop_instruction.h"
#include "paddle/graph/primitives.h"

namespace refluid::cpu {

// Its slots are the loop's inputs, then its outputs, and then buffers of one strip. The program
// adds to the slot of a summed output, element by element.
struct LoopProgram {
  std::vector<LoopInstruction> instructions;
  int buffer_count = 0;
};

LoopProgram CompileLoop(const prim::FusedLoop& loop, std::vector<DType> input_dtypes);

}  // namespace refluid::cpu
