#include "paddle/passes/passes.h"

#include <glog/logging.h>

#include "paddle/base/flags.h"

namespace refluid {

void Optimize(Graph& graph) {
  const Flags flags = CurrentFlags();
  const auto log = [&](const char* stage) {
    if (!flags.print_graph) return;
    LOG(INFO) << "The graph after " << stage;
    // One message for each line, since glog cuts long ones short.
    std::istringstream lines(ToString(graph));
    for (std::string line; std::getline(lines, line);) LOG(INFO) << line;
  };
  ExpandComposites(graph);
  log("lowering");
  if (!flags.graph_passes) return;

  const std::pair<const char*, void (*)(Graph&)> passes[] = {
      {"Simplify", Simplify},
      {"StabilizeSoftmax", StabilizeSoftmax},
      {"SinkTransposes", SinkTransposes},
      {"Simplify", Simplify},
      {"ShareEqualNodes", ShareEqualNodes},
      {"FuseLoops", FuseLoops},
  };
  for (const auto& [name, pass] : passes) {
    pass(graph);
    log(name);
  }
}

}  // namespace refluid
