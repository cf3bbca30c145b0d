#pragma once

#include <map>
#include <string>

#include "paddle/program/program.h"

namespace refluid {

// On the grad op of a loop or a branch: the variables that get no gradient inside it.
inline constexpr const char* kNoGradAttr = "no_grad_vars";

struct GradientRequest {
  Names targets;
  Names target_gradients;  // One for each target; "" stands for ones.
  Names sources;           // If any are given, only what depends on them gets a gradient.
  Names no_grad;
  bool is_loss = false;  // Marks the seed, and the op that makes the target, with kLossRole.
};

// Appends Fluid's grad ops to block 0, and returns the name of each variable's gradient. For a
// variable that is written several times, that is the gradient of its first value.
std::map<std::string, std::string> AppendGradients(Program& program,
                                                   const GradientRequest& request);

}  // namespace refluid
