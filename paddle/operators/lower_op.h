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
  std::any kept;
};

using ReadVariable = FunctionRef<Content(const std::string&)>;

// `read_if_set` gives an empty Content for a variable that has no value, where `read` fails.
LoweredOp LowerForwardOp(const OpDesc& op, ReadVariable read, ReadVariable read_if_set,
                         LoweringContext& context);

// Differentiates the primitives that `forward` was lowered to, reusing their values.
LoweredOp LowerGradOp(const OpDesc& op, const LoweredOp& forward, ReadVariable read,
                      LoweringContext& context);

}  // namespace refluid
