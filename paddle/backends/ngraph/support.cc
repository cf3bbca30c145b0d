#include "paddle/backends/ngraph/support.h"

#include <algorithm>
#include <set>

#include "paddle/backends/ngraph/exact_types.h"
#include "paddle/backends/ngraph/translations.h"
#include "paddle/graph/fused_primitives.h"
#include "paddle/graph/primitives.h"

// What the translations rely on. A fact about sizes becomes a guard of the plan.

namespace refluid::ngraph {
namespace {

// OpenVINO's stable top-k takes time in proportion to k.
constexpr int64_t kMostTopIndices = 64;

// As in Fluid. OpenVINO's own limit is not far above.
constexpr int kMostAxes = 9;

bool AreFixed(const Dims& dims) {
  return std::ranges::all_of(dims, [](Dim dim) { return Fix(dim).has_value(); });
}

std::string ConvolutionRefusal(Node& node, const prim::Convolution& convolution) {
  using enum prim::Convolution::Role;
  if (convolution.computes == kFilter) return "the engine has no gradient of a filter";
  const bool forward = convolution.computes == kResult;
  const Value image = forward ? node.inputs[0] : node.output();
  const Value filter = node.inputs[forward ? 1 : 0];
  if (!AreFixed(filter.shape())) return "the filter's shape is not known in advance";
  for (const int axis : {0, 1}) {
    const Dim extent = convolution.dilations[axis] * (filter.dim(2 + axis) - 1) + 1;
    if (!Known(extent <= image.dim(1 + axis) + node.sizes[axis] + node.sizes[2 + axis])) {
      return "the filter may overhang the padded image";
    }
  }
  return "";
}

std::string PoolRefusal(Node& node, const prim::Pool& pool, const std::set<Value>& read) {
  const auto* average = node.As<prim::AveragePool>();
  if (average != nullptr && average->transposed) return "the engine has no gradient of pooling";
  if (average == nullptr && read.contains(node.output(1))) {
    return "its gradient needs the positions of the maxima";
  }
  if (pool.adaptive) return "";
  for (const int axis : {0, 1}) {
    const Dim image = node.inputs[0].dim(1 + axis);
    const Dim window = node.sizes[axis];
    const Dim before = node.sizes[2 + axis];
    const Dim last_start = (node.output().dim(1 + axis) - 1) * pool.strides[axis] - before;
    const bool is_global = node.As<prim::MaxPool>() != nullptr && !window.is_constant() &&
                           Known(window == image && node.output().dim(1 + axis) == 1);
    if (!window.is_constant() && !is_global) return "the window's size varies";
    if (!Known(before < window && last_start < image &&
               window <= image + before + node.sizes[4 + axis])) {
      return "a window may lie outside the image";
    }
  }
  return "";
}

std::string ReduceRefusal(Node& node) {
  for (int axis = 0; axis < node.output().rank(); ++axis) {
    const Dim size = node.output().dim(axis);
    if (size.is_constant() && size.constant() == 1) continue;
    if (!Known(size == node.inputs[0].dim(axis)) && !Known(size == 1)) {
      return "the axes to reduce are not known in advance";
    }
  }
  return "";
}

std::string SliceRefusal(const Node& node, const prim::Slice& slice) {
  const std::optional<int64_t> step = Fix(node.sizes[1]);
  if (!step) return "the slice's step is not known in advance";
  return slice.into_zeros && step != 1 ? "the engine has no gradient of a strided slice" : "";
}

std::string ShapeRefusal(Node& node, const std::set<Value>& read) {
  for (const Values& values : {node.inputs, node.AllOutputs()}) {
    for (const Value value : values) {
      if (Known(value.size() == 0)) return "a tensor is empty";
      if (value.rank() > kMostAxes) return Text("a tensor has more than ", kMostAxes, " axes");
    }
  }
  if (const auto* convolution = node.As<prim::Convolution>()) {
    return ConvolutionRefusal(node, *convolution);
  }
  if (const auto* pool = node.As<prim::Pool>()) return PoolRefusal(node, *pool, read);
  if (const auto* slice = node.As<prim::Slice>()) return SliceRefusal(node, *slice);
  // Indices are clamped in float32.
  if ((node.As<prim::Gather>() != nullptr && !Known(node.inputs[1].dim(1) < kExactInFloat32)) ||
      (node.As<prim::SoftmaxLoss>() != nullptr &&
       !Known(node.inputs[0].dim(-1) < kExactInFloat32))) {
    return "its indices may be too large for the engine to keep exact";
  }
  if (node.As<prim::Reduce>() != nullptr) return ReduceRefusal(node);
  if (node.As<prim::TopIndices>() != nullptr && !Known(node.output().dim(-1) <= kMostTopIndices)) {
    return Text("k may be above ", kMostTopIndices);
  }
  return "";
}

// OpenVINO multiplies by the reciprocal, which makes floor(183 / 61) 2.
void RefuseRoundedQuotient(Node& node, std::vector<std::string>& refusals) {
  using enum MapFunction;
  const auto* map = node.As<prim::Map>();
  if (map == nullptr || (map->function != kFloor && map->function != kCeil &&
                         map->function != kRound && !IsInteger(node.output().dtype()))) {
    return;
  }
  const Node* quotient = prim::AsMap(StorageOf(node.inputs[0]), kDivide);
  if (quotient != nullptr && refusals[quotient->index].empty()) {
    refusals[quotient->index] = "a quotient that is rounded must be exact";
  }
}

std::string WhyUntranslated(const Node& node) {
  const Primitive& primitive = *node.primitive;
  if (node.As<prim::Check>() != nullptr) return "the engine cannot raise errors about data";
  if (node.As<prim::Loop>() != nullptr) return "the engine takes no loops or branches";
  if (primitive.name().starts_with("random")) return "the engine draws other random numbers";
  const bool is_map = node.As<prim::Map>() != nullptr;
  return Text("the engine has no ", is_map ? primitive.Attributes() : primitive.name());
}

}  // namespace

std::vector<std::string> FindRefusals(const Graph& graph) {
  const std::vector<Node*> nodes = graph.Sorted();
  std::set<Value> read;
  for (const Node* node : nodes) read.insert(node->inputs.begin(), node->inputs.end());

  ExactTypes types;
  std::vector<std::string> refusals(graph.node_count());
  for (Node* node : nodes) {
    std::string& refusal = refusals[node->index];
    refusal = FindTranslation(*node) == nullptr ? WhyUntranslated(*node) : types.Refusal(*node);
    const bool does_work = !node->primitive->is_view() && node->As<prim::Constant>() == nullptr;
    if (refusal.empty() && does_work) refusal = ShapeRefusal(*node, read);
    RefuseRoundedQuotient(*node, refusals);
  }
  return refusals;
}

}  // namespace refluid::ngraph
