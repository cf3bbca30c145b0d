#pragma once

#include <memory>

#include "paddle/program/program.h"

namespace refluid {

// Checks `op` against its schema, fills in default attributes, infers the types of its outputs, and
// puts it before position `index` of a block. An error leaves the program as it was.
const std::shared_ptr<OpDesc>& AddOp(Program& program, int block, size_t index, OpDesc op);

}  // namespace refluid
