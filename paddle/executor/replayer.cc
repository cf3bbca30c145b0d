#include "paddle/executor/replayer.h"

#include <algorithm>
#include <map>

#include "paddle/graph/collective_primitives.h"

namespace refluid {
namespace {

constexpr size_t kMinBatch = 2;
constexpr size_t kMaxCases = 16;

// A recording costs several plain runs, so shapes that repeat by chance should not get one.
constexpr int kSightingsToRecord = 3;

bool CanRecord(const Plan::Instruction& instruction) {
  return instruction.kind == Plan::Instruction::kKernel && instruction.place != kHost &&
         !IsArrayAccess(*instruction.node) &&
         instruction.node->As<prim::CollectiveNode>() == nullptr;
}

}  // namespace

Replayer::Replayer(Frame& frame, int stage) : frame_(frame), stage_(stage) {
  const std::vector<int>& steps = frame.plan_.stages[stage].steps;
  const auto can_record = [&](int index) { return CanRecord(frame.plan_.instructions[index]); };
  for (auto begin = steps.begin(); begin != steps.end();) {
    const auto end = std::max(std::find_if_not(begin, steps.end(), can_record), begin + 1);
    batches_.push_back({.steps = {std::exchange(begin, end), end}});
  }
}

void Replayer::NoteShapes() {
  for (Batch& batch : batches_) {
    const auto note = [&](const Shape& shape) {
      batch.shapes.insert(batch.shapes.end(), shape.begin(), shape.end());
    };
    batch.shapes.clear();
    for (const int index : batch.steps) {
      const BoundNode& bound = frame_.steps_[index].bound;
      std::ranges::for_each(bound.inputs, note);
      std::ranges::for_each(bound.outputs, note);
      note(bound.sizes);
    }
  }
}

Replayer::Case& Replayer::CurrentCase(Batch& batch) {
  addresses_.clear();
  for (const int index : batch.steps) {
    const Plan::Instruction& instruction = frame_.plan_.instructions[index];
    for (const int buffer : instruction.operands) addresses_.push_back(frame_.memory_[buffer]);
    addresses_.push_back(frame_.memory_.scratch(instruction.place).arena.data());
  }
  const auto found = std::ranges::find_if(batch.cases, [&](const Case& known) {
    return known.shapes == batch.shapes && known.addresses == addresses_;
  });
  if (found != batch.cases.end()) {
    batch.cases.splice(batch.cases.begin(), batch.cases, found);
  } else {
    if (batch.cases.size() == kMaxCases) batch.cases.pop_back();
    batch.cases.push_front({batch.shapes, addresses_});
  }
  return batch.cases.front();
}

// With no transfer among them, the kernels of different devices are independent.
void Replayer::Record(const Batch& batch, Case& current, const RunContext& context) {
  Case recorded = {current.shapes, current.addresses};
  std::map<int, std::vector<int>> by_place;
  for (const int index : batch.steps) {
    const Frame::Step& step = frame_.steps_[index];
    by_place[frame_.plan_.instructions[index].place].push_back(index);
    recorded.kernels.push_back(step.kernel);
    if (step.check != nullptr) recorded.checks.push_back(step.check);
  }
  for (const auto& entry : by_place) {
    recorded.recordings.push_back(frame_.devices_->stream(entry.first).Record([&] {
      for (const int index : entry.second) frame_.RunKernel(index, context);
    }));
  }
  current = std::move(recorded);
}

void Replayer::Run(const RunContext& context) {
  for (Batch& batch : batches_) {
    Case* const current = batch.steps.size() < kMinBatch ? nullptr : &CurrentCase(batch);
    if (current != nullptr && current->recordings.empty() &&
        ++current->sightings == kSightingsToRecord) {
      Record(batch, *current, context);
    }
    if (current == nullptr || current->recordings.empty()) {
      for (const int index : batch.steps) frame_.RunStep(index, stage_, context);
    } else {
      for (const auto& check : current->checks) frame_.devices_->Watch(check);
      for (const auto& recording : current->recordings) recording->Replay();
    }
  }
}

}  // namespace refluid
