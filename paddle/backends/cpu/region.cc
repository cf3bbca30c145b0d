#include "paddle/backends/cpu/region.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "paddle/backends/cpu/backend.h"
#include "paddle/graph/engine.h"
#include "paddle/graph/primitives.h"
#include "paddle/tensor/allocation.h"

namespace refluid::cpu {
namespace {

// The nodes of a region's body, with the sizes of this run.
std::vector<BoundNode> BindBody(const BoundNode& region) {
  const Graph& body = *region.primitive<prim::Region>().body;
  SizeValues values;
  for (size_t i = 0; i < region.sizes.size(); ++i) {
    values[region.node.sizes[i].id()] = region.sizes[i];
  }
  const auto evaluate = [&](const Dims& dims) {
    Shape shape;
    for (const Dim dim : dims) shape.push_back(ValueOf(dim, values));
    return shape;
  };
  std::vector<BoundNode> nodes;
  for (const Node* node : body.Sorted()) {
    BoundNode& bound = nodes.emplace_back(BoundNode{.node = *node, .sizes = evaluate(node->sizes)});
    for (const Value input : node->inputs) bound.inputs.push_back(evaluate(input.shape()));
    for (const TensorType& output : node->outputs) bound.outputs.push_back(evaluate(output.shape));
  }
  return nodes;
}

bool SuitsEngine(const BoundNode& node) {
  const auto fits = [](int64_t size) { return std::abs(size) <= INT32_MAX; };
  const auto is_ordinary = [&](const Shape& shape) {
    return NumElements(shape) > 0 && fits(NumElements(shape));
  };
  return std::ranges::all_of(node.sizes, fits) && std::ranges::all_of(node.outputs, is_ordinary);
}

// Runs the nodes one by one on our own kernels.
void RunNatively(const Graph& body, const std::vector<BoundNode>& nodes, const Buffers& outer) {
  std::map<std::pair<const Node*, int>, Tensor> computed;
  const auto address_of = [&](Value value) {
    const Value storage = StorageOf(value);
    const Node* source = storage.node();
    if (const auto* input = source->As<prim::Input>()) return outer.inputs[input->index];
    if (const auto* constant = source->As<prim::Constant>()) return constant->tensor.data();
    return computed.at({source, storage.index()}).data();
  };
  for (const BoundNode& bound : nodes) {
    const Node& node = bound.node;
    if (node.primitive->is_view() || node.As<prim::Input>() != nullptr ||
        node.As<prim::Constant>() != nullptr) {
      continue;
    }
    std::vector<std::byte*> operands;
    for (const Value input : node.inputs) operands.push_back(address_of(input));
    for (int i = 0; i < node.outputs.size(); ++i) {
      const Tensor& output = computed[{&node, i}] = Tensor(bound.output_dtype(i), bound.outputs[i]);
      operands.push_back(output.data());
    }
    const Kernel kernel = CpuBackend().Choose(node)(bound);
    const auto scratch = Allocate(kernel.workspace.bytes * kernel.workspace.parts);
    kernel.run({operands.data(), operands.data() + node.inputs.size(), scratch.get(),
                kernel.workspace.bytes, outer.store});
  }
  for (int i = 0; i < body.results.size(); ++i) {
    const Tensor& result = computed.at({body.results[i].node(), body.results[i].index()});
    std::memcpy(outer.out(i), result.data(), result.bytes());
  }
}

}  // namespace

Kernel BindRegion(const BoundNode& node) {
  const auto& region = node.primitive<prim::Region>();
  const std::vector<BoundNode> nodes = BindBody(node);
  if (std::ranges::all_of(nodes, SuitsEngine)) {
    return {[&region, node](const Buffers& buffers) { region.runner->Run(node, buffers); }};
  }
  return {[&region, nodes](const Buffers& buffers) { RunNatively(*region.body, nodes, buffers); }};
}

}  // namespace refluid::cpu
