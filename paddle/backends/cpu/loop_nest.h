#pragma once

#include <cstdint>
#include <vector>

#include "paddle/tensor/shape.h"

namespace refluid::cpu {

// A loop over a shape for several strided operands, with as few axes as possible but at least two:
// some slabs, each of rows and columns. That lets a few loops serve every rank.
class LoopNest {
 public:
  LoopNest(const Shape& shape, const std::vector<Shape>& strides);

  // Innermost first.
  const Shape& sizes() const { return sizes_; }
  const Shape& strides(int operand) const { return strides_[operand]; }

  int64_t slabs() const { return slabs_; }
  int64_t rows() const { return sizes_[1]; }
  int64_t columns() const { return sizes_[0]; }

  int64_t row_stride(int operand) const { return strides_[operand][1]; }
  int64_t column_stride(int operand) const { return strides_[operand][0]; }
  int64_t SlabOffset(int operand, int64_t slab) const {
    int64_t offset = 0;
    for (size_t axis = 2; slab > 0; ++axis) {
      offset += slab % sizes_[axis] * strides_[operand][axis];
      slab /= sizes_[axis];
    }
    return offset;
  }

  // Rows counted through all slabs.
  int64_t lines() const { return slabs_ * rows(); }
  int64_t LineOffset(int operand, int64_t line) const {
    if (slabs_ == 1) return line * row_stride(operand);
    return SlabOffset(operand, line / rows()) + line % rows() * row_stride(operand);
  }

 private:
  Shape sizes_;
  std::vector<Shape> strides_;
  int64_t slabs_ = 1;
};

// The product of all sizes but the last.
inline int64_t RowCount(const Shape& shape) {
  return NumElements({shape.begin(), shape.end() - 1});
}

// The strides with which a tensor of `shape` is read when it is broadcast to `rank` axes.
Shape BroadcastStrides(const Shape& shape, size_t rank);

}  // namespace refluid::cpu
