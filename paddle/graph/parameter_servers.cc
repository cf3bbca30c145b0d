#include "paddle/graph/parameter_servers.h"

#include <atomic>

#include "paddle/base/library.h"

namespace refluid {
namespace {

std::atomic<bool> is_loaded = false;

}  // namespace

ParameterServers& ParameterServerLibrary() {
  static const auto entry = reinterpret_cast<decltype(&RefluidParameterServers)>(
      LibrarySymbol("parameter_server", "RefluidParameterServers", ErrorKind::kPrecondition,
                    "It needs gRPC, which Debian has as libgrpc++-dev."));
  is_loaded = true;
  return *entry();
}

void LeaveJob() {
  if (is_loaded) ParameterServerLibrary().Leave();
}

}  // namespace refluid
