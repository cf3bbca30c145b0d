#pragma once

// The functions that build a graph. Each adds nodes to the current graph, checks its operands, and
// is differentiable any number of times unless it says otherwise.

#include "paddle/graph/builder/arrays.h"
#include "paddle/graph/builder/checks.h"
#include "paddle/graph/builder/creation.h"
#include "paddle/graph/builder/elementwise.h"
#include "paddle/graph/builder/fused.h"
#include "paddle/graph/builder/indexing.h"
#include "paddle/graph/builder/layout.h"
#include "paddle/graph/builder/matmul.h"
#include "paddle/graph/builder/reduction.h"
#include "paddle/graph/builder/windows.h"
