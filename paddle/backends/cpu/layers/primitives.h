#pragma once

#include "paddle/backends/cpu/convolution_shape.h"
#include "paddle/backends/cpu/vector/layer_routines.h"
#include "paddle/graph/primitives.h"

// The CPU's own primitives, which FuseLayers makes. All are float32.

namespace refluid::cpu {

// (matrices[count, depth, columns]) -> [count, depth * RoundUp(columns, lanes)], as panels.
struct PackPanels : Primitive {
  explicit PackPanels(int64_t vector_lanes) : lanes(vector_lanes) {}
  std::string_view name() const override { return "pack_panels"; }
  std::string Attributes() const override { return Text(lanes); }
  int64_t lanes;
};

// (a, b, bias[columns]) -> a b + bias, for weights that change.
struct BiasedMatMul : prim::MatMul {
  explicit BiasedMatMul(const prim::MatMul& plain) : prim::MatMul(plain) {}
  std::string_view name() const override { return "biased_matmul"; }
};

// (image) -> the channels-last image among zeros. Its sizes are the padding (top, left).
struct PadImage : Primitive {
  explicit PadImage(bool is_planar) : channels_first(is_planar) {}
  std::string_view name() const override { return "pad_image"; }
  std::string Attributes() const override { return channels_first ? "channels first" : ""; }
  bool channels_first;
};

// (image, weights, bias, addend?) -> activation(convolution + bias + addend). Its sizes are the
// padding (top, left), then the filter's shape. A matrix product is a layer with a 1 x 1 filter.
struct Layer : Primitive {
  enum Method {
    kDirect,     // Panels of [groups, taps * in, out]. It takes no padding.
    kDepthwise,  // [taps, channels]
    kWinograd,   // Panels of [planes, in, out].
  };
  enum Operand { kImage, kWeights, kBias, kAddend };
  enum Size { kTop, kLeft, kOut, kIn, kHeight, kWidth, kSizeCount };

  std::string_view name() const override { return "layer"; }
  std::string Attributes() const override {
    constexpr const char* kMethods[] = {"direct", "depthwise", "winograd"};
    constexpr const char* kKinds[] = {"", " clip", " gate"};
    return Text(kMethods[method], ' ', convolution.Attributes(), kKinds[activation.kind]);
  }
  bool MayOverwrite(int input, int /*output*/) const override {
    return method == kDirect && input == kAddend;
  }

  ConvolutionShape ShapeOf(const Shape& image, const Shape& result, const Shape& sizes) const {
    return {convolution, image, {sizes.begin() + kOut, sizes.end()}, result, sizes};
  }

  Method method = kDirect;
  prim::Convolution convolution;
  Activation activation;
  // A depthwise layer without dilation can read its image as if this many rows, less one, were
  // zeros between each two.
  int64_t row_spread = 1;
};

// (image, weights, bias, weights, bias..., the last layer's addend?). Direct and depthwise layers,
// each on the result of the one before. Its sizes are each layer's, and then its result's shape.
struct LayerChain : Primitive {
  static constexpr int kMaxLength = 3;

  std::string_view name() const override { return "layer_chain"; }
  std::string Attributes() const override {
    std::vector<std::string> each;
    for (const Layer& layer : layers) each.push_back(layer.Attributes());
    return Join(each);
  }
  std::vector<Layer> layers;
};

// (image, the result's gradient) -> the gradient of a depthwise or Winograd Layer's weights, not
// packed. It has that layer's sizes.
struct WeightGradient : Primitive {
  std::string_view name() const override { return "weight_gradient"; }
  std::string Attributes() const override { return layer.Attributes(); }

  static ConvolutionShape ShapeOf(const BoundNode& node) {
    return node.primitive<WeightGradient>().layer.ShapeOf(node.inputs[0], node.inputs[1],
                                                          node.sizes);
  }

  Layer layer;
};

// Where a layer's tensors are. The image and the output may lack so many elements at their start.
struct LayerMemory {
  const float* image;
  const float* weights;
  Epilogue epilogue;
  float* out;
  int64_t image_start = 0;
  int64_t out_start = 0;
};

// What the kernels of a Layer start from.
struct BoundLayer {
  BoundLayer(const Layer& layer, const Shape& image, const Shape& result, const Shape& sizes)
      : shape(layer.ShapeOf(image, result, sizes)),
        routines(*CurrentVectorRoutines().layers),
        lanes(CurrentVectorRoutines().float32.lanes),
        activation(layer.activation),
        row_spread(layer.row_spread) {}

  explicit BoundLayer(const BoundNode& node)
      : BoundLayer(node.primitive<Layer>(), node.inputs[Layer::kImage], node.outputs[0],
                   node.sizes) {
    has_addend = node.inputs.size() > Layer::kAddend;
  }

  LayerMemory MemoryIn(const Buffers& buffers) const {
    const float* const addend = has_addend ? buffers.in<float>(Layer::kAddend) : nullptr;
    return {buffers.in<float>(Layer::kImage),
            buffers.in<float>(Layer::kWeights),
            {buffers.in<float>(Layer::kBias), addend, activation},
            buffers.out<float>()};
  }

  ConvolutionShape shape;
  LayerRoutines routines;
  int64_t lanes;
  Activation activation;
  int64_t row_spread;
  bool has_addend = false;
};

Kernel BindPackPanels(const BoundNode& node);
Kernel BindPadImage(const BoundNode& node);
Kernel BindDirectLayer(const BoundNode& node);
Kernel BindDepthwiseLayer(const BoundNode& node);
Kernel BindWinogradLayer(const BoundNode& node);
Kernel BindLayerChain(const BoundNode& node);
Kernel BindDepthwiseWeightGradient(const BoundNode& node);
Kernel BindWinogradWeightGradient(const BoundNode& node);

inline Kernel BindLayer(const BoundNode& node) {
  constexpr KernelBinder kBinders[] = {BindDirectLayer, BindDepthwiseLayer, BindWinogradLayer};
  return kBinders[node.primitive<Layer>().method](node);
}

inline Kernel BindWeightGradient(const BoundNode& node) {
  const bool depthwise = node.primitive<WeightGradient>().layer.method == Layer::kDepthwise;
  return depthwise ? BindDepthwiseWeightGradient(node) : BindWinogradWeightGradient(node);
}

}  // namespace refluid::cpu
