#include "paddle/executor/plan.h"

#include <algorithm>
#include <map>

#include "paddle/executor/schedule.h"
#include "paddle/graph/primitives.h"
#include "paddle/passes/passes.h"
#include "paddle/passes/widen_halves.h"

namespace refluid {
namespace {

constexpr int kForever = INT32_MAX;

Plan PlanGraph(Graph& graph, const Backend& backend);

class PlanBuilder {
 public:
  PlanBuilder(Graph& graph, const Backend& backend) : graph_(graph), backend_(backend) {}

  Plan Build() {
    std::vector<Node*> order = Schedule(graph_);
    for (const Value input : graph_.inputs) AddBuffer(input, false);
    for (Node* node : order) {
      if (node->As<prim::Constant>() != nullptr) fixed_.push_back(AddBuffer(node->output(), false));
    }
    for (const Update& update : graph_.updates) {
      plan_.update_buffers.push_back(
          ChangesNothing(update) ? Plan::kNoBuffer : AddBuffer(StorageOf(update.value), false));
    }
    std::erase_if(order, [](const Node* node) {
      return node->primitive->is_view() || node->As<prim::Input>() != nullptr ||
             node->As<prim::Constant>() != nullptr;
    });

    for (int index = 0; index < order.size(); ++index) {
      for (const Value input : order[index]->inputs) last_use_[StorageOf(input)] = index;
    }
    for (const Value result : graph_.results) last_use_[StorageOf(result)] = kForever;
    plan_.stages.push_back({0, 0});
    for (Node* node : order) AddInstruction(*node);
    for (const Value result : graph_.results) plan_.result_buffers.push_back(BufferOf(result));
    PlanSizes();
    plan_.graph = &graph_;
    return std::move(plan_);
  }

 private:
  int position() const { return static_cast<int>(plan_.instructions.size()); }
  int BufferOf(Value value) const { return buffer_of_.at(StorageOf(value)); }

  int AddBuffer(Value value, bool is_temporary) {
    plan_.buffers.push_back({value, is_temporary, position(), position()});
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

    const std::vector<int> stage_of = StageOfEachSize(graph_);
    for (const SizeCheck& check : graph_.size_checks) {
      used.push_back(check.holds);
      plan_.stages[check.holds.is_constant() ? 0 : stage_of[check.holds.id()]].checks.push_back(
          &check);
    }
    for (const int id : graph_.sizes.Closure(used)) {
      if (!graph_.sizes.IsSymbol(id)) {
        plan_.stages[stage_of[id]].sizes.push_back(id);
      } else if (stage_of[id] == 0 && std::ranges::count(graph_.symbols, id, &Dim::id) == 0) {
        plan_.outer_symbols.push_back(Dim::FromId(id));
      }
    }
  }

  // Small values that follow from constants and sizes are computed once for each shape, and kept.
  bool DependsOnSizesAlone(Node& node) const {
    constexpr int64_t kMaxKeptElements = 1 << 14;
    const auto is_fixed = [&](Value input) {
      return std::ranges::binary_search(fixed_, BufferOf(input));
    };
    const auto can_keep = [&](Value output) {
      return !buffer_of_.contains(output) && output.dtype() != DType::kHandle &&
             output.size().hint().value_or(INT64_MAX) <= kMaxKeptElements;
    };
    return !node.primitive->is_check() && std::ranges::all_of(node.inputs, is_fixed) &&
           std::ranges::all_of(node.AllOutputs(), can_keep);
  }

  // The buffer of an input that dies here and that `output` may overwrite.
  int FindReusable(const Node& node, Value output) const {
    for (const Value input : node.inputs) {
      const int buffer = BufferOf(input);
      if (!plan_.buffers[buffer].is_temporary || plan_.buffers[buffer].last != position() ||
          input.dtype() != output.dtype()) {
        continue;
      }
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
    if (kept) {
      fixed_.push_back(AddBuffer(output, true));
      plan_.buffers.back().first = plan_.stages.back().begin;
      plan_.buffers.back().last = kForever;
      return;
    }
    const int reused = FindReusable(node, output);
    const int buffer = buffer_of_[output] =
        reused != Plan::kNoBuffer ? reused : AddBuffer(output, true);
    // Even an unread output outlives this instruction, so that no other output takes its buffer.
    plan_.buffers[buffer].last = std::max(last_use_[output], position() + 1);
  }

  void AddInstruction(Node& node) {
    Plan::Instruction instruction = {.node = &node,
                                     .depends_on_sizes_alone = DependsOnSizesAlone(node)};
    if (const auto* loop = node.As<prim::Loop>()) {
      instruction.body = std::make_unique<Plan>(PlanGraph(*loop->body, backend_));
      for (const Value output : node.AllOutputs()) AddBuffer(output, false);
    } else if (node.As<prim::ReadSizes>() == nullptr) {
      instruction.binder = backend_.Choose(node);
    }
    for (const Value input : node.inputs) instruction.operands.push_back(BufferOf(input));
    for (const Value output : node.AllOutputs()) {
      AssignBuffer(node, output, instruction.depends_on_sizes_alone);
      instruction.operands.push_back(BufferOf(output));
    }
    plan_.instructions.push_back(std::move(instruction));
    plan_.stages.back().end = position();
    if (node.DefinesSizes()) plan_.stages.push_back({position(), position()});
  }

  Graph& graph_;
  const Backend& backend_;
  Plan plan_;
  std::map<Value, int> buffer_of_;
  std::map<Value, int> last_use_;
  std::vector<int> fixed_;  // The buffers of constants and kept values, ascending.
};

Plan PlanGraph(Graph& graph, const Backend& backend) {
  const Graph::Building building(graph);
  WidenHalves(graph, backend);
  Optimize(graph);
  return PlanBuilder(graph, backend).Build();
}

}  // namespace

Plan MakePlan(std::unique_ptr<Graph> graph, const Backend& backend) {
  CloseBodies(*graph);
  Plan plan = PlanGraph(*graph, backend);
  plan.owned_graph = std::move(graph);
  return plan;
}

}  // namespace refluid
