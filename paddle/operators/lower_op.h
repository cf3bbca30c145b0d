#pragma once

#include <string>

#include "paddle/base/function_ref.h"
#include "paddle/operators/lowering.h"
#include "paddle/program/program.h"

// Turning one op into primitives of the current graph.

namespace refluid {

// What a later grad op needs to differentiate this one. A grad op's inputs are those of its forward
// op, and the gradients that it was given.
struct LoweredOp {
  const OpDesc* op;
  SlotContents inputs;
  SlotContents outputs;
};

using ReadVariable = FunctionRef<Content(const std::string&)>;

LoweredOp LowerForwardOp(const OpDesc& op, ReadVariable read, LoweringContext& context);

// Differentiates the primitives that `forward` was lowered to, reusing their values.
LoweredOp LowerGradOp(const OpDesc& op, const LoweredOp& forward, ReadVariable read,
                      LoweringContext& context);

}  // namespace refluid
