#include "paddle/executor/frame.h"

#include <glog/logging.h>

#include <algorithm>
#include <chrono>
#include <set>

#include "paddle/base/flags.h"
#include "paddle/base/processors.h"
#include "paddle/base/profiler.h"
#include "paddle/executor/loop_runner.h"
#include "paddle/executor/replayer.h"
#include "paddle/executor/scan_runner.h"
#include "paddle/graph/primitives.h"

namespace refluid {

using Instruction = Plan::Instruction;

namespace {

double Now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// Operators that are fused share a site, as in "conv2d+relu" at "train.py:12+13".
Site SiteOf(const Graph& graph, const std::vector<int>& origins) {
  std::vector<std::string> types;
  std::map<std::string, std::set<int>> lines;  // By file.
  for (const int index : origins) {
    const Origin& origin = graph.origins[index];
    const std::string type = origin.op_type.empty() ? "feed" : origin.op_type;
    if (std::ranges::count(types, type) == 0) types.push_back(type);
    if (const size_t colon = origin.location.rfind(':'); colon != std::string::npos) {
      const auto line = std::strtol(&origin.location[colon + 1], nullptr, 10);
      lines[origin.location.substr(0, colon)].insert(static_cast<int>(line));
    }
  }
  std::vector<std::string> files;
  files.reserve(lines.size());
  for (const auto& [file, numbers] : lines) files.push_back(Text(file, ':', Join(numbers, "+")));
  return {Join(types, "+"), Join(files, "+")};
}

int64_t OutputBytes(const BoundNode& node) {
  int64_t bytes = 0;
  for (int i = 0; i < node.outputs.size(); ++i) {
    bytes += NumElements(node.outputs[i]) * static_cast<int64_t>(SizeOf(node.output_dtype(i)));
  }
  return bytes;
}

// A tensor with no elements may have huge sizes, which a kernel would walk through all the same. So
// no kernel runs for an empty result, and only modest sizes may give another.
bool HasNoWork(const BoundNode& bound) {
  constexpr double kMostWalked = 1 << 28;
  if (bound.node.primitive->is_check()) return false;
  if (OutputBytes(bound) == 0) return true;
  for (const Shape& shape : bound.inputs) {
    if (NumElements(shape) > 0) continue;
    double walked = 1;
    for (const int64_t size : shape) walked *= static_cast<double>(std::max<int64_t>(size, 1));
    Require(walked <= kMostWalked, "The shape ", shape,
            " is empty, so its other sizes may multiply to at most 2^28.");
  }
  return false;
}

}  // namespace

Frame::Frame(const Plan& plan, Devices* devices)
    : plan_(plan),
      devices_(devices),
      memory_(plan, devices),
      update_shapes_(plan.update_buffers.size()),
      update_bytes_(plan.update_buffers.size()) {
  steps_.reserve(plan.instructions.size());
  for (const Instruction& instruction : plan.instructions) {
    const Node& node = *instruction.node;
    Step& step = steps_.emplace_back(Step{.bound = {node, std::vector<Shape>(node.inputs.size()),
                                                    std::vector<Shape>(node.outputs.size())}});
    if (instruction.kind == Instruction::kLoop) {
      step.loop = std::make_unique<LoopRunner>(instruction, *this);
    } else if (instruction.kind == Instruction::kScan) {
      step.scan = std::make_unique<ScanRunner>(instruction, *this);
    }
    operands_.resize(std::max(operands_.size(), instruction.operands.size()));
  }
  if (devices != nullptr && CurrentFlags().cuda_graphs) {
    for (int stage = 0; stage < plan.stages.size(); ++stage) replayers_.emplace_back(*this, stage);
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
  memory_[index] = static_cast<std::byte*>(const_cast<void*>(data));
}

bool Frame::Fits() {
  if (!fits_) {
    plan_.graph->sizes.Evaluate(plan_.stages[0].sizes, sizes_);
    fits_ = std::ranges::all_of(plan_.guards, [&](Dim guard) { return SizeOf(guard) != 0; });
  }
  return fits_;
}

bool Frame::Refresh(Shape& shape, const Dims& dims) const {
  bool changed = shape.size() != dims.size();
  if (changed) shape.resize(dims.size());
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    const int64_t size = SizeOf(dims[axis]);
    changed |= std::exchange(shape[axis], size) != size;
  }
  return changed;
}

bool Frame::Refresh(BoundNode& bound) const {
  const Node& node = bound.node;
  bool changed = Refresh(bound.sizes, node.sizes);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    changed |= Refresh(bound.inputs[i], node.inputs[i].shape());
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    changed |= Refresh(bound.outputs[i], node.outputs[i].shape);
  }
  return changed;
}

