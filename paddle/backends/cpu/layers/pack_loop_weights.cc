#include "paddle/backends/cpu/layers/pack_loop_weights.h"

#include <algorithm>

#include "paddle/backends/cpu/layers/build_layer.h"
#include "paddle/graph/builder.h"
#include "paddle/graph/sequence_primitives.h"
#include "paddle/passes/rewrite.h"

namespace refluid::cpu {
namespace {

// The body of a node that may run it many times.
class RepeatedBody {
 public:
  explicit RepeatedBody(Node& node) : node_(node), scan_(node.As<prim::Scan>()) {}

  // Null for any other node, and for a branch, whose body ends by converting 0 to false.
  Graph* graph() const {
    if (scan_ != nullptr) return scan_->body;
    const auto* loop = node_.As<prim::Loop>();
    if (loop == nullptr) return nullptr;
    const auto& forward = loop->reverses == nullptr ? *loop : *loop->reverses->As<prim::Loop>();
    const Value again = forward.body->results[forward.carried];
    return prim::AsMap(again, MapFunction::kConvert) != nullptr ? nullptr : loop->body;
  }

  // What a value of the body is outside, if it is the same in every step.
  Value Outside(Value inside) const {
    const auto* input = StorageOf(inside).node()->As<prim::Input>();
    if (input == nullptr) return {};
    const bool is_fixed = scan_ != nullptr ? !scan_->HasRows(StorageOf(inside))
                                           : input->index > node_.As<prim::Loop>()->carried;
    const size_t position = input->index + skipped();
    return is_fixed && position < node_.inputs.size() ? node_.inputs[position] : Value();
  }

  // Gives the body another input, which goes before those that a loop reads from its tape.
  Value Capture(Value outside) const {
    const Value inside = graph()->AddInput({outside.dtype(), outside.shape()});
    Values& inputs = graph()->inputs;
    const int position = static_cast<int>(node_.inputs.size()) - skipped();
    std::rotate(inputs.begin() + position, inputs.end() - 1, inputs.end());
    for (int i = position; i < inputs.size(); ++i) {
      inputs[i].node()->primitive = std::make_shared<prim::Input>(i);
    }
    node_.inputs.push_back(outside);
    return inside;
  }

 private:
  int skipped() const { return scan_ != nullptr ? 1 : 0; }  // The body never sees a scan's steps.

  Node& node_;
  const prim::Scan* scan_;
};

// The layer is built outside, with what prepares its weights. Then a copy of it goes in the body.
Values PackProduct(Node& node, const RepeatedBody& body, Graph& outer) {
  const auto* product = node.As<prim::MatMul>();
  if (product == nullptr || product->transpose_a || node.output().dtype() != DType::kFloat32)
    return {};
  const Value a = node.inputs[0];
  const Value b = node.inputs[1];
  const Value weights = body.Outside(b);
  if (!weights || b.rank() != 2 || !Known(b.size() > 0 && b.size() == weights.size())) return {};

  const Value image = Reshape(a, {a.dim(0), 1, 1, a.dim(1)});
  const Node* layer = nullptr;
  {
    const Graph::Building building(outer);
    outer.set_origin(node.origin);
    LayerOperands operands = Pointwise(image, FilterOf(*product, Reshape(weights, b.shape())));
    operands.bias = Full({operands.filter.dim(3)}, 0, DType::kFloat32);
    layer = BuildLayer(operands).node();
  }
  const Values inputs = {image, body.Capture(layer->inputs[Layer::kWeights]),
                         body.Capture(layer->inputs[Layer::kBias])};
  Node& inside = body.graph()->Add(layer->primitive, inputs, layer->outputs, layer->sizes);
  return {Reshape(inside.output(), node.output().shape())};
}

}  // namespace

void PackLoopWeights(Graph& graph) {
  for (Node* node : graph.Sorted()) {
    const RepeatedBody body(*node);
    if (body.graph() == nullptr) continue;
    const Graph::Building building(*body.graph());
    Rewrite(*body.graph(), [&](Node& inner) { return PackProduct(inner, body, graph); });
  }
}

}  // namespace refluid::cpu
