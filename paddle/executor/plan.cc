#include "paddle/executor/plan.h"

#include <algorithm>
#include <set>

#include "paddle/backends/cpu/backend.h"
#include "paddle/executor/schedule.h"
#include "paddle/graph/primitives.h"
#include "paddle/graph/sequence_primitives.h"
#include "paddle/graph/stages.h"
#include "paddle/passes/lineage.h"
#include "paddle/passes/passes.h"
#include "paddle/passes/value_map.h"

namespace refluid {
namespace {

constexpr int kForever = INT32_MAX;

Plan PlanGraph(Graph& graph, const Target& target, const Boundary& boundary, int carried = 0);

bool IsConstant(Value value) { return StorageOf(value).node()->As<prim::Constant>() != nullptr; }

Plan::Instruction::Kind KindOf(const Node& node) {
  if (node.As<prim::Loop>() != nullptr) return Plan::Instruction::kLoop;
  if (node.As<prim::Scan>() != nullptr) return Plan::Instruction::kScan;
  if (node.As<prim::ReadSizes>() != nullptr) return Plan::Instruction::kReadSizes;
  return node.As<Transfer>() != nullptr ? Plan::Instruction::kTransfer : Plan::Instruction::kKernel;
}

class PlanBuilder {
 public:
  PlanBuilder(Graph& graph, const Target& target, const Locations& where, int carried)
      : graph_(graph), target_(target), where_(where), carried_(carried) {}

  Plan Build() {
    std::vector<Node*> order = Schedule(graph_);
    for (const Value input : graph_.inputs) AddBuffer(input, Plan::Buffer::kExternal);
    for (Node* node : order) {
      if (node->As<prim::Constant>() != nullptr) AddBuffer(node->output(), Plan::Buffer::kExternal);
    }
    for (const Update& update : graph_.updates) {
      plan_.update_buffers.push_back(
          ChangesNothing(update) ? Plan::kNoBuffer
                                 : AddBuffer(StorageOf(update.value), Plan::Buffer::kExternal));
    }
    state_buffers_.insert(plan_.update_buffers.begin(), plan_.update_buffers.end());
    std::erase_if(order, [](const Node* node) {
      return node->primitive->is_view() || node->As<prim::Input>() != nullptr ||
             node->As<prim::Constant>() != nullptr;
    });
    // Feeds and weights go to their devices first, which leaves the kernels in long batches.
    std::stable_partition(order.begin(), order.end(), [](const Node* node) {
      return node->As<Transfer>() != nullptr && node->inputs.size() == 1 &&
             node->inputs[0].node()->As<prim::Input>() != nullptr;
    });

    for (int index = 0; index < order.size(); ++index) {
      for (const Value input : order[index]->inputs) last_use_[StorageOf(input)] = index;
    }
    for (const Value result : graph_.results) last_use_[StorageOf(result)] = kForever;
    plan_.stages.emplace_back();
    for (Node* node : order) AddInstruction(*node);
    for (const Value result : graph_.results) plan_.result_buffers.push_back(BufferOf(result));
    PlanSizes();
    plan_.graph = &graph_;
    return std::move(plan_);
  }

 private:
  int position() const { return static_cast<int>(plan_.instructions.size()); }
  int BufferOf(Value value) const { return buffer_of_.at(StorageOf(value)); }

  int AddBuffer(Value value, Plan::Buffer::Kind kind) {
    plan_.buffers.push_back({kind, value, where_.Of(value), position(), position()});
    return buffer_of_[value] = static_cast<int>(plan_.buffers.size()) - 1;
  }

  void PlanSizes() {
    if (!graph_.is_body()) plan_.guards = graph_.sizes.guards();
    Dims used = plan_.guards;
    const auto use = [&](const Dims& dims) { used.insert(used.end(), dims.begin(), dims.end()); };
    for (const Plan::Instruction& instruction : plan_.instructions) {
      use(instruction.node->sizes);
      for (const Value input : instruction.node->inputs) use(input.shape());
      for (const TensorType& output : instruction.node->outputs) use(output.shape);
      if (instruction.body != nullptr) use(instruction.body->outer_symbols);
    }
    for (const Value result : graph_.results) use(result.shape());
    for (const Update& update : graph_.updates) use(update.value.shape());

    for (const SizeCheck& check : graph_.size_checks) used.push_back(check.holds);
    const std::vector<int> ids = graph_.sizes.Closure(used);
    const SizeValues stage_of = StageOfEachSize(graph_, ids);
    for (const SizeCheck& check : graph_.size_checks) {
      plan_.stages[check.holds.is_constant() ? 0 : stage_of[check.holds.id()]].checks.push_back(
          &check);
    }
    for (const int id : ids) {
      if (!graph_.sizes.IsSymbol(id)) {
        plan_.stages[stage_of[id]].sizes.push_back(id);
      } else if (stage_of[id] == 0 && std::ranges::count(graph_.symbols, id, &Dim::id) == 0) {
        plan_.outer_symbols.push_back(Dim::FromId(id));
      }
    }
  }

  // Small values that follow from constants and sizes are computed once for each shape, and kept.
  // So is a device's copy of any constant.
  bool DependsOnSizesAlone(Node& node) const {
    constexpr int64_t kMaxKeptElements = 1 << 14;
    const auto is_fixed = [&](Value input) {
      return IsConstant(input) || plan_.buffers[BufferOf(input)].kind == Plan::Buffer::kKept;
    };
    const bool copies_constant = node.As<Transfer>() != nullptr && IsConstant(node.inputs[0]);
    const auto can_keep = [&](Value output) {
      return !buffer_of_.contains(output) && output.dtype() != DType::kHandle &&
             (copies_constant || output.size().hint().value_or(INT64_MAX) <= kMaxKeptElements);
    };
    return !node.primitive->is_check() && !IsArrayAccess(node) &&
           std::ranges::all_of(node.inputs, is_fixed) &&
           std::ranges::all_of(node.AllOutputs(), can_keep);
  }

