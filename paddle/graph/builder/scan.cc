#include "paddle/graph/builder/scan.h"

#include <algorithm>
#include <map>

#include "paddle/graph/builder/creation.h"
#include "paddle/graph/builder/elementwise.h"
#include "paddle/graph/differentiate.h"
#include "paddle/graph/primitives.h"
#include "paddle/graph/sequence_primitives.h"

namespace refluid {
namespace {

const prim::Scan& ScanOf(const Node& node) { return *node.As<prim::Scan>(); }

TensorType WithRows(Value value, Dim rows) {
  TensorType type = {value.dtype(), value.shape()};
  type.shape[value.Axis(0)] = rows;
  return type;
}

// Gives the body an input for the step's rows of `outside`.
Value AddRows(Node& node, Value outside) {
  node.inputs.push_back(outside);
  return ScanOf(node).body->AddInput(WithRows(outside, ScanOf(node).rows()));
}

// A scan whose body has its states as inputs, and nothing else yet.
Node& AddScan(Value steps, Dim packed_rows, Dim step_rows, bool backwards, const Values& states) {
  prim::Scan scan;
  scan.body = &Graph::Current().NewBody();
  scan.body->symbols = {step_rows};
  scan.states = static_cast<int>(states.size());
  scan.backwards = backwards;
  Node& node = Graph::Current().Add(std::make_shared<prim::Scan>(scan), {steps}, {}, {packed_rows});
  for (const Value state : states) {
    AddRows(node, state);
    node.outputs.push_back({state.dtype(), state.shape()});
  }
  return node;
}

// What a value of the body is in all the steps, packed. The scan gains an output if need be.
Value Packed(Node& node, Value inside) {
  const prim::Scan& scan = ScanOf(node);
  Require(scan.HasRows(inside), "A scan cannot pack ", inside, ", which has no row for each step.");
  const auto* input = inside.node()->As<prim::Input>();
  if (input != nullptr && inside.node()->graph == scan.body && input->index >= scan.states) {
    return node.inputs[1 + input->index];
  }
  std::vector<Update>& updates = scan.body->updates;
  for (int i = scan.states; i < updates.size(); ++i) {
    if (updates[i].value == inside) return node.output(i);
  }
  updates.push_back({inside});
  node.outputs.push_back(WithRows(inside, node.sizes[0]));
  return node.output(static_cast<int>(updates.size()) - 1);
}

// Makes inputs of the other graphs' values that the body uses. `locate` gives each as the scan's
// own graph sees it.
void Close(Node& node, FunctionRef<Value(Value)> locate) {
  Graph& body = *ScanOf(node).body;
  std::map<Value, Value> inputs;
  const auto import = [&](Value value) {
    if (value.node()->As<prim::Constant>() != nullptr) {
      return body.Add(value.node()->primitive, {}, value.node()->outputs).output();
    }
    if (ScanOf(node).HasRows(value)) return AddRows(node, locate(value));
    node.inputs.push_back(locate(value));
    return body.AddInput({value.dtype(), value.shape()});
  };
  const auto localize = [&](Value& value) {
    if (value.node()->graph == &body) return;
    if (!inputs.contains(value)) inputs[value] = import(value);
    value = inputs[value];
  };
  for (Node* inner : body.Sorted()) std::ranges::for_each(inner->inputs, localize);
  for (Update& update : body.updates) localize(update.value);
}

// The sum over all steps of a weight's gradient. That is linear in some sums over a step's rows,
// and each of those can as well take all the packed rows at once.
Value SumOverSteps(Value gradient, const prim::Scan& scan, FunctionRef<Value(Value)> packed) {
  if (scan.HasRows(gradient)) return packed(gradient);
  const Node& node = *gradient.node();
  Values operands;
  for (const Value input : node.inputs) operands.push_back(SumOverSteps(input, scan, packed));
  return Graph::Current().Add(node.primitive, operands, node.outputs, node.sizes).output();
}

}  // namespace

Scanned Scan(Value steps, Direction direction, const Values& states, const Values& inputs,
             ScanStep step) {
  Node& node = AddScan(steps, inputs.at(0).dim(0), Graph::Current().sizes.NewSymbol(),
                       direction == Direction::kBackwards, states);
  Graph& body = *ScanOf(node).body;
  const Values old_states = body.inputs;
  Values rows;
  for (const Value input : inputs) rows.push_back(AddRows(node, input));

  const Graph::Building building(body);
  const Scanned next = step(old_states, rows);
  for (size_t i = 0; i < states.size(); ++i)
    body.updates.push_back({next.states[i], old_states[i]});
  Scanned result = {node.AllOutputs()};
  for (const Value output : next.outputs) result.outputs.push_back(Packed(node, output));
  Close(node, [](Value outside) { return outside; });
  return result;
}

Value EqualSteps(Dim length, Dim batch) {
  return Iota(length + 1) * SizeToValue(batch, DType::kInt64);
}

// A scan in the other direction, whose states are the gradients of this one's. What it needs of
// this body becomes further outputs of this node.
Values prim::Scan::Gradient(Node& node, const Values& gradients) const {
  Values last(states);
  for (int i = 0; i < states; ++i)
    last[i] = gradients[i] ? gradients[i] : FullLike(node.output(i), 0);
  Node& reversed = AddScan(node.inputs[0], node.sizes[0], rows(), !backwards, last);
  Graph& reversed_body = *ScanOf(reversed).body;

  Gradients inner;
  {
    const Graph::Building building(reversed_body);
    for (int i = 0; i < gradients.size(); ++i) {
      if (i >= states && !gradients[i]) continue;
      Accumulate(inner, body->updates[i].value,
                 i < states ? reversed_body.inputs[i] : AddRows(reversed, gradients[i]));
    }
    inner = Differentiate(inner, {body->inputs.begin(), body->inputs.end()});
    for (int i = 0; i < states; ++i) {
      const Value state = body->inputs[i];
      reversed_body.updates.push_back(
          {inner[state] ? inner[state] : FullLike(state, 0), reversed_body.inputs[i]});
    }
  }

  const auto locate = [&](Value inside) {
    if (inside.node()->graph != body) return Packed(reversed, inside);
    const auto* input = inside.node()->As<Input>();
    return input != nullptr && input->index >= states ? node.inputs[1 + input->index]
                                                      : Packed(node, inside);
  };
  Values result = {Value()};
  for (int i = 0; i < body->inputs.size(); ++i) {
    const Value gradient = inner[body->inputs[i]];
    result.push_back(i < states ? reversed.output(i)
                     : gradient ? SumOverSteps(gradient, *this, locate)
                                : Value());
  }
  Close(reversed, locate);
  return result;
}

}  // namespace refluid
