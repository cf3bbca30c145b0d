#include <map>

#include "paddle/executor/locations.h"
#include "paddle/graph/primitives.h"
#include "paddle/passes/rewrite.h"

namespace refluid {
namespace {

int PlaceOf(const Node& node) { return node.graph->origins[node.origin].place; }

// What one operator's additions add up to give `value`.
Values Terms(Value value, int origin) {
  const Node* add = prim::AsMap(value, MapFunction::kAdd);
  if (add == nullptr || add->origin != origin) return {value};
  Values terms = Terms(add->inputs[0], origin);
  terms.push_back(add->inputs[1]);
  return terms;
}

// A sum of one tensor from each device becomes one transfer.
Values SumAcross(Node& node, int device_count) {
  if (node.As<prim::Map>() == nullptr || PlaceOf(node) != 0) return {};
  const Value total = node.output();
  const Values terms = Terms(total, node.origin);
  if (terms.size() != device_count || !IsFloating(total.dtype())) return {};
  for (int place = 0; place < device_count; ++place) {
    if (PlaceOf(*StorageOf(terms[place]).node()) != place ||
        !Known(SameShape(terms[place].shape(), total.shape()))) {
      return {};
    }
  }
  return {Emit(Transfer({0}, true), terms, node.outputs[0])};
}

}  // namespace

void SeparateDevices(Graph& graph, const Boundary& boundary, int device_count) {
  Rewrite(graph, [&](Node& node) { return SumAcross(node, device_count); });

  // For each tensor, the operands that read it on other devices.
  std::map<Value, std::map<int, std::vector<Value*>>> readers;
  for (Node* node : graph.Sorted()) {
    if (node->primitive->is_view() || node->As<Transfer>() != nullptr) continue;
    for (Value& input : node->inputs) {
      const Node& source = *StorageOf(input).node();
      const auto* given = source.As<prim::Input>();
      const bool on_host = source.As<prim::Constant>() != nullptr ||
                           (given != nullptr && boundary.inputs[given->index] == kHost);
      const int place = given != nullptr ? 0 : PlaceOf(source);
      if (!on_host && IsFloating(input.dtype()) && place != PlaceOf(*node)) {
        readers[StorageOf(input)][PlaceOf(*node)].push_back(&input);
      }
    }
  }
  for (const auto& [storage, by_place] : readers) {
    std::vector<int> places;
    for (const auto& entry : by_place) places.push_back(entry.first);
    graph.set_origin(storage.node()->As<prim::Input>() != nullptr ? 0 : storage.node()->origin);
    Node& transfer =
        graph.Add(std::make_shared<Transfer>(places), {storage},
                  std::vector(places.size(), TensorType{storage.dtype(), storage.shape()}));
    for (int i = 0; i < places.size(); ++i) {
      for (Value* input : by_place.at(places[i])) {
        *input = Emit(prim::Reshape(), {transfer.output(i)}, {input->dtype(), input->shape()});
      }
    }
  }
}

}  // namespace refluid
