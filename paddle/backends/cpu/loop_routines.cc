#include "paddle/backends/cpu/loop_routines.h"

#include <algorithm>
#include <optional>

#include "paddle/backends/cpu/vector/routines.h"

namespace refluid::cpu {
namespace {

using Step = prim::FusedLoop::Step;

int OperandOf(const Step& step, size_t index) {
  return index < step.operands.size() ? step.operands[index] : RoutineCall::kUnused;
}

// `first` gives the value `inner`, and `second` the next one.
std::optional<RoutineCall> PairUp(const Step& first, const Step& second, int inner) {
  if (first.dtype != DType::kFloat32 || std::ranges::count(second.operands, inner) == 0) {
    return std::nullopt;
  }
  const bool swapped = second.operands[0] != inner;
  const MapRoutine routine =
      CurrentVectorRoutines().find_pair(first.function, second.function, swapped);
  if (routine == nullptr) return std::nullopt;
  return RoutineCall{routine,
                     {OperandOf(first, 0), OperandOf(first, 1), OperandOf(second, swapped ? 0 : 1)},
                     inner + 1};
}

}  // namespace

std::vector<int> CountReaders(const prim::FusedLoop& loop) {
  std::vector<int> readers(loop.input_count + loop.steps.size());
  for (const auto& output : loop.outputs) ++readers[output.operand];
  for (const Step& step : loop.steps) {
    for (const int operand : step.operands) ++readers[operand];
  }
  return readers;
}

std::vector<RoutineCall> ChooseRoutines(const prim::FusedLoop& loop,
                                        const std::vector<DType>& dtypes) {
  const std::vector<int> readers = CountReaders(loop);
  std::vector<RoutineCall> calls;
  for (int i = 0; i < loop.steps.size(); ++i) {
    const Step& step = loop.steps[i];
    const int result = loop.input_count + i;
    const bool may_pair = i + 1 < loop.steps.size() && readers[result] == 1;
    if (const auto pair = may_pair ? PairUp(step, loop.steps[i + 1], result) : std::nullopt) {
      calls.push_back(*pair);
      ++i;
    } else {
      calls.push_back({FindMapRoutine(step.function, dtypes[step.operands.back()], step.dtype),
                       {OperandOf(step, 0), OperandOf(step, 1), OperandOf(step, 2)},
                       result});
    }
  }
  return calls;
}

}  // namespace refluid::cpu
