#include "paddle/backends/cpu/layers/build_layer.h"

#include <cmath>

#include "paddle/graph/builder.h"

namespace refluid::cpu {
namespace {

using winograd::kPatch;
using winograd::kPlanes;
using winograd::kTile;

constexpr std::array<int64_t, 2> kOnes = {1, 1};

int64_t Lanes() { return CurrentVectorRoutines().float32.lanes; }

Dim RoundUp(Dim size, int64_t unit) { return (size + unit - 1) / unit * unit; }

Value Pack(Value matrices) {
  return Emit(
      PackPanels(Lanes()), {matrices},
      {DType::kFloat32, {matrices.dim(0), matrices.dim(1) * RoundUp(matrices.dim(2), Lanes())}});
}

// [planes, taps]. It evaluates a filter at each pair of points, over the scale that the transforms
// of patches give to those points.
Value WinogradFilterTransform() {
  constexpr double kPoints[] = {0, winograd::kNear, -winograd::kNear, winograd::kFar,
                                -winograd::kFar};
  double along[kPatch][3] = {};
  along[kPatch - 1][2] = 1;
  for (int i = 0; i < kPatch - 1; ++i) {
    double scale = 1;
    for (const double other : kPoints) scale *= other == kPoints[i] ? 1 : kPoints[i] - other;
    for (int tap = 0; tap < 3; ++tap) along[i][tap] = std::pow(kPoints[i], tap) / scale;
  }
  std::vector<double> elements;
  for (int plane = 0; plane < kPlanes; ++plane) {
    for (int tap = 0; tap < 9; ++tap) {
      elements.push_back(along[plane / kPatch][tap / 3] * along[plane % kPatch][tap % 3]);
    }
  }
  // One tensor for all plans, which lets them share what is folded from it.
  static const auto constant = Literal(elements, {kPlanes, 9}, DType::kFloat32).node()->primitive;
  return Graph::Current().Add(constant, {}, {{DType::kFloat32, {kPlanes, 9}}}).output();
}

// `filter` is [height, width, in, out], and `result` is an image's shape.
Layer::Method ChooseMethod(const prim::Convolution& convolution, const Dims& filter,
                           const Dims& result) {
  if (IsDepthwise(convolution, filter[2], filter[3])) return Layer::kDepthwise;

  if (convolution.groups > 1 || convolution.strides != kOnes || convolution.dilations != kOnes ||
      !Known(filter[0] == 3 && filter[1] == 3 && Min(filter[2], filter[3]) >= Lanes())) {
    return Layer::kDirect;
  }
  // Winograd's weights are four times as large, and it takes some tiles to pay for reading them.
  constexpr int64_t kMinPixels = 6 * kTile * kTile;
  const Condition pays =
      Min(result[1], result[2]) > kTile / 2 && refluid::Product(result, 0, 3) >= kMinPixels;
  return Decide(pays).value_or(true) ? Layer::kWinograd : Layer::kDirect;
}

// Moves the padding into the image. That copy also reorders a channels-first feed.
void PadForWindows(LayerOperands& layer) {
  const Value image = layer.image;
  Dims shape = image.shape();
  for (int i = 0; i < 2; ++i) {
    // This also holds for sizes without hints.
    const bool is_pointwise = layer.convolution.strides[i] == 1 &&
                              Known(layer.filter.dim(i) == 1 && layer.padding[i] == 0);
    if (is_pointwise && Known(layer.result_size[i] == shape[1 + i])) continue;
    const Dim reach = (layer.result_size[i] - 1) * layer.convolution.strides[i] +
                      (layer.filter.dim(i) - 1) * layer.convolution.dilations[i] + 1;
    shape[1 + i] = Max(reach, layer.padding[i] + image.dim(1 + i));
  }
  if (Known(SameShape(shape, image.shape()))) return;
  const auto* transpose = image.node()->As<prim::Transpose>();
  const bool planar = transpose != nullptr && transpose->permutation == Shape{0, 2, 3, 1} &&
                      Known(image.dim(3) < Lanes());
  layer.image = Emit(PadImage(planar), {planar ? image.node()->inputs[0] : image},
                     {DType::kFloat32, shape}, {layer.padding[0], layer.padding[1]});
  layer.padding = {0, 0};
}

}  // namespace

LayerOperands Pointwise(Value image, Value filter) {
  LayerOperands layer = {.image = image,
                         .filter = filter,
                         .padding = {0, 0},
                         .result_size = {image.dim(1), image.dim(2)}};
  layer.convolution.strides = layer.convolution.dilations = kOnes;
  return layer;
}

Value FilterOf(const prim::MatMul& product, Value b) {
  const Value filter = Reshape(b, {1, 1, b.dim(-2), b.dim(-1)});
  return product.transpose_b ? Transpose(filter, {0, 1, 3, 2}) : filter;
}

bool IsDepthwise(const prim::Convolution& convolution, Dim inputs, Dim outputs) {
  return convolution.groups > 1 && Known(inputs == 1 && outputs == convolution.groups);
}

Value BuildLayer(LayerOperands operands) {
  const Value filter = operands.filter;
  const Dim taps = filter.dim(0) * filter.dim(1);
  const Dim in = filter.dim(2);
  const Dim out = filter.dim(3);
  const int64_t groups = operands.convolution.groups;
  const Dims shape = {operands.image.dim(0), operands.result_size[0], operands.result_size[1], out};
  Layer layer;
  layer.method = ChooseMethod(operands.convolution, filter.shape(), shape);
  layer.convolution = operands.convolution;
  layer.activation = operands.activation;
  layer.row_spread = operands.row_spread;
  Value weights = filter;
  if (layer.method == Layer::kWinograd) {
    const Value planes = MatMul(WinogradFilterTransform(), Reshape(filter, {9, in * out}));
    weights = Pack(Reshape(planes, {kPlanes, in, out}));
  } else if (layer.method == Layer::kDirect) {
    PadForWindows(operands);
    weights = Pack(Transpose(Reshape(filter, {taps * in, groups, out / groups}), {1, 0, 2}));
  }

  Values inputs = {operands.image, weights, Pad(operands.bias, 0, 0, Lanes())};
  if (operands.addend) inputs.push_back(Reshape(operands.addend, shape));
  return Emit(layer, inputs, {DType::kFloat32, shape},
              {operands.padding[0], operands.padding[1], out, in, filter.dim(0), filter.dim(1)});
}

Value BuildFilterGradient(const Node& node) {
  const Dims& shape = node.outputs[0].shape;
  const Value image = node.inputs[0];
  const Value result = node.inputs[1];
  const auto& convolution = *node.As<prim::Convolution>();
  if (convolution.groups == 1 && convolution.strides == kOnes &&
      Known(shape[2] * shape[3] == 1 && image.dim(1) == result.dim(1) &&
            image.dim(2) == result.dim(2))) {
    return Reshape(MatMul(Flatten2D(result, 3), Flatten2D(image, 3), true), shape);
  }
  const Dims filter = {shape[2], shape[3], shape[1], shape[0]};
  WeightGradient primitive;
  Layer& layer = primitive.layer;
  layer.convolution = convolution;
  layer.method = ChooseMethod(layer.convolution, filter, result.shape());
  if (layer.method == Layer::kDirect) return {};

  Dims sizes = {node.sizes[0], node.sizes[1]};
  sizes.insert(sizes.end(), shape.begin(), shape.end());
  const bool winograd = layer.method == Layer::kWinograd;
  const Dims weights = {winograd ? kPlanes : filter[0] * filter[1], filter[2] * filter[3]};
  Value gradient = Emit(primitive, node.inputs, {DType::kFloat32, weights}, sizes);
  if (winograd) gradient = MatMul(WinogradFilterTransform(), gradient, true);
  return Transpose(Reshape(gradient, filter), {3, 2, 0, 1});
}

}  // namespace refluid::cpu
