#include "paddle/operators/grad_pairing.h"

#include <algorithm>
#include <map>

#include "paddle/operators/schema.h"

namespace refluid {
namespace {

bool HasGradType(const OpDesc& forward, const std::string& type) {
  const OperatorSchema* schema = FindOperator(forward.type);
  return type == (schema != nullptr ? schema->grad_type : forward.type + "_grad");
}

bool TakesGradientOfOutput(const OpDesc& grad, const OpDesc& forward) {
  for (const auto& [slot, outputs] : forward.outputs) {
    const Names& gradients = NamesIn(grad.inputs, GradName(slot));
    for (size_t i = 0; i < std::min(outputs.size(), gradients.size()); ++i) {
      if (gradients[i].starts_with(GradName(outputs[i]))) return true;
    }
  }
  return false;
}

}  // namespace

std::vector<int> PairGradOps(const Block& block) {
  const int count = static_cast<int>(block.ops.size());
  std::vector<int> forward(count, kNoForwardOp);
  std::vector<bool> paired(count);
  std::map<int32_t, int> position_of_id;
  for (int index = 0; index < count; ++index) {
    const OpDesc& op = *block.ops[index];
    if (const auto found = position_of_id.find(op.forward_id); found != position_of_id.end()) {
      if (HasGradType(*block.ops[found->second], op.type)) forward[index] = found->second;
    } else if (op.forward_id < 0 && FindOperator(op.type) == nullptr) {
      for (int earlier = index - 1; earlier >= 0 && forward[index] == kNoForwardOp; --earlier) {
        const OpDesc& candidate = *block.ops[earlier];
        if (!paired[earlier] && HasGradType(candidate, op.type) &&
            TakesGradientOfOutput(op, candidate)) {
          forward[index] = earlier;
          paired[earlier] = true;
        }
      }
    }
    position_of_id[op.id] = index;
  }
  return forward;
}

}  // namespace refluid