Shape Frame::ShapeOf(const Dims& dims) const {
  Shape shape;
  Refresh(shape, dims);
  return shape;
}

void Frame::BindStage(int stage) {
  const Graph& graph = *plan_.graph;
  const Plan::Stage& planned = plan_.stages[stage];
  warm_stages_ = std::min(warm_stages_, stage);
  graph.sizes.Evaluate(planned.sizes, sizes_);
  for (const SizeCheck* check : planned.checks) {
    if (SizeOf(check->holds) != 0) continue;
    Error error(ErrorKind::kValue, graph.sizes.Fill(check->message, sizes_));
    graph.Blame(check->origin, error, &sizes_);
    throw error;
  }

  for (const int index : planned.kept) {
    steps_[index].is_due |= BindKernel(index);
    if (!steps_[index].is_due) continue;
    for (const int reader : plan_.instructions[index].kept_readers) steps_[reader].is_due = true;
  }
  for (const int index : planned.steps) BindKernel(index);
  if (stage + 1 == plan_.stages.size()) {
    for (size_t i = 0; i < graph.updates.size(); ++i) {
      const Value value = graph.updates[i].value;
      if (Refresh(update_shapes_[i], value.shape()) || value.rank() == 0) {
        update_bytes_[i] = NumElements(update_shapes_[i]) * refluid::SizeOf(value.dtype());
      }
    }
  }

  // Only now, so that sizes that were refused take no memory.
  memory_.Reserve(stage);
  for (const std::vector<int>* indices : {&planned.kept, &planned.steps}) {
    for (const int index : *indices) {
      const Workspace workspace = steps_[index].kernel.workspace;
      if (workspace.bytes > 0) memory_.ReserveScratch(plan_.instructions[index].place, workspace);
    }
  }
  if (!replayers_.empty()) replayers_[stage].NoteShapes();
  bound_stages_ = stage + 1;
}

// Returns false if there was no need.
bool Frame::BindKernel(int index) {
  const Instruction& instruction = plan_.instructions[index];
  if (instruction.kind == Instruction::kLoop || instruction.kind == Instruction::kReadSizes) {
    return false;
  }
  Step& step = steps_[index];
  if (!Refresh(step.bound) && step.kernel.run) return false;
  const Node& node = *instruction.node;
  step.kernel = {};
  try {
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      memory_.SetBytes(instruction.operands[node.inputs.size() + i],
                       NumElements(step.bound.outputs[i]) * refluid::SizeOf(node.outputs[i].dtype));
    }
    if (instruction.place == kHost && instruction.kind != Instruction::kTransfer &&
        HasNoWork(step.bound)) {
      step.kernel.run = [](const Buffers& /*buffers*/) {};
      return true;
    }
    if (instruction.place != kHost) {
      devices_->stream(instruction.place).Activate();
      if (node.As<prim::Check>() != nullptr) {
        step.check = std::make_shared<CheckSite>(CheckSite{step.bound, sizes_});
      }
    }
    step.kernel =
        instruction.kind == Instruction::kTransfer
            ? devices_->BindTransfer(step.bound, plan_.buffers[instruction.operands[0]].place)
        : step.scan != nullptr ? step.scan->Bind(step.bound)
                               : instruction.binder(step.bound);
  } catch (Error& error) {
    plan_.graph->Blame(node.origin, error, &sizes_);
    throw;
  }
  return true;
}

void Frame::RunStage(int stage, const RunContext& context) {
  if (stage >= warm_stages_) {
    for (const int index : plan_.stages[stage].kept) {
      if (steps_[index].is_due) RunStep(index, stage, context);
      steps_[index].is_due = false;
    }
    warm_stages_ = stage + 1;
  }
  if (!replayers_.empty() && seconds_.empty()) return replayers_[stage].Run(context);
  for (const int index : plan_.stages[stage].steps) RunStep(index, stage, context);
}

