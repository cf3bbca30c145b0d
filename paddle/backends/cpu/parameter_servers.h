#pragma once

#include "paddle/graph/kernel.h"

// The kernels of server_primitives.h.

namespace refluid::cpu {

Kernel BindJoinJob(const BoundNode& node);
Kernel BindSend(const BoundNode& node);
Kernel BindReceive(const BoundNode& node);
Kernel BindRemoteRows(const BoundNode& node);
Kernel BindServe(const BoundNode& node);
Kernel BindRandomRows(const BoundNode& node);

}  // namespace refluid::cpu
