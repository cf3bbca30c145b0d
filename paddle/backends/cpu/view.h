#pragma once

#include <algorithm>
#include <cstdint>

#include "paddle/graph/kernel.h"
#include "paddle/graph/primitives.h"

// Transposing, slicing and joining are all copies from one view to another.

namespace refluid::cpu {

// Where the elements of a shape lie in a tensor.
struct View {
  Shape strides;
  int64_t offset = 0;
};

struct ViewCopy {
  Shape shape;
  View from;
  View to;
};

inline View SliceOf(const Shape& whole, int axis, int64_t start, int64_t step) {
  View view = {StridesOf(whole)};
  view.offset = start * view.strides[axis];
  view.strides[axis] *= std::clamp(step, -whole[axis], whole[axis]);
  return view;
}

inline ViewCopy TransposeCopy(const BoundNode& node) {
  const Shape strides = StridesOf(node.inputs[0]);
  View source;
  for (const int64_t axis : node.primitive<prim::Transpose>().permutation) {
    source.strides.push_back(strides[axis]);
  }
  return {node.outputs[0], source, {StridesOf(node.outputs[0])}};
}

inline ViewCopy SliceCopy(const BoundNode& node) {
  const auto& slice = node.primitive<prim::Slice>();
  const Shape& part = slice.into_zeros ? node.inputs[0] : node.outputs[0];
  const Shape& whole = slice.into_zeros ? node.outputs[0] : node.inputs[0];
  View from = SliceOf(whole, slice.axis, NumElements(part) == 0 ? 0 : node.sizes[0], node.sizes[1]);
  View to = {StridesOf(part)};
  if (slice.into_zeros) std::swap(from, to);
  return {part, from, to};
}

// One for each input.
inline std::vector<ViewCopy> ConcatCopies(const BoundNode& node) {
  const int axis = node.primitive<prim::Concat>().axis;
  std::vector<ViewCopy> copies;
  int64_t start = 0;
  for (const Shape& part : node.inputs) {
    const View from = {StridesOf(part)};
    copies.push_back({part, from, SliceOf(node.outputs[0], axis, start, 1)});
    start += part[axis];
  }
  return copies;
}

}  // namespace refluid::cpu
