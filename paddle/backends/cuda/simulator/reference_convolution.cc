#include "paddle/backends/cuda/simulator/reference_convolution.h"

namespace refluid::cuda::simulator {
namespace {

StridedTensor Permuted(const StridedTensor& tensor, const std::array<int, 4>& axes) {
  StridedTensor permuted = tensor;
  for (int axis = 0; axis < 4; ++axis) {
    permuted.sizes[axis] = tensor.sizes[axes[axis]];
    permuted.strides[axis] = tensor.strides[axes[axis]];
  }
  return permuted;
}

}  // namespace

bool ReferenceConvolution::HasConsistentSizes() const {
  const Shape& x = tensors[kX].sizes;
  const Shape& w = tensors[kW].sizes;
  const Shape& y = tensors[kY].sizes;
  for (const int axis : {0, 1}) {
    const int64_t room = x[2 + axis] + pad_before[axis] + pad_after[axis] -
                         ((w[2 + axis] - 1) * dilations[axis] + 1);
    if (room < 0 || y[2 + axis] != room / strides[axis] + 1) return false;
  }
  return x[0] == y[0] && w[0] == y[1] && x[1] % w[1] == 0 && w[0] % (x[1] / w[1]) == 0;
}

void ReferenceConvolution::Compute(bool tf32) const {
  // The innermost loop runs along the channels of x, or along the outputs.
  constexpr std::array kChannelsLast = {0, 2, 3, 1};
  const std::array<StridedTensor, 3> views = {
      Permuted(tensors[kX], kChannelsLast),
      Permuted(tensors[kW], computed == kX ? std::array{2, 3, 0, 1} : std::array{2, 3, 1, 0}),
      Permuted(tensors[kY], kChannelsLast)};
  std::array<std::vector<double>, 3> elements;
  for (const Tensor tensor : {kX, kW, kY}) {
    elements[tensor] = tensor == computed ? std::vector<double>(NumElements(views[tensor].sizes))
                                          : views[tensor].Read(tf32);
  }

  const Shape& image = views[kX].sizes;
  const Shape& filter = tensors[kW].sizes;
  const Shape& result = views[kY].sizes;
  const int64_t inputs = filter[1];
  const int64_t outputs = filter[0] / (image[3] / inputs);  // Of one group.
  const auto join = [&](double* x, double* w, double* y) {
    for (int64_t o = 0; computed == kX && o < filter[0]; ++o) {
      AddMultiple(y[o], w + o * inputs, x + o / outputs * inputs, inputs);
    }
    for (int64_t c = 0; computed != kX && c < image[3]; ++c) {
      double* const weights = w + c % inputs * filter[0] + c / inputs * outputs;
      double* const sums = y + c / inputs * outputs;
      computed == kY ? AddMultiple(x[c], weights, sums, outputs)
                     : AddMultiple(x[c], sums, weights, outputs);
    }
  };
  for (int64_t pixel = 0; pixel < result[0] * result[1] * result[2]; ++pixel) {
    const int64_t n = pixel / result[2] / result[1];
    const int64_t top = pixel / result[2] % result[1] * strides[0] - pad_before[0];
    const int64_t left = pixel % result[2] * strides[1] - pad_before[1];
    for (int64_t tap = 0; tap < filter[2] * filter[3]; ++tap) {
      const int64_t row = top + tap / filter[3] * dilations[0];
      const int64_t column = left + tap % filter[3] * dilations[1];
      if (row < 0 || row >= image[1] || column < 0 || column >= image[2]) continue;
      join(&elements[kX][((n * image[1] + row) * image[2] + column) * image[3]],
           &elements[kW][tap * filter[0] * inputs], &elements[kY][pixel * result[3]]);
    }
  }
  views[computed].Write(elements[computed]);
}

}  // namespace refluid::cuda::simulator
