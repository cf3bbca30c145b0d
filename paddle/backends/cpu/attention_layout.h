#pragma once

#include <array>
#include <utility>
#include <vector>

#include "paddle/graph/fused_primitives.h"
#include "paddle/graph/kernel.h"

namespace refluid::cpu {

// Where the rows of each head are in a tensor of rank 4. An axis of size 1 broadcasts.
struct Heads {
  Heads() = default;
  Heads(const Shape& shape, bool interleaved) : width(shape[3]) {
    int64_t stride = width;
    for (int axis = 2; axis >= 0; --axis) {
      strides[axis] = shape[axis] == 1 ? 0 : stride;
      stride *= shape[axis];
    }
    if (interleaved) std::swap(strides[1], strides[2]);
  }

  std::array<int64_t, 3> strides = {};  // Of the batch, the heads and the positions.
  int64_t width = 0;
};

// The layout of each operand of an Attention or an AttentionGradient.
struct AttentionLayout {
  explicit AttentionLayout(const BoundNode& node) {
    const auto& interleaved = node.primitive<prim::Attention>().interleaved;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      inputs.emplace_back(node.inputs[i], i < 3 && interleaved[i]);
    }
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      outputs.emplace_back(node.outputs[i], interleaved[i]);
    }
    if (outputs.size() > 1) inputs.back() = {node.inputs.back(), interleaved[0]};
  }

  std::vector<Heads> inputs;
  std::vector<Heads> outputs;
};

}  // namespace refluid::cpu
