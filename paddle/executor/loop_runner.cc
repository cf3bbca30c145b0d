#include "paddle/executor/loop_runner.h"

#include <algorithm>

namespace refluid {
namespace {

constexpr std::chrono::milliseconds kPollInterval(50);

}  // namespace

LoopRunner::LoopRunner(const Plan::Instruction& instruction, Frame& outer)
    : instruction_(instruction),
      loop_(*instruction.node->As<prim::Loop>()),
      outer_(outer),
      body_(*instruction.body, outer.devices_),
      carried_(loop_.carried) {
  const std::vector<int>& results = body_.plan_.result_buffers;
  for (int i = 0; i < loop_.carried; ++i) {
    carried_[i].is_traded = body_.plan_.buffers[results[i]].kind == Plan::Buffer::kCarried &&
                            std::ranges::find(results, results[i]) == results.begin() + i;
  }
}

std::byte* LoopRunner::OuterInput(int index) const {
  return outer_.memory_[instruction_.operands[index]];
}

const std::byte* LoopRunner::BodyResult(int index) const {
  return body_.memory_[body_.plan_.result_buffers[index]];
}

Stream* LoopRunner::StreamOfResult(int index) const {
  return StreamAt(body_.devices_, body_.plan_.buffers[body_.plan_.result_buffers[index]].place);
}

// Sets those of `dims` that are among `symbols`.
void LoopRunner::SetShapeSymbols(Frame& frame, const Dims& dims, const Shape& shape,
                                 const Dims& symbols, int stage) {
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (std::ranges::count(symbols, dims[axis].id(), &Dim::id) > 0) {
      frame.SetSymbol(dims[axis], shape[axis], stage);
    }
  }
}

void LoopRunner::Copy(int index, const std::byte* data) {
  Carried& value = carried_[index];
  const size_t bytes = NumElements(value.shape) * SizeOf(instruction_.node->outputs[index].dtype);
  value.data = value.spare.Reserve(bytes, StreamOfResult(index));
  CopyBytes(value.data, data, bytes, StreamOfResult(index));
  std::swap(value.held, value.spare);
}

void LoopRunner::Enter() {
  const Values& inputs = instruction_.node->inputs;
  for (const Dim symbol : body_.plan_.outer_symbols) {
    body_.SetSymbol(symbol, outer_.SizeOf(symbol), 0);
  }
  iteration_ = 0;
  for (int i = 0; i < loop_.carried; ++i) {
    outer_.Refresh(carried_[i].shape, inputs[i].shape());
    carried_[i].data = OuterInput(i);
    if (body_.plan_.result_buffers[i] == i) Copy(i, OuterInput(i));  // The body may write to it.
  }
  body_.memory_[loop_.carried] = reinterpret_cast<std::byte*>(&iteration_);
  for (int i = loop_.carried + 1; i < inputs.size(); ++i) body_.memory_[i] = OuterInput(i);
}

void LoopRunner::Iterate(const RunContext& context) {
  if (const auto now = std::chrono::steady_clock::now(); now > next_poll_) {
    next_poll_ = now + kPollInterval;
    context.poll();
  }
  for (int i = 0; i < loop_.carried; ++i) body_.memory_[i] = carried_[i].data;
  body_.Run(context, [](int, size_t) -> std::byte* { return nullptr; });
}

void LoopRunner::RunForward(const RunContext& context) {
  const Graph& graph = *loop_.body;
  if (loop_.recorded_sizes) tape_ = context.store.NewTape();
  for (bool again = *OuterInput(loop_.carried) != std::byte{0}; again;) {
    for (int i = 0; i < loop_.carried; ++i) {
      SetShapeSymbols(body_, graph.inputs[i].shape(), carried_[i].shape, graph.symbols, 0);
    }
    Iterate(context);
    again = *BodyResult(loop_.carried) != std::byte{0};
    if (loop_.recorded_sizes) {
      TapeEntry entry = {.sizes = body_.ShapeOf(*loop_.recorded_sizes)};
      for (int i = loop_.carried + 1; i < graph.results.size(); ++i) {
        const Value taped = graph.results[i];
        entry.values.push_back(Tensor::CopyOf(taped.dtype(), body_.ShapeOf(taped.shape()),
                                              BodyResult(i), StreamOfResult(i)));
      }
      context.store.Tape(tape_).push_back(std::move(entry));
    }
    Advance();
  }
}

void LoopRunner::RunReversed(const RunContext& context) {
  const auto& tape =
      context.store.Tape(*reinterpret_cast<const int64_t*>(OuterInput(loop_.carried)));
  const Dims& symbols = loop_.body->symbols;
  for (auto entry = tape.rbegin(); entry != tape.rend(); ++entry) {
    for (size_t i = 0; i < symbols.size(); ++i) body_.SetSymbol(symbols[i], entry->sizes[i], 0);
    size_t input = instruction_.node->inputs.size();
    for (const int taped : loop_.taped) body_.memory_[input++] = entry->values[taped].data();
    Iterate(context);
    Advance();
  }
}

void LoopRunner::Advance() {
  ++iteration_;
  for (int i = 0; i < loop_.carried; ++i) {
    Carried& value = carried_[i];
    body_.Refresh(value.shape, loop_.body->results[i].shape());
    if (!value.is_traded && BodyResult(i) != value.data) Copy(i, BodyResult(i));
  }
  // After the copies, which may read what is given away here.
  for (int i = 0; i < loop_.carried; ++i) {
    if (!carried_[i].is_traded) continue;
    body_.memory_.Trade(body_.plan_.result_buffers[i], carried_[i].held);
    carried_[i].data = carried_[i].held.data();
  }
}

void LoopRunner::Run(int stage, const RunContext& context) {
  Enter();
  if (loop_.reverses == nullptr) {
    RunForward(context);
  } else {
    RunReversed(context);
  }
  const Node& node = *instruction_.node;
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    std::byte*& address = outer_.memory_[instruction_.operands[node.inputs.size() + i]];
    if (i == carried_.size()) {
      address = reinterpret_cast<std::byte*>(&tape_);
    } else {
      // An initial value's memory may go to another value after the loop.
      if (carried_[i].data != carried_[i].held.data()) Copy(static_cast<int>(i), carried_[i].data);
      address = carried_[i].data;
      SetShapeSymbols(outer_, node.outputs[i].shape, carried_[i].shape, node.sizes, stage + 1);
    }
  }
}

}  // namespace refluid
