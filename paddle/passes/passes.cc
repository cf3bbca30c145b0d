#include "paddle/passes/passes.h"

#include <glog/logging.h>

#include "paddle/base/flags.h"

namespace refluid {

namespace {

struct Pass {
  const char* name;
  void (*run)(Graph&);
  bool is_required = false;
};

// The first three read the nodes' derivations, which later passes do not keep up.
constexpr Pass kPasses[] = {
    {"FuseAttention", FuseAttention},
    {"FuseLayerNorm", FuseLayerNorm},
    {"FuseSoftmaxLoss", FuseSoftmaxLoss},
    {"ExpandComposites", ExpandComposites, true},
    {"Simplify", Simplify},
    {"StabilizeSoftmax", StabilizeSoftmax},
    {"AbsorbHeadTransposes", AbsorbHeadTransposes},
    {"SinkTransposes", SinkTransposes},
    {"Simplify", Simplify},
    {"ShareEqualNodes", ShareEqualNodes},
    {"FuseLoops", FuseLoops},
};

}  // namespace

void Optimize(Graph& graph) {
  const Flags flags = CurrentFlags();
  const auto log = [&](const char* stage) {
    if (!flags.print_graph) return;
    LOG(INFO) << "The graph after " << stage;
    // One message for each line, since glog cuts long ones short.
    std::istringstream lines(ToString(graph));
    for (std::string line; std::getline(lines, line);) LOG(INFO) << line;
  };
  log("lowering");
  for (const auto& [name, run, is_required] : kPasses) {
    if (!is_required && !flags.graph_passes) continue;
    run(graph);
    log(name);
  }
}

}  // namespace refluid
