#include "paddle/backends/cpu/loop_nest.h"

namespace refluid::cpu {

LoopNest::LoopNest(const Shape& shape, const std::vector<Shape>& strides)
    : strides_(strides.size()) {
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] == 1) continue;
    bool continues = !sizes_.empty();
    for (size_t operand = 0; continues && operand < strides.size(); ++operand) {
      continues = strides[operand][axis] == strides_[operand].back() * sizes_.back();
    }
    if (continues) {
      sizes_.back() *= shape[axis];
      continue;
    }
    sizes_.push_back(shape[axis]);
    for (size_t operand = 0; operand < strides.size(); ++operand) {
      strides_[operand].push_back(strides[operand][axis]);
    }
  }
  while (sizes_.size() < 2) {
    for (Shape& operand : strides_) operand.push_back(sizes_.empty() ? 1 : 0);
    sizes_.push_back(1);
  }
  for (size_t axis = 2; axis < sizes_.size(); ++axis) slabs_ *= sizes_[axis];
}

Shape BroadcastStrides(const Shape& shape, size_t rank) {
  Shape strides = StridesOf(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = 0;
  }
  strides.insert(strides.begin(), rank - shape.size(), 0);
  return strides;
}

}  // namespace refluid::cpu
