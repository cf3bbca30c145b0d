#include "paddle/executor/loop_runner.h"

#include <algorithm>
#include <cstring>

namespace refluid {
namespace {

constexpr std::chrono::milliseconds kPollInterval(50);

}  // namespace

LoopRunner::LoopRunner(const Plan::Instruction& instruction, Frame& outer)
    : instruction_(instruction),
      loop_(*instruction.node->As<prim::Loop>()),
      outer_(outer),
      body_(*instruction.body),
      carried_(loop_.carried) {}

std::byte* LoopRunner::OuterInput(int index) const {
  return outer_.addresses_[instruction_.operands[index]];
}

const std::byte* LoopRunner::BodyResult(int index) const {
  return body_.addresses_[body_.plan_.result_buffers[index]];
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

void LoopRunner::Keep(int index, const std::byte* data) {
  Carried& value = carried_[index];
  const size_t bytes = NumElements(value.shape) * SizeOf(instruction_.node->outputs[index].dtype);
  std::byte* const copy = value.copies[iteration_ % 2].Reserve(bytes);
  std::memcpy(copy, data, bytes);
  value.data = copy;
}

void LoopRunner::Enter() {
  const Values& inputs = instruction_.node->inputs;
  for (const Dim symbol : body_.plan_.outer_symbols) {
    body_.SetSymbol(symbol, outer_.SizeOf(symbol), 0);
  }
  iteration_ = 0;
  for (int i = 0; i < loop_.carried; ++i) {
    carried_[i].shape = outer_.ShapeOf(inputs[i].shape());
    Keep(i, OuterInput(i));
  }
  body_.addresses_[loop_.carried] = reinterpret_cast<std::byte*>(&iteration_);
  for (int i = loop_.carried + 1; i < inputs.size(); ++i) body_.addresses_[i] = OuterInput(i);
}

void LoopRunner::Iterate(const RunContext& context) {
  if (const auto now = std::chrono::steady_clock::now(); now > next_poll_) {
    next_poll_ = now + kPollInterval;
    context.poll();
  }
  for (int i = 0; i < loop_.carried; ++i) body_.addresses_[i] = carried_[i].data;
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
        entry.values.push_back(body_.CopyResult(i));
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
    for (const int taped : loop_.taped) body_.addresses_[input++] = entry->values[taped].data();
    Iterate(context);
    Advance();
  }
}

void LoopRunner::Advance() {
  ++iteration_;
  for (int i = 0; i < loop_.carried; ++i) {
    carried_[i].shape = body_.ShapeOf(loop_.body->results[i].shape());
    Keep(i, BodyResult(i));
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
    std::byte*& address = outer_.addresses_[instruction_.operands[node.inputs.size() + i]];
    if (i == carried_.size()) {
      address = reinterpret_cast<std::byte*>(&tape_);
    } else {
      address = carried_[i].data;
      SetShapeSymbols(outer_, node.outputs[i].shape, carried_[i].shape, node.sizes, stage + 1);
    }
  }
}

}  // namespace refluid
