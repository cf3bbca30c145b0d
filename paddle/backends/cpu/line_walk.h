#pragma once

#include <algorithm>
#include <cstdint>

#include "paddle/base/thread_pool.h"

namespace refluid::cpu {

// For lines of `length` items that lie end to end, calls visit(line, items) with the part of
// `range` in each. Those items count from the start of their line.
template <typename Visitor>
void ForEachLineOf(Range range, int64_t length, const Visitor& visit) {
  while (range.size() > 0) {
    const int64_t first = range.begin % length;
    const int64_t count = std::min(range.size(), length - first);
    visit(range.begin / length, Range{first, first + count});
    range.begin += count;
  }
}

}  // namespace refluid::cpu
