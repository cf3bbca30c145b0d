#pragma once

#include <algorithm>

#include "paddle/graph/dim.h"

namespace refluid {

// Such sizes are known before anything runs.
inline bool HasHints(const Dims& dims) {
  return std::ranges::all_of(dims, [](Dim dim) { return dim.hint().has_value(); });
}

}  // namespace refluid
