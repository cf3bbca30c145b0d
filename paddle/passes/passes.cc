#include "paddle/passes/passes.h"

#include <glog/logging.h>

#include <algorithm>
#include <functional>

#include "paddle/base/flags.h"
#include "paddle/graph/kernel.h"
#include "paddle/passes/join_padded_parts.h"
#include "paddle/passes/join_remote_rows.h"
#include "paddle/passes/partition.h"

namespace refluid {

namespace {

struct Pass {
  const char* name;
  std::function<void(Graph&)> run;
  bool is_required = false;
  bool applies = true;
};

// A body with a wrong size fails as soon as it starts. Its nodes need not make sense, so no pass
// may compute with them.
bool CannotRun(const Graph& graph) {
  return std::ranges::any_of(graph.size_checks,
                             [](const SizeCheck& check) { return check.holds.hint() == 0; });
}

}  // namespace

void Optimize(Graph& graph, const Backend& backend, const Engine* engine) {
  const bool is_native = engine == nullptr;
  const std::set<int> origins = is_native ? std::set<int>() : OriginsIn(graph);
  // The first three read the nodes' derivations, which later passes do not keep up.
  const Pass passes[] = {
      {.name = "FuseAttention", .run = FuseAttention, .applies = is_native},
      {.name = "FuseLayerNorm", .run = FuseLayerNorm, .applies = is_native},
      {.name = "FuseSoftmaxLoss", .run = FuseSoftmaxLoss, .applies = is_native},
      {"ExpandComposites", ExpandComposites, true},
      {"WidenHalves", [&](Graph& widened) { WidenHalves(widened, backend); }, true},
      {"Simplify", Simplify},
      {"JoinPaddedParts", JoinPaddedParts},
      {"StabilizeSoftmax", StabilizeSoftmax},
      {.name = "ShareEqualNodes", .run = ShareEqualNodes, .applies = !is_native},
      {"Partition", [&](Graph& whole) { Partition(whole, *engine, origins); }, true, !is_native},
      {"AbsorbAttentionCopies", AbsorbAttentionCopies},
      {"SinkTransposes", SinkTransposes},
      {"Simplify", Simplify},
      {"CompareClippedValues", CompareClippedValues},
      {"ShortenGradients", ShortenGradients},
      {"ShareEqualNodes", ShareEqualNodes},
      {"JoinRemoteRows", JoinRemoteRows},
      {"Specialize", [&](Graph& specialized) { backend.Specialize(specialized); }},
      {"FuseLoops", FuseLoops},
  };
  const Flags flags = CurrentFlags();
  const auto log = [&](const char* stage) {
    if (!flags.print_graph) return;
    LOG(INFO) << "The graph after " << stage;
    // One message for each line, since glog cuts long ones short.
    std::istringstream lines(ToString(graph));
    for (std::string line; std::getline(lines, line);) LOG(INFO) << line;
  };
  const bool optimizes = flags.graph_passes && !CannotRun(graph);
  log("lowering");
  for (const auto& [name, run, is_required, applies] : passes) {
    if (!applies || (!is_required && !optimizes)) continue;
    run(graph);
    log(name);
  }
}

}  // namespace refluid
