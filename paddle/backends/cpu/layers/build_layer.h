#pragma once

#include "paddle/backends/cpu/layers/primitives.h"
#include "paddle/graph/builder/windows.h"

namespace refluid::cpu {

// activation(convolution(image, filter) + bias + addend)
struct LayerOperands {
  Value image;
  Value filter;  // [height, width, channels / groups, outputs]
  prim::Convolution convolution;
  DimPair padding;  // Top and left.
  DimPair result_size;
  Value bias;    // [outputs]
  Value addend;  // May be none.
  Activation activation;
  int64_t row_spread = 1;
};

// For a 1 x 1 filter, with no bias yet.
LayerOperands Pointwise(Value image, Value filter);

// The right operand of a product, which is one matrix, as such a filter.
Value FilterOf(const prim::MatMul& product, Value b);

// Whether each channel is a group, given the filter's inputs in one group and its outputs in all.
bool IsDepthwise(const prim::Convolution& convolution, Dim inputs, Dim outputs);

// Chooses a method, and adds the nodes that prepare the weights for it.
Value BuildLayer(LayerOperands operands);

// What a Convolution node that computes its filter's gradient gives. None unless there is a method
// that beats the plain kernel.
Value BuildFilterGradient(const Node& node);

}  // namespace refluid::cpu
