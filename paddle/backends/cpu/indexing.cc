#include <algorithm>
#include <cstring>

#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/line_walk.h"
#include "paddle/backends/cpu/map_routine.h"
#include "paddle/base/thread_pool.h"

namespace refluid::cpu {
namespace {

// `batch` tables of `n` rows of `width` elements, with `k` indices into each.
struct Tables {
  int64_t batch;
  int64_t n;
  int64_t width;
  int64_t k;

  bool Has(int64_t row) const { return static_cast<uint64_t>(row) < static_cast<uint64_t>(n); }
};

template <typename Visitor>
Kernel VisitIndexType(const BoundNode& node, Visitor visit) {
  return node.input_dtype(0) == DType::kInt32 ? visit(int32_t()) : visit(int64_t());
}

// Copies the rows of one table that `range` of its indices name.
template <typename T, typename Index>
void GatherRange(Tables tables, const Index* index, const T* table, T* out, Range range) {
  constexpr int64_t kAhead = 16;
  const int64_t width = tables.width;
  if (width == 0) return;
  if (width == 1) {
    for (int64_t i = range.begin; i < range.end; ++i)
      out[i] = tables.Has(index[i]) ? table[index[i]] : 0;
    return;
  }
  for (int64_t i = range.begin; i < range.end; ++i) {
    // The rows of a large table are seldom cached.
    if (i + kAhead < range.end && tables.Has(index[i + kAhead])) {
      const T* const later = table + index[i + kAhead] * width;
      __builtin_prefetch(later);
      __builtin_prefetch(later + width - 1);
    }
    if (tables.Has(index[i])) {
      std::copy_n(table + index[i] * width, width, out + i * width);
    } else {
      std::fill_n(out + i * width, width, 0);
    }
  }
}

// Applies to one table the updates that fall in `rows`, in order.
template <typename Index>
void ScatterRange(Tables tables, MapRoutine apply, int64_t row_bytes, const Index* index,
                  const std::byte* updates, std::byte* table, Range rows) {
  for (int64_t i = 0; i < tables.k; ++i) {
    if (index[i] < rows.begin || index[i] >= rows.end) continue;
    std::byte* const row = table + index[i] * row_bytes;
    apply(updates + i * row_bytes, row, nullptr, row, tables.width);
  }
}

// The same for single floats, which are too small for a call each. This is max pooling's gradient.
template <typename Index>
void AddFloats(int64_t k, const Index* index, const float* updates, float* table, Range rows) {
  const auto count = static_cast<uint64_t>(rows.size());
#pragma GCC unroll 4
  for (int64_t i = 0; i < k; ++i) {
    if (static_cast<uint64_t>(index[i]) - rows.begin < count) table[index[i]] += updates[i];
  }
}

}  // namespace

Kernel BindGather(const BoundNode& node) {
  const Shape& x = node.inputs[1];
  const Tables tables = {x[0], x[1], x[2], node.inputs[0][1]};
  return VisitIndexType(node, [&]<typename Index>(Index) {
    return VisitWidth(node.output_dtype(), [&]<typename T>(T) {
      return Kernel{[tables](const Buffers& buffers) {
        const auto gather = [&](int64_t table, Range range) {
          GatherRange(tables, buffers.in<Index>(0) + table * tables.k,
                      buffers.in<T>(1) + table * tables.n * tables.width,
                      buffers.out<T>() + table * tables.k * tables.width, range);
        };
        ParallelFor(tables.batch * tables.k, 10 + 0.5 * static_cast<double>(tables.width),
                    [&](Range range) { ForEachLineOf(range, tables.k, gather); });
      }};
    });
  });
}

// Each thread owns a range of the output's rows, so the order of additions is fixed.
Kernel BindScatter(const BoundNode& node) {
  const Shape& shape = node.outputs[0];
  const Tables tables = {shape[0], shape[1], shape[2], node.inputs[0][1]};
  const DType dtype = node.output_dtype();
  const bool adds = node.primitive<prim::Scatter>().adds;
  const bool has_base = node.inputs.size() > 2;
  const bool adds_floats = adds && dtype == DType::kFloat32 && tables.width == 1;
  const MapRoutine apply =
      FindMapRoutine(adds ? MapFunction::kAdd : MapFunction::kConvert, dtype, dtype);
  const auto row_bytes = static_cast<int64_t>(tables.width * SizeOf(dtype));

  return VisitIndexType(node, [&]<typename Index>(Index) {
    const auto scatter = [=](const Buffers& buffers, int64_t table, Range rows) {
      const int64_t start = table * tables.n * row_bytes;
      const int64_t first = start + rows.begin * row_bytes;
      if (!has_base) {
        std::memset(buffers.out() + first, 0, rows.size() * row_bytes);
      } else if (buffers.in(2) != buffers.out()) {
        std::memcpy(buffers.out() + first, buffers.in(2) + first, rows.size() * row_bytes);
      }
      const Index* const index = buffers.in<Index>(0) + table * tables.k;
      if (adds_floats) {
        AddFloats(tables.k, index, buffers.in<float>(1) + table * tables.k,
                  buffers.out<float>() + table * tables.n, rows);
      } else {
        ScatterRange(tables, apply, row_bytes, index, buffers.in(1) + table * tables.k * row_bytes,
                     buffers.out() + start, rows);
      }
    };
    return Kernel{[=](const Buffers& buffers) {
      const bool in_place = has_base && buffers.in(2) == buffers.out();
      const auto touched = static_cast<double>((in_place ? 0 : tables.n) + 4 * tables.k);
      const int64_t total = tables.batch * tables.n;
      const int parts =
          PartsFor(0.1 * touched * static_cast<double>(tables.batch * row_bytes), total);
      RunParts(parts, [&](int part) {
        ForEachLineOf(PartOf(total, part, parts), tables.n,
                      [&](int64_t table, Range rows) { scatter(buffers, table, rows); });
      });
    }};
  });
}

}  // namespace refluid::cpu
