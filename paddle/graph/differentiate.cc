#include "paddle/graph/differentiate.h"

#include <functional>

#include "paddle/graph/builder/elementwise.h"
#include "paddle/graph/graph.h"

namespace refluid {

void Accumulate(Gradients& gradients, Value value, Value gradient) {
  Value& total = gradients[value];
  total = total ? total + gradient : gradient;
}

Gradients Differentiate(Gradients gradients, const std::set<Value>& sources) {
  // Nodes were made after their inputs, so the newest has all of its gradient.
  std::map<int, Node*, std::greater<>> pending;
  const auto reach = [&](Value value) {
    if (!sources.contains(value)) pending[value.node()->id] = value.node();
  };
  for (const auto& [value, gradient] : gradients) reach(value);

  while (!pending.empty()) {
    Node& node = *pending.extract(pending.begin()).mapped();
    Values output_gradients;
    for (const Value output : node.AllOutputs()) output_gradients.push_back(gradients[output]);
    const Values input_gradients = node.primitive->Gradient(node, output_gradients);
    node.derivations.push_back({output_gradients, input_gradients});
    for (size_t i = 0; i < input_gradients.size(); ++i) {
      const DType dtype = node.inputs[i].dtype();
      if (!input_gradients[i] || !(IsFloating(dtype) || dtype == DType::kHandle)) continue;
      Accumulate(gradients, node.inputs[i], input_gradients[i]);
      reach(node.inputs[i]);
    }
  }
  std::erase_if(gradients, [&](const auto& entry) { return !sources.contains(entry.first); });
  return gradients;
}

}  // namespace refluid
