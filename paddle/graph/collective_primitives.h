#pragma once

#include <memory>
#include <string>
#include <utility>

#include "paddle/graph/graph.h"
#include "paddle/graph/process_group.h"

// A collective is two nodes, so that others can run between them. Both count as checks. That keeps
// them in one order on all trainers, after the checks of the data and before any state changes.

namespace refluid::prim {

struct Collective {
  enum Kind { kSum, kBroadcast, kGather };
  Kind kind;
  Ranks ranks;
  std::string subject;  // For errors, and to tell whether the trainers run the same program.
};

struct CollectiveNode : Primitive {
  explicit CollectiveNode(std::shared_ptr<const Collective> whole) : collective(std::move(whole)) {}
  std::string Attributes() const override { return collective->subject; }
  bool is_check() const override { return true; }
  std::shared_ptr<const Collective> collective;
};

// (tensors) -> a scalar without a value. Being a scalar, it is scheduled as early as possible.
struct StartCollective : CollectiveNode {
  using CollectiveNode::CollectiveNode;
  std::string_view name() const override { return "start_collective"; }
};

// (that scalar) -> the results
struct FinishCollective : CollectiveNode {
  using CollectiveNode::CollectiveNode;
  std::string_view name() const override { return "finish_collective"; }
};

}  // namespace refluid::prim
