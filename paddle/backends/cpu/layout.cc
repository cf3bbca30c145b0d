#include <algorithm>
#include <cstring>

#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/loop_nest.h"
#include "paddle/backends/cpu/view.h"
#include "paddle/base/thread_pool.h"

namespace refluid::cpu {
namespace {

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

Copier StridedCopy(DType dtype, const ViewCopy& copy) {
  const LoopNest nest(copy.shape, {copy.from.strides, copy.to.strides});
  return VisitWidth(dtype, [&]<typename T>(T) -> Copier {
    return [nest, from_offset = copy.from.offset, to_offset = copy.to.offset](
               const std::byte* source, std::byte* target) {
      ParallelFor(nest.lines(), static_cast<double>(nest.columns()), [&](Range lines) {
        CopyLines(nest, reinterpret_cast<const T*>(source) + from_offset,
                  reinterpret_cast<T*>(target) + to_offset, lines);
      });
    };
  });
}

}  // namespace

Kernel BindTranspose(const BoundNode& node) {
  const Copier copy = StridedCopy(node.input_dtype(), TransposeCopy(node));
  return {[copy](const Buffers& buffers) { copy(buffers.in(), buffers.out()); }};
}

Kernel BindSlice(const BoundNode& node) {
  const Copier copy = StridedCopy(node.input_dtype(), SliceCopy(node));
  const size_t zeroed = node.primitive<prim::Slice>().into_zeros
                            ? NumElements(node.outputs[0]) * SizeOf(node.input_dtype())
                            : 0;
  return {[=](const Buffers& buffers) {
    std::memset(buffers.out(), 0, zeroed);
    copy(buffers.in(), buffers.out());
  }};
}

Kernel BindConcat(const BoundNode& node) {
  std::vector<Copier> copies;
  for (const ViewCopy& copy : ConcatCopies(node)) {
    copies.push_back(StridedCopy(node.input_dtype(), copy));
  }
  return {[copies](const Buffers& buffers) {
    for (int i = 0; i < copies.size(); ++i) copies[i](buffers.in(i), buffers.out());
  }};
}

}  // namespace refluid::cpu
