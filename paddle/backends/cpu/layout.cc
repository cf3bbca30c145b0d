#include <algorithm>
#include <cstring>

#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/loop_nest.h"
#include "paddle/base/thread_pool.h"

// Transposing, slicing and joining are all strided copies.

namespace refluid::cpu {
namespace {

// Where the elements of a shape lie in a tensor.
struct View {
  Shape strides;
  int64_t offset = 0;
};

using Copier = std::function<void(const std::byte* from, std::byte* to)>;

// Narrow blocks of columns keep the lines that a transpose reads in the cache from row to row.
template <typename T>
void CopyLines(const LoopNest& nest, const T* from, T* to, Range lines) {
  constexpr int64_t kBlock = 64;
  const int64_t from_step = nest.column_stride(0);
  const int64_t to_step = nest.column_stride(1);
  while (lines.size() > 0) {
    const int64_t rows = std::min({lines.size(), nest.rows() - lines.begin % nest.rows(), kBlock});
    const T* const source = from + nest.LineOffset(0, lines.begin);
    T* const target = to + nest.LineOffset(1, lines.begin);
    const int64_t block = from_step == 1 && to_step == 1 ? nest.columns() : kBlock;
    for (int64_t column = 0; column < nest.columns(); column += block) {
      const int64_t count = std::min(block, nest.columns() - column);
      for (int64_t row = 0; row < rows; ++row) {
        const T* const in = source + row * nest.row_stride(0) + column * from_step;
        T* const out = target + row * nest.row_stride(1) + column * to_step;
        if (from_step == 1 && to_step == 1) {
          std::memcpy(out, in, count * sizeof(T));
        } else {
#pragma GCC unroll 4
          for (int64_t i = 0; i < count; ++i) out[i * to_step] = in[i * from_step];
        }
      }
    }
    lines.begin += rows;
  }
}

Copier StridedCopy(DType dtype, const Shape& shape, const View& from, const View& to) {
  const LoopNest nest(shape, {from.strides, to.strides});
  return VisitWidth(dtype, [&]<typename T>(T) -> Copier {
    return [nest, from_offset = from.offset, to_offset = to.offset](const std::byte* source,
                                                                    std::byte* target) {
      ParallelFor(nest.lines(), static_cast<double>(nest.columns()), [&](Range lines) {
        CopyLines(nest, reinterpret_cast<const T*>(source) + from_offset,
                  reinterpret_cast<T*>(target) + to_offset, lines);
      });
    };
  });
}

View SliceOf(const Shape& whole, int axis, int64_t start, int64_t step) {
  View view = {StridesOf(whole)};
  view.offset = start * view.strides[axis];
  view.strides[axis] *= std::clamp(step, -whole[axis], whole[axis]);
  return view;
}

}  // namespace

Kernel BindTranspose(const BoundNode& node) {
  const Shape strides = StridesOf(node.inputs[0]);
  View source;
  for (const int64_t axis : node.primitive<prim::Transpose>().permutation) {
    source.strides.push_back(strides[axis]);
  }
  const Shape& shape = node.outputs[0];
  const Copier copy = StridedCopy(node.input_dtype(), shape, source, {StridesOf(shape)});
  return {[copy](const Buffers& buffers) { copy(buffers.in(), buffers.out()); }};
}

Kernel BindSlice(const BoundNode& node) {
  const auto& slice = node.primitive<prim::Slice>();
  const Shape& part = slice.into_zeros ? node.inputs[0] : node.outputs[0];
  const Shape& whole = slice.into_zeros ? node.outputs[0] : node.inputs[0];
  View from = SliceOf(whole, slice.axis, NumElements(part) == 0 ? 0 : node.sizes[0], node.sizes[1]);
  View to = {StridesOf(part)};
  if (slice.into_zeros) std::swap(from, to);
  const Copier copy = StridedCopy(node.input_dtype(), part, from, to);
  const size_t zeroed = slice.into_zeros ? NumElements(whole) * SizeOf(node.input_dtype()) : 0;
  return {[=](const Buffers& buffers) {
    std::memset(buffers.out(), 0, zeroed);
    copy(buffers.in(), buffers.out());
  }};
}

Kernel BindConcat(const BoundNode& node) {
  const int axis = node.primitive<prim::Concat>().axis;
  std::vector<Copier> copies;
  int64_t start = 0;
  for (const Shape& part : node.inputs) {
    copies.push_back(StridedCopy(node.input_dtype(), part, {StridesOf(part)},
                                 SliceOf(node.outputs[0], axis, start, 1)));
    start += part[axis];
  }
  return {[copies](const Buffers& buffers) {
    for (int i = 0; i < copies.size(); ++i) copies[i](buffers.in(i), buffers.out());
  }};
}

}  // namespace refluid::cpu
