#pragma once

#include "paddle/graph/kernel.h"

namespace refluid::cuda {

// The kernel for either node of a sum over trainers, or else null. Other collectives are rare or
// small, and go through the host.
KernelBinder FindTrainersKernel(const Node& node);

}  // namespace refluid::cuda
