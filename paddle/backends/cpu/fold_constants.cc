#include "paddle/backends/cpu/fold_constants.h"

#include <algorithm>
#include <mutex>
#include <set>

#include "paddle/backends/cpu/backend.h"
#include "paddle/graph/primitives.h"
#include "paddle/passes/rewrite.h"
#include "paddle/tensor/allocation.h"

namespace refluid::cpu {
namespace {

Shape ShapeOf(const Dims& dims) {
  Shape shape;
  for (const Dim dim : dims) shape.push_back(dim.constant());
  return shape;
}

bool IsFixed(const Dims& dims) { return std::ranges::all_of(dims, &Dim::is_constant); }

// These have one output, and are safe on any elements.
bool CanFold(const Node& node) {
  static const std::set<std::string_view> kKinds = {"concat", "map",     "matmul", "pack_panels",
                                                    "reduce", "reshape", "slice",  "transpose"};
  if (!kKinds.contains(node.primitive->name()) || !IsFixed(node.sizes) ||
      !IsFixed(node.outputs[0].shape)) {
    return false;
  }
  // A broadcast is cheaper to repeat than to store.
  constexpr int64_t kMaxGrowth = 16;
  int64_t read = 1 << 10;
  for (const Value input : node.inputs) read += NumElements(ShapeOf(input.shape()));
  return NumElements(ShapeOf(node.outputs[0].shape)) / kMaxGrowth <= read;
}

// The nodes behind a value, each after its inputs.
class Recipe {
 public:
  explicit Recipe(Value value) { Add(*value.node()); }

  // It names large constants by their addresses.
  std::string Key() const {
    std::string key;
    for (const Node* node : nodes_) {
      key += Text(node->primitive->name(), ' ', node->primitive->Attributes(), ' ',
                  node->outputs[0].dtype, node->outputs[0].shape, node->sizes);
      for (const Value input : node->inputs) key += Text(' ', position_.at(input.node()));
      key += '\n';
    }
    return key;
  }

  // The result keeps the constants alive, so that their addresses mean nothing else meanwhile.
  std::shared_ptr<std::byte> Compute() const {
    std::vector<int> last_use(nodes_.size());
    for (int i = 0; i < nodes_.size(); ++i) {
      for (const Value input : nodes_[i]->inputs) last_use[position_.at(input.node())] = i;
    }
    using Memories = std::vector<std::shared_ptr<std::byte>>;
    const auto held = std::make_shared<Memories>();
    Memories values(nodes_.size());
    for (int i = 0; i < nodes_.size(); ++i) {
      values[i] = Run(*nodes_[i], values);
      if (nodes_[i]->inputs.empty()) held->push_back(values[i]);
      for (const Value input : nodes_[i]->inputs) {
        if (const int at = position_.at(input.node()); last_use[at] == i) values[at].reset();
      }
    }
    return {held, held->emplace_back(values.back()).get()};
  }

 private:
  void Add(const Node& node) {
    if (position_.contains(&node)) return;
    for (const Value input : node.inputs) Add(*input.node());
    position_[&node] = static_cast<int>(nodes_.size());
    nodes_.push_back(&node);
  }

  std::shared_ptr<std::byte> Run(const Node& node,
                                 const std::vector<std::shared_ptr<std::byte>>& values) const {
    if (const auto* constant = node.As<prim::Constant>()) return constant->tensor.memory();
    if (node.primitive->is_view()) return values[position_.at(node.inputs[0].node())];
    const Tensor result(node.outputs[0].dtype, ShapeOf(node.outputs[0].shape));
    BoundNode bound = {node, {}, {result.shape()}, ShapeOf(node.sizes)};
    std::vector<std::byte*> inputs;
    for (const Value input : node.inputs) {
      bound.inputs.push_back(ShapeOf(input.shape()));
      inputs.push_back(values[position_.at(input.node())].get());
    }
    const Kernel kernel = CpuBackend().Choose(node)(bound);
    const size_t stride = RoundUp(kernel.workspace.bytes, kAlignment);
    const auto workspace = Allocate(stride * kernel.workspace.parts);
    std::byte* const output = result.data();
    kernel.run({inputs.data(), &output, workspace.get(), stride, nullptr});
    return result.memory();
  }

  std::vector<const Node*> nodes_;
  std::map<const Node*, int> position_;
};

}  // namespace

int ConstantValues::Height(const Node& node, int depth) {
  if (heights_.size() <= node.index) heights_.resize(node.graph->node_count());
  if (const std::optional<int> known = heights_[node.index]) return *known;
  if (node.As<prim::Constant>() != nullptr) return 0;
  if (depth > kMaxHeight) return kMaxHeight + 1;
  // Shapes come first, which ends the walk at once for what depends on a feed.
  int height = CanFold(node) ? 0 : kMaxHeight + 1;
  for (size_t i = 0; i < node.inputs.size() && height <= kMaxHeight; ++i) {
    height = std::max(height, Height(*node.inputs[i].node(), depth + 1) + 1);
  }
  heights_[node.index] = height;
  return height;
}

Tensor ConstantValues::Evaluate(Value value) {
  static std::mutex mutex;
  static std::map<std::string, std::weak_ptr<std::byte>> results;
  const Recipe recipe(value);
  const std::string key = recipe.Key();
  const std::scoped_lock lock(mutex);
  std::shared_ptr<std::byte> memory = results[key].lock();
  if (memory == nullptr) {
    std::erase_if(results, [](const auto& entry) { return entry.second.expired(); });
    results[key] = memory = recipe.Compute();
  }
  return {value.dtype(), ShapeOf(value.shape()), memory};
}

void FoldConstants(Graph& graph) {
  ConstantValues constants;
  Replacements folded;
  for (Node* node : graph.Sorted()) {
    if (node->outputs.size() == 1 && constants.Has(node->output())) continue;
    graph.set_origin(node->origin);
    for (const Value input : node->inputs) {
      // Scalars and integers are left to the plan, which computes small values only once.
      const bool suits = input.rank() > 0 && input.dtype() == DType::kFloat32 &&
                         StorageOf(input).node()->As<prim::Constant>() == nullptr;
      if (!suits || folded.contains(input) || !constants.Has(input)) continue;
      folded[input] =
          Emit(prim::Constant(ConstantValues::Evaluate(input)), {}, {input.dtype(), input.shape()});
    }
    ReplaceInputs(*node, folded);
  }
}

}  // namespace refluid::cpu
