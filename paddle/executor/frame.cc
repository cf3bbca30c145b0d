#include "paddle/executor/frame.h"

#include <glog/logging.h>

#include <algorithm>
#include <chrono>

#include "paddle/base/processors.h"
#include "paddle/base/profiler.h"
#include "paddle/executor/loop_runner.h"
#include "paddle/executor/placement.h"
#include "paddle/graph/primitives.h"

namespace refluid {

Frame::Frame(const Plan& plan)
    : plan_(plan),
      sizes_(plan.graph->sizes.size(), -1),
      kernels_(plan.instructions.size()),
      update_shapes_(plan.update_buffers.size()),
      update_bytes_(plan.update_buffers.size()),
      addresses_(plan.buffers.size()),
      arenas_(plan.stages.size()) {
  for (size_t i = 0; i < plan.buffers.size(); ++i) {
    if (const auto* constant = plan.buffers[i].value.node()->As<prim::Constant>()) {
      addresses_[i] = constant->tensor.data();
    }
  }
  for (const Plan::Instruction& instruction : plan.instructions) {
    operands_.resize(std::max(operands_.size(), instruction.operands.size()));
    loops_.push_back(
        instruction.body == nullptr ? nullptr : std::make_unique<LoopRunner>(instruction, *this));
  }
}

Frame::~Frame() = default;

void Frame::SetSymbol(Dim symbol, int64_t value, int stage) {
  if (std::exchange(sizes_[symbol.id()], value) == value) return;
  bound_stages_ = std::min(bound_stages_, stage);
  if (stage == 0) fits_ = false;
}

void Frame::SetInput(int index, std::span<const int64_t> shape, const void* data) {
  const Dims& symbols = plan_.graph->inputs[index].shape();
  for (size_t axis = 0; axis < shape.size(); ++axis) SetSymbol(symbols[axis], shape[axis], 0);
  addresses_[index] = static_cast<std::byte*>(const_cast<void*>(data));
}

bool Frame::Fits() {
  if (!fits_) {
    plan_.graph->sizes.Evaluate(plan_.stages[0].sizes, sizes_);
    fits_ = std::ranges::all_of(plan_.guards, [&](Dim guard) { return SizeOf(guard) != 0; });
  }
  return fits_;
}

Shape Frame::ShapeOf(const Dims& dims) const {
  Shape shape;
  shape.reserve(dims.size());
  for (const Dim dim : dims) shape.push_back(SizeOf(dim));
  return shape;
}

void Frame::BindStage(int stage) {
  const Graph& graph = *plan_.graph;
  warm_stages_ = std::min(warm_stages_, stage);
  graph.sizes.Evaluate(plan_.stages[stage].sizes, sizes_);
  for (const SizeCheck* check : plan_.stages[stage].checks) {
    if (SizeOf(check->holds) != 0) continue;
    Error error(ErrorKind::kValue, graph.sizes.Fill(check->message, sizes_));
    graph.Blame(check->origin, error, &sizes_);
    throw error;
  }
  PlaceTemporaries(stage);
  BindKernels(plan_.stages[stage]);
  if (stage + 1 == plan_.stages.size()) {
    for (size_t i = 0; i < graph.updates.size(); ++i) {
      const Value value = graph.updates[i].value;
      update_shapes_[i] = ShapeOf(value.shape());
      update_bytes_[i] = NumElements(update_shapes_[i]) * refluid::SizeOf(value.dtype());
    }
  }
  bound_stages_ = stage + 1;
}

void Frame::PlaceTemporaries(int stage) {
  const int begin = plan_.stages[stage].begin;
  const int end = plan_.stages[stage].end;
  std::vector<size_t> placed;
  std::vector<Lifetime> lifetimes;
  for (size_t i = 0; i < plan_.buffers.size(); ++i) {
    const auto& [value, is_temporary, first, last] = plan_.buffers[i];
    if (!is_temporary || first < begin || first >= end) continue;
    placed.push_back(i);
    lifetimes.push_back(
        {NumElements(ShapeOf(value.shape())) * refluid::SizeOf(value.dtype()), first, last});
  }
  const Placement placement = PlaceBuffers(lifetimes);
  std::byte* const arena = arenas_[stage].Reserve(placement.bytes);
  for (size_t i = 0; i < placed.size(); ++i) addresses_[placed[i]] = arena + placement.offsets[i];
  VLOG(1) << "Bound " << end - begin << " instructions, with " << placement.bytes
          << " bytes of temporaries.";
}

void Frame::BindKernels(const Plan::Stage& stage) {
  for (int index = stage.begin; index < stage.end; ++index) {
    const Plan::Instruction& instruction = plan_.instructions[index];
    if (instruction.binder == nullptr) continue;
    const Node& node = *instruction.node;
    BoundNode bound = {.node = node, .sizes = ShapeOf(node.sizes)};
    for (const Value input : node.inputs) bound.inputs.push_back(ShapeOf(input.shape()));
    for (const TensorType& output : node.outputs) bound.outputs.push_back(ShapeOf(output.shape));
    try {
      for (const Shape& output : bound.outputs) NumElements(output);
      kernels_[index] = instruction.binder(bound);
    } catch (Error& error) {
      plan_.graph->Blame(node.origin, error, &sizes_);
      throw;
    }
    workspace_.bytes = std::max(workspace_.bytes, kernels_[index].workspace.bytes);
    workspace_.parts = std::max(workspace_.parts, kernels_[index].workspace.parts);
  }
}

void Frame::RunStage(int stage, const RunContext& context) {
  const bool warm = stage < warm_stages_;
  std::byte* const scratch = scratch_.Reserve(workspace_.bytes * workspace_.parts);
  for (int index = plan_.stages[stage].begin; index < plan_.stages[stage].end; ++index) {
    const Plan::Instruction& instruction = plan_.instructions[index];
    if (warm && instruction.depends_on_sizes_alone) continue;
    const Node& node = *instruction.node;
    std::ranges::transform(instruction.operands, operands_.begin(),
                           [&](int buffer) { return addresses_[buffer]; });
    const Buffers buffers = {operands_.data(), operands_.data() + node.inputs.size(), scratch,
                             workspace_.bytes, &context.store};
    if (loops_[index] != nullptr) {
      loops_[index]->Run(stage, context);
    } else if (instruction.binder == nullptr) {
      for (size_t i = 0; i < node.sizes.size(); ++i) {
        SetSymbol(node.sizes[i], buffers.in<int64_t>()[i], stage + 1);
      }
    } else {
      RunKernel(index, buffers);
    }
  }
  warm_stages_ = std::max(warm_stages_, stage + 1);
}

void Frame::RunKernel(int index, const Buffers& buffers) {
  using Clock = std::chrono::steady_clock;
  const auto start = seconds_.empty() ? Clock::time_point() : Clock::now();
  try {
    kernels_[index].run(buffers);
  } catch (Error& error) {
    plan_.graph->Blame(plan_.instructions[index].node->origin, error, &sizes_);
    throw;
  }
  if (!seconds_.empty()) {
    seconds_[index] = std::chrono::duration<double>(Clock::now() - start).count();
  }
}

void Frame::RecordProfile() const {
  std::map<int, double> by_origin;
  for (size_t index = 0; index < seconds_.size(); ++index) {
    if (seconds_[index] == 0) continue;
    const Node& node = *plan_.instructions[index].node;
    by_origin[node.origin] += seconds_[index];
    VLOG(2) << '%' << node.id << ' ' << node.primitive->name() << ' ' << seconds_[index] * 1e6
            << " us";
  }
  for (const auto& [origin, seconds] : by_origin) {
    const std::string& type = plan_.graph->origins[origin].op_type;
    RecordCall(type.empty() ? "feed" : type, seconds);
  }
}

void Frame::Run(const RunContext& context, FunctionRef<std::byte*(int, size_t)> destination) {
  const FlushSubnormals flush;
  seconds_.assign(IsProfiling() ? kernels_.size() : 0, 0);
  for (int stage = 0; stage < plan_.stages.size(); ++stage) {
    if (stage >= bound_stages_) BindStage(stage);
    // Updates wait for all checks, which include what defines sizes, so they belong to the last
    // stage.
    for (int i = 0; stage + 1 == plan_.stages.size() && i < update_bytes_.size(); ++i) {
      const int buffer = plan_.update_buffers[i];
      if (buffer != Plan::kNoBuffer) addresses_[buffer] = destination(i, update_bytes_[i]);
    }
    RunStage(stage, context);
  }
  RecordProfile();
}

Tensor Frame::CopyResult(int index) const {
  const Value result = plan_.graph->results[index];
  return Tensor::CopyOf(result.dtype(), ShapeOf(result.shape()),
                        addresses_[plan_.result_buffers[index]]);
}

}  // namespace refluid
