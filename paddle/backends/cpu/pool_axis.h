#pragma once

#include <cstdint>

#include "paddle/base/thread_pool.h"
#include "paddle/graph/kernel.h"
#include "paddle/graph/primitives.h"

namespace refluid::cpu {

// One spatial axis of a pooling: 0 for the height, or 1.
struct PoolAxis {
  PoolAxis(const BoundNode& node, int axis, const Shape& image_shape, const Shape& result_shape)
      : image(image_shape[1 + axis]),
        result(result_shape[1 + axis]),
        taps(node.sizes[axis]),
        stride(node.primitive<prim::Pool>().strides[axis]),
        padding(node.sizes[2 + axis]),
        adaptive(node.primitive<prim::Pool>().adaptive) {}

  // The part of the image that a result covers, which may be empty.
  constexpr Range Window(int64_t i) const {
    if (adaptive) return {i * image / result, ((i + 1) * image + result - 1) / result};
    return {Inside(i * stride - padding), Inside(i * stride - padding + taps)};
  }

  constexpr int64_t Inside(int64_t position) const {
    return position < 0 ? 0 : position < image ? position : image;
  }

  int64_t image;
  int64_t result;
  int64_t taps;
  int64_t stride;
  int64_t padding;
  bool adaptive;
};

}  // namespace refluid::cpu
