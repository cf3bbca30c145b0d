#include "paddle/operators/lowered_body.h"

#include "paddle/operators/backward.h"

namespace refluid {
namespace {

// An op's inputs, and the outputs that it updates.
const Names& NamesRead(const OpDesc& op, const std::string& slot) {
  return NamesIn(op.inputs.contains(slot) ? op.inputs : op.outputs, slot);
}

// The grad op for `forward`. Its variables are named after those whose gradients they are.
OpDesc GradOpFor(const LoweredOp& forward, const std::set<std::string>& no_gradient,
                 const NamedGradients& given) {
  const OpDesc& op = *forward.op;
  const OperatorSchema& schema = *ResolveOperator(op.type).first;
  OpDesc grad = {.type = schema.grad_type, .location = op.location, .place = op.place};

  if (!op.SubBlocks().empty()) {
    grad.attrs[kNoGradAttr] = Names(no_gradient.begin(), no_gradient.end());
  }
  for (const auto& [slot, names] : op.outputs) {
    if (!schema.PassesGradient(slot)) continue;
    for (const std::string& name : names) {
      grad.inputs[GradName(slot)].emplace_back(given.contains(name) ? name : kEmptyName);
    }
  }
  for (const auto& [slot, contents] : forward.inputs) {
    if (!schema.PassesGradient(slot)) continue;
    for (size_t i = 0; i < contents.size(); ++i) {
      const std::string& name = NamesRead(op, slot)[i];
      const bool wanted = contents[i].CanHaveGradient() && !no_gradient.contains(name);
      grad.outputs[GradName(slot)].emplace_back(wanted ? name : kEmptyName);
    }
  }
  return grad;
}

}  // namespace

NamedGradients DifferentiateBody(const LoweredBody& body, const OpDesc& grad_op,
                                 NamedGradients gradients, LoweringContext& context) {
  std::set<std::string> no_gradient = body.no_gradient;
  if (const auto attr = grad_op.attrs.find(kNoGradAttr); attr != grad_op.attrs.end()) {
    if (const auto* names = std::get_if<Names>(&attr->second)) {
      no_gradient.insert(names->begin(), names->end());
    }
  }
  for (auto forward = body.ops.rbegin(); forward != body.ops.rend(); ++forward) {
    // Before this op, its outputs held other values, which have no gradients yet.
    NamedGradients given;
    for (const std::string& name : AllNames(forward->op->outputs)) {
      given.insert(gradients.extract(name));
    }
    const OpDesc grad = GradOpFor(*forward, no_gradient, given);
    if (AllNames(grad.inputs).empty() || AllNames(grad.outputs).empty()) continue;

    const LoweredOp lowered = LowerGradOp(
        grad, *forward, [&](const std::string& name) { return Content{given.at(name)}; }, context);
    for (const auto& [slot, names] : grad.outputs) {
      for (size_t i = 0; i < names.size(); ++i) {
        if (names[i] == kEmptyName) continue;
        const Value part = lowered.outputs.at(slot)[i].Dense();
        Value& total = gradients[names[i]];
        total = total ? total + part : part;
      }
    }
  }
  return gradients;
}

}  // namespace refluid
