#include <bit>
#include <optional>

#include "paddle/backends/cuda/kernels/binders.h"
#include "paddle/backends/cuda/kernels/copy.h"
#include "paddle/backends/cuda/kernels/element_types.h"
#include "paddle/backends/cuda/kernels/launch.h"
#include "paddle/backends/cuda/kernels/portable/divisor.h"
#include "paddle/backends/cuda/kernels/portable/scalar_functions.h"
#include "paddle/backends/cuda/kernels/radix_sort.h"

namespace refluid::cuda {
namespace {

// index[batch, k], into `batch` tables of `n` rows.
struct Indices {
  Indices(const BoundNode& node, const Shape& tables)
      : count(NumElements(node.inputs[0])),
        k(node.inputs[0][1]),
        n(tables[1]),
        nowhere(tables[0] * n),
        wide(node.input_dtype(0) == DType::kInt64) {}

  Indices In(const Buffers& buffers) const {
    Indices indices = *this;
    indices.data = buffers.in(0);
    return indices;
  }

  // Counted through all the tables, or `nowhere`.
  REFLUID_DEVICE int64_t Row(int64_t i) const {
    const int64_t row =
        wide ? static_cast<const int64_t*>(data)[i] : static_cast<const int32_t*>(data)[i];
    return 0 <= row && row < n ? k.Divide(i) * n + row : nowhere;
  }

  int64_t count;
  Divisor k;
  int64_t n;
  int64_t nowhere;
  bool wide;
  const void* data = nullptr;
};

template <typename T>
struct GatherElement {
  REFLUID_DEVICE void operator()(int64_t i) const {
    int64_t entry = i;
    const int64_t column = width.Peel(entry);
    const int64_t row = indices.Row(entry);
    out[i] = row == indices.nowhere ? T() : x[row * width.size() + column];
  }
  Indices indices;
  Divisor width;
  const T* x;
  T* out;
};

struct PairWithRow {
  REFLUID_DEVICE void operator()(int64_t i) const {
    pairs.keys[i] = indices.Row(i);
    pairs.positions[i] = i;
  }
  Indices indices;
  Pairs pairs;
};

// With the updates sorted by row, the first of a row applies them all in order. So sums repeat
// exactly, as they would not with atomic additions.
template <typename T>
struct ScatterElement {
  REFLUID_DEVICE void operator()(int64_t i) const {
    int64_t first = i;
    const int64_t column = width.Peel(first);
    const bool distinct = sorted.keys == nullptr;
    const int64_t row = distinct ? indices.Row(first) : sorted.keys[first];
    if (row == indices.nowhere || (!distinct && first > 0 && sorted.keys[first - 1] == row)) return;
    const int64_t end = distinct ? first + 1 : EndOfRow(first);
    const auto update = [&](int64_t entry) {
      return updates[(distinct ? entry : sorted.positions[entry]) * width.size() + column];
    };
    T& element = table[row * width.size() + column];
    if (!adds) {
      element = update(end - 1);
      return;
    }
    Computed<T> sum = Widen(element);
    for (int64_t entry = first; entry < end; ++entry) sum = scalar::Add(sum, Widen(update(entry)));
    element = To<T>(sum);
  }

  // Knowing the end lets the loop over a long run have many loads under way.
  REFLUID_DEVICE int64_t EndOfRow(int64_t first) const {
    const auto same = [&](int64_t entry) {
      return entry < indices.count && sorted.keys[entry] == sorted.keys[first];
    };
    int64_t step = 1;
    while (same(first + step)) step *= 2;
    int64_t last = first + step / 2;
    for (step /= 4; step > 0; step /= 2) {
      if (same(last + step)) last += step;
    }
    return last + 1;
  }

  Indices indices;
  Pairs sorted;  // Null if no row repeats.
  Divisor width;
  bool adds;
  const T* updates;
  T* table;
};

// Whether the way that a scatter's indices are computed rules out repeats within a table.
bool RowsAreDistinct(const BoundNode& node) {
  if (node.inputs[0][1] <= 1) return true;
  Value index = node.node.inputs[0];
  while (index.node()->primitive->is_view()) index = index.node()->inputs[0];
  const Node& source = *index.node();
  if (source.As<prim::UniqueRows>() != nullptr) return index.index() == 0;
  const auto* pool = source.As<prim::MaxPool>();
  const auto windows_are_apart = [&](int axis) {
    return source.sizes[axis].is_constant() && source.sizes[axis].constant() <= pool->strides[axis];
  };
  return pool != nullptr && !pool->adaptive && windows_are_apart(0) && windows_are_apart(1);
}

}  // namespace

Kernel BindGather(const BoundNode& node) {
  const Indices indices(node, node.inputs[1]);
  const int64_t row_bytes = node.inputs[1][2] * SizeOf(node.output_dtype());
  return VisitUnit(row_bytes, [&]<typename T>(T) {
    return Kernel{[=, width = static_cast<int64_t>(row_bytes / sizeof(T))](const Buffers& buffers) {
      ForEach(QueueOf(buffers), indices.count * width,
              GatherElement<T>{indices.In(buffers), Divisor(width), buffers.in<T>(1),
                               buffers.out<T>()});
    }};
  });
}

Kernel BindScatter(const BoundNode& node) {
  const Shape& shape = node.outputs[0];
  const int64_t bytes = NumElements(shape) * SizeOf(node.output_dtype());
  const Indices indices(node, shape);
  const int64_t width = shape[2];
  const bool adds = node.primitive<prim::Scatter>().adds;
  const bool has_base = node.inputs.size() > 2;
  WorkspaceLayout layout;
  std::optional<RadixSort> sort;
  if (bytes > 0 && !RowsAreDistinct(node)) {
    sort.emplace(layout, indices.count, std::bit_width<uint64_t>(indices.nowhere));
  }
  return VisitArithmeticType(node.output_dtype(), [&]<typename T>(T) {
    const auto run = [=](const Buffers& buffers) {
      const Queue queue = QueueOf(buffers);
      if (!has_base) {
        ZeroBytes(queue, buffers.out(), bytes);
      } else if (buffers.in(2) != buffers.out()) {
        CopyBytes(queue, buffers.in(2), buffers.out(), bytes);
      }
      Pairs sorted = {};
      if (sort) {
        ForEach(queue, indices.count, PairWithRow{indices.In(buffers), sort->Unsorted(buffers)});
        sorted = sort->Sort(buffers);
      }
      ForEach(queue, indices.count * width,
              ScatterElement<T>{indices.In(buffers), sorted, Divisor(width), adds, buffers.in<T>(1),
                                buffers.out<T>()});
    };
    return Kernel{run, layout.workspace()};
  });
}

}  // namespace refluid::cuda
