#pragma once

#include <string>

#include "paddle/graph/value.h"

// Tensors whose rows are spread over parameter servers.

namespace refluid {

// Slice(x, 0, first, count, step), but random numbers and maps of them are computed for those rows
// alone. So a server initializes its shard of a table that it could not hold whole.
Value ShardOf(Value x, Dim first, Dim count, Dim step);

// In place of a table that the servers hold, a trainer has a stand-in of shape [rows, 0, width].
bool IsStandIn(Value table);

// GatherRows for such a table, which the servers know as `name`. Not differentiable.
Value GatherRemoteRows(const std::string& name, Value stand_in, Value rows);

}  // namespace refluid
