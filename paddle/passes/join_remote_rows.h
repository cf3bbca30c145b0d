#pragma once

#include "paddle/graph/graph.h"

namespace refluid {

// Makes one request of all the lookups in a table on parameter servers, since each is a round trip.
void JoinRemoteRows(Graph& graph);

}  // namespace refluid