void Frame::RunStep(int index, int stage, const RunContext& context) {
  const Instruction& instruction = plan_.instructions[index];
  if (instruction.kind == Instruction::kLoop) return steps_[index].loop->Run(stage, context);
  if (instruction.kind == Instruction::kReadSizes) {
    const auto* values = reinterpret_cast<const int64_t*>(memory_[instruction.operands[0]]);
    for (const Dim symbol : instruction.node->sizes) SetSymbol(symbol, *values++, stage + 1);
    return;
  }
  // A body records its own times.
  if (seconds_.empty() || instruction.body != nullptr) return RunKernel(index, context);
  const double start = Now();
  RunKernel(index, context);
  if (instruction.place != kHost) devices_->stream(instruction.place).Wait();
  seconds_[index] = Now() - start;
  RecordSpan({SiteOf(*plan_.graph, instruction.origins),
              std::string(instruction.node->primitive->name()), start, seconds_[index],
              OutputBytes(steps_[index].bound)});
}

void Frame::RunKernel(int index, const RunContext& context) {
  const Instruction& instruction = plan_.instructions[index];
  const Step& step = steps_[index];
  std::ranges::transform(instruction.operands, operands_.begin(),
                         [&](int buffer) { return memory_[buffer]; });
  const FrameMemory::Scratch& scratch = memory_.scratch(instruction.place);
  Buffers buffers = {operands_.data(), operands_.data() + instruction.node->inputs.size(),
                     scratch.arena.data(), scratch.size.bytes, &context.store};
  std::optional<DeviceCall> call;
  if (instruction.place != kHost) {
    buffers.device = &call.emplace(devices_->Prepare(instruction, step.check));
  }
  try {
    step.kernel.run(buffers);
  } catch (Error& error) {
    // A download raises the error of a check, which has been blamed already.
    if (instruction.kind != Instruction::kTransfer) {
      plan_.graph->Blame(instruction.node->origin, error, &sizes_);
    }
    throw;
  }
}

void Frame::RecordProfile() const {
  std::map<std::vector<int>, std::pair<double, int64_t>> by_origins;
  for (size_t index = 0; index < seconds_.size(); ++index) {
    if (seconds_[index] == 0) continue;
    const Node& node = *plan_.instructions[index].node;
    auto& [seconds, bytes] = by_origins[plan_.instructions[index].origins];
    seconds += seconds_[index];
    bytes += OutputBytes(steps_[index].bound);
    VLOG(2) << '%' << node.id << ' ' << node.primitive->name() << ' ' << seconds_[index] * 1e6
            << " us";
  }
  for (const auto& [origins, cost] : by_origins) {
    RecordCall(SiteOf(*plan_.graph, origins), cost.first, cost.second);
  }
}

void Frame::Run(const RunContext& context, FunctionRef<std::byte*(int, size_t)> destination) {
  const FlushSubnormals flush;
  seconds_.assign(IsProfiling() ? steps_.size() : 0, 0);
  for (int stage = 0; stage < plan_.stages.size(); ++stage) {
    if (stage >= bound_stages_) BindStage(stage);
    // Updates wait for all checks, which include what defines sizes, so they belong to the last
    // stage.
    for (int i = 0; stage + 1 == plan_.stages.size() && i < update_bytes_.size(); ++i) {
      const int buffer = plan_.update_buffers[i];
      if (buffer != Plan::kNoBuffer) memory_[buffer] = destination(i, update_bytes_[i]);
    }
    RunStage(stage, context);
  }
  RecordProfile();
}

Tensor Frame::CopyResult(int index) const {
  const Value result = plan_.graph->results[index];
  const int buffer = plan_.result_buffers[index];
  const int place = plan_.buffers[buffer].place;
  if (place == kHost)
    return Tensor::CopyOf(result.dtype(), ShapeOf(result.shape()), memory_[buffer]);
  Tensor copy(result.dtype(), ShapeOf(result.shape()));
  devices_->Download(place, copy.data(), memory_[buffer], copy.bytes());
  return copy;
}

}  // namespace refluid
