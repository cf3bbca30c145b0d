#include "paddle/backends/cpu/layers/fuse_layers.h"

#include <algorithm>

#include "paddle/backends/cpu/layers/build_layer.h"
#include "paddle/backends/cpu/layers/sequel.h"
#include "paddle/graph/builder.h"
#include "paddle/passes/rewrite.h"

namespace refluid::cpu {
namespace {

// A node that can be computed as a layer.
struct Match {
  Value (*build)(const Node&, const Sequel&) = nullptr;
  Value weights;
  bool may_add = true;
  bool takes_only_bias = false;
};

bool TilesResult(const Node& node, const prim::Convolution& convolution) {
  Condition tiles = {convolution.groups == 1};
  for (int i = 0; i < 2; ++i) {
    const int64_t stride = convolution.strides[i];
    tiles = tiles && Dim(convolution.dilations[i]) == 1 && node.sizes[i] == 0 &&
            node.inputs[0].dim(2 + i) == stride &&
            node.outputs[0].shape[1 + i] == node.inputs[1].dim(1 + i) * stride;
  }
  return Known(tiles);
}

// That of the convolution which gives an image's gradient.
DimPair ReversedPadding(const Node& node) {
  const auto along = [&](int i) {
    return (node.inputs[0].dim(2 + i) - 1) * node.As<prim::Convolution>()->dilations[i] -
           node.sizes[i];
  };
  return {along(0), along(1)};
}

// Moves the steps into the filter, whose last axis is the channels, and into a bias.
void Absorb(const Sequel& sequel, LayerOperands& layer) {
  const Dim channels = layer.filter.dim(-1);
  Value scale;
  Value bias = Full({channels}, 0, DType::kFloat32);
  for (const Use step : sequel.channel_steps) {
    const Value numbers = Reshape(step.value(), {step.value().size()});
    const MapFunction function = step.node->As<prim::Map>()->function;
    const auto apply = [&](Value x) {
      return prim::EmitMap(function, {x, numbers}, {DType::kFloat32, {channels}});
    };
    bias = apply(bias);
    if (function == MapFunction::kMultiply || function == MapFunction::kDivide) {
      scale = apply(scale ? scale : Scalar(1, DType::kFloat32));
    }
  }
  if (scale) layer.filter = layer.filter * scale;
  layer.bias = bias;
  if (sequel.addend.node != nullptr) layer.addend = sequel.addend.value();
  layer.activation = sequel.activation;
}

Value BuildProduct(const Node& node, const Sequel& sequel) {
  const Value a = node.inputs[0];
  LayerOperands layer =
      Pointwise(Reshape(a, {1, 1, refluid::Product(a.shape(), 0, a.rank() - 1), a.dim(-1)}),
                FilterOf(*node.As<prim::MatMul>(), node.inputs[1]));
  Absorb(sequel, layer);
  return BuildLayer(layer);
}

Value BuildBiasedProduct(const Node& node, const Sequel& sequel) {
  return Emit(BiasedMatMul(*node.As<prim::MatMul>()),
              {node.inputs[0], node.inputs[1], sequel.channel_steps[0].value()}, node.outputs[0]);
}

Value BuildConvolution(const Node& node, const Sequel& sequel) {
  LayerOperands layer = {.image = node.inputs[0],
                         .filter = Transpose(node.inputs[1], {2, 3, 1, 0}),
                         .convolution = *node.As<prim::Convolution>(),
                         .padding = {node.sizes[0], node.sizes[1]},
                         .result_size = {node.outputs[0].shape[1], node.outputs[0].shape[2]}};
  Absorb(sequel, layer);
  return BuildLayer(layer);
}

// Puts stride - 1 zeros after each position but the last.
Value Spread(Value image, int axis, int64_t stride) {
  if (stride == 1) return image;
  Dims shape = image.shape();
  shape[axis] = (shape[axis] - 1) * stride + 1;
  return Emit(prim::Slice(axis, true), {image}, {image.dtype(), shape}, {0, stride});
}

// It is a convolution with the filter turned round, and with its inputs and outputs swapped.
Value BuildImageGradient(const Node& node, const Sequel& sequel) {
  prim::Convolution convolution = *node.As<prim::Convolution>();
  convolution.computes = prim::Convolution::kResult;
  const auto strides = std::exchange(convolution.strides, {1, 1});
  const Dims& shape = node.inputs[0].shape();
  const Dim outputs = shape[0] / convolution.groups;
  const Value grouped =
      Reshape(node.inputs[0], {convolution.groups, outputs, shape[1], shape[2] * shape[3]});
  Value filter = Transpose(grouped, {3, 1, 0, 2});
  if (!Known(filter.dim(0) == 1)) filter = Reverse(filter, 0);
  // Only depthwise ones come here with strides.
  const int64_t row_spread = convolution.dilations[0] == 1 ? strides[0] : 1;
  const Dims& result = node.outputs[0].shape;
  LayerOperands layer = {
      .image = Spread(Spread(node.inputs[1], 2, strides[1]), 1, strides[0] / row_spread),
      .filter = Reshape(filter, {shape[2], shape[3], outputs, result[3]}),
      .convolution = convolution,
      .padding = ReversedPadding(node),
      .result_size = {result[1], result[2]},
      .row_spread = row_spread};
  Absorb(sequel, layer);
  return BuildLayer(layer);
}

// Each pixel gives the channels of its whole window, which are then spread out.
Value BuildUpsampling(const Node& node, const Sequel& sequel) {
  const Value image = node.inputs[1];
  LayerOperands layer = Pointwise(image, Transpose(node.inputs[0], {0, 2, 3, 1}));
  Absorb(sequel, layer);
  const Dims window(layer.filter.shape().begin() + 1, layer.filter.shape().end());
  layer.filter = Reshape(layer.filter, {1, 1, layer.filter.dim(0), refluid::Product(window)});
  layer.bias = Reshape(BroadcastTo(layer.bias, window), {refluid::Product(window)});
  const Dims spread = {image.dim(0) * image.dim(1), image.dim(2), window[0], window[1] * window[2]};
  return Transpose(Reshape(BuildLayer(layer), spread), {0, 2, 1, 3});
}

bool HasFloatWork(const Node& node) {
  return node.inputs[0].dtype() == DType::kFloat32 &&
         Known(node.inputs[0].size() > 0 && node.inputs[1].size() > 0 &&
               refluid::Product(node.outputs[0].shape) > 0);
}

Match MatchProduct(const Node& node, ConstantValues& constants) {
  const Value b = node.inputs[1];
  if (b.dtype() != DType::kFloat32) return {};
  // Weights that change are better packed a block at a time, as the plain kernel does.
  const bool suits = !node.As<prim::MatMul>()->transpose_a && constants.Has(b) &&
                     !constants.Has(node.inputs[0]) &&
                     Known(b.size() > 0 && b.size() == b.dim(-2) * b.dim(-1));
  return suits ? Match{BuildProduct, b}
               : Match{.build = BuildBiasedProduct, .takes_only_bias = true};
}

Match MatchConvolution(const Node& node) {
  const auto& convolution = *node.As<prim::Convolution>();
  if (convolution.computes == prim::Convolution::kFilter || !HasFloatWork(node)) return {};
  const Value filter = node.inputs[convolution.computes == prim::Convolution::kResult ? 1 : 0];
  const bool depthwise = IsDepthwise(convolution, filter.dim(1), filter.dim(0));
  if (convolution.computes == prim::Convolution::kResult)
    return {BuildConvolution, filter, !depthwise};

  if (TilesResult(node, convolution) && convolution.strides[0] > 1)
    return {BuildUpsampling, filter, false};

  // The plain kernel spends nothing on padding or between strides, but is slow for small groups.
  const auto area = [](const Dims& image) { return image[1] * image[2]; };
  const bool pays =
      depthwise || (convolution.strides == std::array<int64_t, 2>{1, 1} &&
                    Known(4 * area(node.outputs[0].shape) <= 5 * area(node.inputs[1].shape())));
  const auto [top, left] = ReversedPadding(node);
  return pays && Known(Min(top, left) >= 0) ? Match{BuildImageGradient, filter, !depthwise}
                                            : Match{};
}

}  // namespace

void FuseLayers(Graph& graph) {
  struct Fusion {
    Node* node;
    Match match;
    Sequel sequel;
  };
  ConstantValues constants;
  std::optional<SequelFinder> finder;
  std::map<const Node*, Fusion> ending_at;
  // Last first, so that a residual sum goes to the later of its two layers.
  std::vector<Node*> nodes = graph.Sorted();
  std::ranges::reverse(nodes);
  for (Node* node : nodes) {
    const Match match = node->As<prim::MatMul>() != nullptr        ? MatchProduct(*node, constants)
                        : node->As<prim::Convolution>() != nullptr ? MatchConvolution(*node)
                                                                   : Match();
    if (match.build == nullptr) continue;
    if (!finder) finder.emplace(graph, constants);
    const Sequel sequel =
        match.takes_only_bias
            ? finder->TakeBias(node->output())
            : finder->Take(node->output(), constants.Has(match.weights), match.may_add);
    if (match.takes_only_bias && sequel.channel_steps.empty()) continue;
    ending_at.emplace(sequel.result.node(), Fusion{node, match, sequel});
  }

  Rewrite(graph, [&](Node& last) -> Values {
    if (const auto found = ending_at.find(&last); found != ending_at.end()) {
      const auto& [node, match, sequel] = found->second;
      graph.set_origin(node->origin);
      return {Reshape(match.build(*node, sequel), last.output().shape())};
    }
    const auto* convolution = last.As<prim::Convolution>();
    if (convolution == nullptr || convolution->computes != prim::Convolution::kFilter ||
        !HasFloatWork(last))
      return {};
    const Value gradient = BuildFilterGradient(last);
    return gradient ? Values{gradient} : Values();
  });
}

}  // namespace refluid::cpu
