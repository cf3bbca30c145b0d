#include <algorithm>

#include "paddle/graph/primitives.h"

namespace refluid::prim {

std::string FusedLoop::Attributes() const {
  std::vector<std::string> parts;
  for (const Step& step : steps) parts.push_back(Text(NameOf(step.function), step.operands));
  for (const Output& output : outputs) {
    parts.push_back(Text(output.summed ? "sum " : "store ", output.operand));
  }
  return Join(parts, " ");
}

// A step stores its output as it goes, so nothing after it may still read the input.
bool FusedLoop::MayOverwrite(int input, int output) const {
  if (outputs[output].summed) return false;
  const auto later_steps = steps.begin() + (outputs[output].operand - input_count + 1);
  const auto reads_input = [&](const Step& step) {
    return std::ranges::count(step.operands, input) > 0;
  };
  return std::none_of(later_steps, steps.end(), reads_input) &&
         std::ranges::count(outputs, input, &Output::operand) == 0;
}

}  // namespace refluid::prim
