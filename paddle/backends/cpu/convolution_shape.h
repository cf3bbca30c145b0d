#pragma once

#include <array>
#include <cstdint>

#include "paddle/graph/kernel.h"
#include "paddle/graph/primitives.h"

namespace refluid::cpu {

// One spatial axis of a convolution.
struct WindowAxis {
  int64_t image;
  int64_t taps;
  int64_t result;
  int64_t stride;
  int64_t dilation;
  int64_t padding;

  // The image position under a tap, which may lie in the padding.
  int64_t ImagePosition(int64_t result_position, int64_t tap) const {
    return result_position * stride + tap * dilation - padding;
  }
};

// The sizes of a convolution's three tensors, whichever of them a node computes.
struct ConvolutionShape {
  explicit ConvolutionShape(const BoundNode& node) {
    using Convolution = prim::Convolution;
    const auto& convolution = node.primitive<Convolution>();
    std::vector<Shape> by_role = node.inputs;
    by_role.insert(by_role.begin() + convolution.computes, node.outputs[0]);
    const Shape& image = by_role[Convolution::kImage];
    const Shape& filter = by_role[Convolution::kFilter];
    batch = image[0];
    groups = convolution.groups;
    image_channels = filter[1];
    result_channels = filter[0] / groups;
    const auto axis = [&](int i) {
      return WindowAxis{image[1 + i],
                        filter[2 + i],
                        by_role[Convolution::kResult][1 + i],
                        convolution.strides[i],
                        convolution.dilations[i],
                        node.sizes[i]};
    };
    y = axis(0);
    x = axis(1);
  }

  int64_t taps() const { return y.taps * x.taps; }

  // About how long it takes with vectors of `lanes`.
  double Cycles(int64_t lanes) const {
    return 0.5 * static_cast<double>(batch * y.result * x.result) *
           static_cast<double>(groups * taps() * image_channels * CeilDiv(result_channels, lanes));
  }

  int64_t batch;
  int64_t groups;
  int64_t image_channels;  // In one group.
  int64_t result_channels;
  WindowAxis y;
  WindowAxis x;
};

Kernel BindFilterGradient(const BoundNode& node);

}  // namespace refluid::cpu
