#include "paddle/operators/cells.h"

#include "paddle/graph/builder/elementwise.h"
#include "paddle/graph/builder/layout.h"

namespace refluid {

Activation ActivationNamed(std::string_view name) {
  if (name == "sigmoid") return Sigmoid;
  if (name == "tanh") return Tanh;
  if (name == "relu") return Relu;
  return [](Value x) { return x; };
}

Value PartOfColumns(Value x, int index, int parts) {
  const Dim width = x.dim(-1) / parts;
  return Slice(x, -1, index * width, width);
}

void RequireShape(Value value, std::string_view name, const Dims& expected) {
  const auto require = [&](auto holds) {
    Require(holds, name, " must have shape ", expected, ", not ", value.shape(), ".");
  };
  require(value.rank() == std::ssize(expected));  // In a body, only this one throws at once.
  require(SameShape(value.shape(), expected));
}

LstmCell::Step LstmCell::operator()(Value sums, Value old_cell) const {
  Values parts;
  for (int i = 0; i < 4; ++i) parts.push_back(PartOfColumns(sums, i, 4));
  const auto sum_of = [&](char name) { return parts[order.find(name)]; };
  const auto open = [&](Value sum, int peephole, Value seen) {
    return gate(peepholes.empty() ? sum : sum + seen * peepholes[peephole]);
  };
  const Value proposed = candidate(sum_of('c'));
  const Value input = open(sum_of('i'), 0, old_cell);
  const Value forget = open(sum_of('f') + forget_bias, 1, old_cell);
  Value new_cell = proposed * input + old_cell * forget;
  if (clip > 0) new_cell = Clip(new_cell, -clip, clip);
  const Value output = open(sum_of('o'), 2, new_cell);
  const Value activated = cell(new_cell);
  return {output * activated, new_cell, activated, Concat({proposed, input, forget, output}, 1)};
}

}  // namespace refluid
