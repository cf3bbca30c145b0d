#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "paddle/operators/lower_op.h"

namespace refluid {

// The ops of a sub-block, as primitives.
struct LoweredBody {
  std::vector<LoweredOp> ops;
  Variables outputs;                  // The wanted variables, after the last op.
  std::set<std::string> no_gradient;  // The variables that stop gradients.
};

using NamedGradients = std::map<std::string, Value>;

// From the gradients of variables after the body to their gradients before it. It goes op by op, so
// that each operator's own gradient rule applies. `grad_op` is that of the op that runs the body.
NamedGradients DifferentiateBody(const LoweredBody& body, const OpDesc& grad_op,
                                 NamedGradients gradients, LoweringContext& context);

}  // namespace refluid