  // A loop's carried input may become its own next value, so a small write to it copies nothing.
  bool IsFreeFor(int buffer, Value output) const {
    if (buffer < carried_) {
      return StorageOf(graph_.results[buffer]) == output &&
             last_use_.at(graph_.inputs[buffer]) == position();
    }
    return plan_.buffers[buffer].kind == Plan::Buffer::kTemporary &&
           plan_.buffers[buffer].last == position();
  }

  // The buffer of an input that dies here and that `output` may overwrite.
  int FindReusable(const Node& node, Value output) const {
    for (const Value input : node.inputs) {
      const int buffer = BufferOf(input);
      if (!IsFreeFor(buffer, output) || input.dtype() != output.dtype()) continue;
      bool safe = true;
      for (int i = 0; i < node.inputs.size(); ++i) {
        if (BufferOf(node.inputs[i]) == buffer) {
          safe &= node.primitive->MayOverwrite(i, output.index());
        }
      }
      if (safe && Known(input.size() == output.size())) return buffer;
    }
    return Plan::kNoBuffer;
  }

  void AssignBuffer(const Node& node, Value output, bool kept) {
    if (buffer_of_.contains(output)) return;
    int buffer = kept ? Plan::kNoBuffer : FindReusable(node, output);
    if (buffer == Plan::kNoBuffer) {
      buffer = AddBuffer(output, kept ? Plan::Buffer::kKept : Plan::Buffer::kTemporary);
      plan_.stages.back().buffers.push_back(buffer);
    }
    buffer_of_[output] = buffer;
    // Even an unread output outlives this instruction, so that no other output takes its buffer.
    plan_.buffers[buffer].last = std::max(last_use_[output], position() + 1);
  }

  void AddInstruction(Node& node) {
    const bool kept = DependsOnSizesAlone(node);
    Plan::Instruction instruction = {.kind = KindOf(node), .node = &node, .place = where_.Of(node)};
    if (instruction.kind == Plan::Instruction::kLoop) {
      instruction.body = std::make_unique<Plan>(PlanBody(node));
      for (const Value output : node.AllOutputs()) AddBuffer(output, Plan::Buffer::kExternal);
    } else if (const auto* scan = node.As<prim::Scan>()) {
      instruction.body =
          std::make_unique<Plan>(PlanGraph(*scan->body, target_, where_.OfBody(node)));
    } else if (instruction.kind == Plan::Instruction::kKernel) {
      const bool on_host = instruction.place == kHost || IsArrayAccess(node);
      instruction.binder = (on_host ? cpu::CpuBackend() : *target_.backend).Choose(node);
    }
    for (const Value input : node.inputs) {
      const Plan::Buffer& buffer =
          plan_.buffers[instruction.operands.emplace_back(BufferOf(input))];
      if (kept && buffer.kind == Plan::Buffer::kKept) {
        plan_.instructions[buffer.first].kept_readers.push_back(position());
      }
    }
    for (const Value output : node.AllOutputs()) {
      AssignBuffer(node, output, kept);
      instruction.operands.push_back(BufferOf(output));
      instruction.writes_state |= !graph_.is_body() && state_buffers_.contains(BufferOf(output));
    }
    (kept ? plan_.stages.back().kept : plan_.stages.back().steps).push_back(position());
    plan_.instructions.push_back(std::move(instruction));
    if (node.DefinesSizes()) plan_.stages.emplace_back();
  }

  Plan PlanBody(const Node& node) const {
    const auto& loop = *node.As<prim::Loop>();
    Plan body = PlanGraph(*loop.body, target_, where_.OfBody(node), loop.carried);
    for (int i = 0; i < loop.carried; ++i) {
      Plan::Buffer::Kind& kind = body.buffers[body.result_buffers[i]].kind;
      if (kind == Plan::Buffer::kTemporary) kind = Plan::Buffer::kCarried;
    }
    return body;
  }

  Graph& graph_;
  const Target& target_;
  const Locations& where_;
  int carried_;  // How many of a body's inputs its loop carries.
  Plan plan_;
  ValueMap<int> buffer_of_;
  ValueMap<int> last_use_;
  std::set<int> state_buffers_;
};

Plan PlanGraph(Graph& graph, const Target& target, const Boundary& boundary, int carried) {
  const Graph::Building building(graph);
  if (target.device_count > 1 && !graph.is_body()) {
    SeparateDevices(graph, boundary, target.device_count);
  }
  const Lineage lineage;
  Optimize(graph, target.backend != nullptr ? *target.backend : cpu::CpuBackend(),
           graph.is_body() ? nullptr : target.engine);
  Locations locations;
  if (target.backend != nullptr) locations.Assign(graph, boundary, *target.backend);
  Plan plan = PlanBuilder(graph, target, locations, carried).Build();
  auto origins = lineage.Origins(graph.Sorted());
  for (Plan::Instruction& instruction : plan.instructions) {
    instruction.origins = std::move(origins[instruction.node]);
  }
  return plan;
}

}  // namespace

Plan MakePlan(std::unique_ptr<Graph> graph, const Target& target, const Boundary& boundary) {
  CloseBodies(*graph);
  Plan plan = PlanGraph(*graph, target, boundary);
  plan.owned_graph = std::move(graph);
  return plan;
}

}  // namespace refluid
