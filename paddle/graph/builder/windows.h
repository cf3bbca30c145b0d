#pragma once

#include <array>
#include <cstdint>

#include "paddle/graph/value.h"

// Convolution and pooling. Images are channels-last, [batch, height, width, channels]; a pass
// removes the transposes that NCHW operators put around them. Pairs are (height, width).

namespace refluid {

using DimPair = std::array<Dim, 2>;

struct Convolution {
  std::array<int64_t, 2> strides = {1, 1};
  std::array<int64_t, 2> dilations = {1, 1};
  DimPair pad_before = {0, 0};
  DimPair pad_after = {0, 0};
  int64_t groups = 1;
};

// Cross-correlation with a filter of [outputs, channels / groups, height, width].
Value Convolve(Value image, Value filter, const Convolution& convolution);

// The adjoint of Convolve: maps what it would give for an image of `image_size` back to an image.
Value ConvolveTransposed(Value result, Value filter, const Convolution& convolution,
                         DimPair image_size);

struct Pooling {
  DimPair size;
  std::array<int64_t, 2> strides = {1, 1};
  DimPair pad_before = {0, 0};
  DimPair pad_after = {0, 0};
  bool ceil_mode = false;
  bool adaptive = false;  // `size` is then the result's size, and the windows cover the image.
  bool exclusive = true;  // An average leaves the padding out of its divisor.
};

// The first of equal maxima gets the gradient.
Value MaxPool(Value image, const Pooling& pooling);
Value AveragePool(Value image, const Pooling& pooling);

}  // namespace refluid
