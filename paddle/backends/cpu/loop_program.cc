#include "paddle/backends/cpu/loop_program.h"

#include <algorithm>
#include <numeric>

namespace refluid::cpu {
namespace {

using I = LoopInstruction;
using Step = prim::FusedLoop::Step;

constexpr int kNone = -1;

// The action that computes a float32 function when x is its operand number `position`.
struct Form {
  MapFunction function;
  int position;
  I::Action action;
};

using enum MapFunction;
constexpr Form kForms[] = {
    {kNegate, 0, I::kNegate},
    {kAbs, 0, I::kAbs},
    {kRelu, 0, I::kRelu},
    {kSqrt, 0, I::kSqrt},
    {kAdd, 0, I::kAdd},
    {kAdd, 1, I::kAdd},
    {kSubtract, 0, I::kSubtract},
    {kSubtract, 1, I::kSubtractFrom},
    {kMultiply, 0, I::kMultiply},
    {kMultiply, 1, I::kMultiply},
    {kDivide, 0, I::kDivide},
    {kDivide, 1, I::kDivideInto},
    {kMaximum, 0, I::kMaximum},
    {kMinimum, 0, I::kMinimum},
    {kMultiplyAdd, 0, I::kMultiplyAdd},
    {kMultiplyAdd, 1, I::kMultiplyAdd},
    {kMultiplyAdd, 2, I::kAddProduct},
    {kWherePositive, 0, I::kTakeWherePositive},
    {kWherePositive, 1, I::kKeepWherePositive},
    {kWhere, 1, I::kKeepWhere},
};

// Prefers the form in which x is the value `held`. Null if the step needs a routine.
const Form* FormOf(const Step& step, int held) {
  if (step.dtype != DType::kFloat32) return nullptr;
  const Form* found = nullptr;
  for (const Form& form : kForms) {
    if (form.function != step.function) continue;
    if (step.operands[form.position] == held) return &form;
    if (found == nullptr) found = &form;
  }
  return found;
}

class LoopCompiler {
 public:
  LoopCompiler(const prim::FusedLoop& loop, std::vector<DType> input_dtypes)
      : loop_(loop),
        first_buffer_(loop.input_count + static_cast<int>(loop.outputs.size())),
        dtypes_(std::move(input_dtypes)),
        slot_of_(loop.input_count + loop.steps.size(), kNone),
        reads_left_(slot_of_.size()) {
    std::iota(slot_of_.begin(), slot_of_.begin() + loop.input_count, 0);
    for (int i = 0; i < loop.outputs.size(); ++i) {
      if (!loop.outputs[i].summed) slot_of_[loop.outputs[i].operand] = loop.input_count + i;
    }
    for (const Step& step : loop.steps) {
      dtypes_.push_back(step.dtype);
      for (const int operand : step.operands) ++reads_left_[operand];
    }
  }

  LoopProgram Compile() {
    for (int input = 0; input < loop_.input_count; ++input) AddToSums(input);
    for (int value = loop_.input_count; value < slot_of_.size(); ++value) {
      const Step& step = StepOf(value);
      const Form* const form = FormOf(step, held_);
      form != nullptr ? Compute(value, *form) : Call(value);
      AddToSums(value);
      for (const int operand : step.operands) {
        if (--reads_left_[operand] == 0 && slot_of_[operand] >= first_buffer_) {
          free_buffers_.push_back(slot_of_[operand]);
        }
      }
    }
    return std::move(program_);
  }

 private:
  const Step& StepOf(int value) const { return loop_.steps[value - loop_.input_count]; }

  void Hold(int value) {
    if (held_ != value) program_.instructions.push_back({I::kLoad, {slot_of_[value]}});
    held_ = value;
  }

  int GiveSlot(int value) {
    if (slot_of_[value] != kNone) return slot_of_[value];
    if (free_buffers_.empty()) free_buffers_.push_back(first_buffer_ + program_.buffer_count++);
    slot_of_[value] = free_buffers_.back();
    free_buffers_.pop_back();
    return slot_of_[value];
  }

  // Whether nothing reads the value, except the next step and from x.
  bool StaysInRegisters(int value) const {
    if (slot_of_[value] != kNone || reads_left_[value] > 1) return false;
    if (reads_left_[value] == 0) return true;
    const Step& next = StepOf(value + 1);
    const Form* const form = FormOf(next, value);
    return form != nullptr && next.operands[form->position] == value;
  }

  void Compute(int value, const Form& form) {
    const std::vector<int>& operands = StepOf(value).operands;
    Hold(operands[form.position]);
    I instruction = {form.action};
    for (int i = 0, next = 0; i < operands.size(); ++i) {
      if (i != form.position) instruction.slots[next++] = slot_of_[operands[i]];
    }
    program_.instructions.push_back(instruction);
    held_ = value;
    if (!StaysInRegisters(value)) program_.instructions.push_back({I::kStore, {GiveSlot(value)}});
  }

  void Call(int value) {
    const Step& step = StepOf(value);
    I call = {
        I::kCall, {}, FindMapRoutine(step.function, dtypes_[step.operands.back()], step.dtype)};
    for (size_t i = 0; i < step.operands.size(); ++i) call.slots[i] = slot_of_[step.operands[i]];
    call.slots.back() = GiveSlot(value);
    program_.instructions.push_back(call);
    held_ = kNone;
  }

  void AddToSums(int value) {
    for (int i = 0; i < loop_.outputs.size(); ++i) {
      if (!loop_.outputs[i].summed || loop_.outputs[i].operand != value) continue;
      Hold(value);
      program_.instructions.push_back({I::kAddTo, {loop_.input_count + i}});
    }
  }

  const prim::FusedLoop& loop_;
  int first_buffer_;
  // By value.
  std::vector<DType> dtypes_;
  std::vector<int> slot_of_;
  std::vector<int> reads_left_;

  int held_ = kNone;  // The value in x.
  std::vector<int> free_buffers_;
  LoopProgram program_;
};

}  // namespace

LoopProgram CompileLoop(const prim::FusedLoop& loop, std::vector<DType> input_dtypes) {
  return LoopCompiler(loop, std::move(input_dtypes)).Compile();
}

}  // namespace refluid::cpu
