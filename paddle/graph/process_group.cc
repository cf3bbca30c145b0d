#include "paddle/graph/process_group.h"

#include "paddle/base/library.h"

namespace refluid {

ProcessGroup& GroupOf(const Ranks& ranks) {
  static const auto entry = reinterpret_cast<decltype(&RefluidProcessGroup)>(
      LibrarySymbol("collective", "RefluidProcessGroup", ErrorKind::kPrecondition,
                    "It needs Gloo, which Debian has as libgloo0."));
  return *entry(ranks);
}

}  // namespace refluid
