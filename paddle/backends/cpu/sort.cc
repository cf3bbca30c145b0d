#include <algorithm>
#include <cmath>
#include <numeric>

#include "paddle/backends/cpu/element_types.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/workspace.h"
#include "paddle/base/thread_pool.h"

namespace refluid::cpu {
namespace {

// Orders the elements of a row by position: true if the first is strictly the greater.
using Greater = bool (*)(const std::byte* row, int64_t a, int64_t b);

template <typename T>
bool GreaterAt(const std::byte* row, int64_t a, int64_t b) {
  const auto x = static_cast<Computed<T>>(reinterpret_cast<const T*>(row)[a]);
  const auto y = static_cast<Computed<T>>(reinterpret_cast<const T*>(row)[b]);
  return x > y || (std::isnan(x) && !std::isnan(y));
}

// `order` has room for n positions, and gets the best k first.
template <typename Comparison>
void Rank(Comparison greater, const std::byte* row, int64_t n, int64_t k, bool largest,
          int64_t* order) {
  const auto better = [&](int64_t a, int64_t b) {
    return largest ? greater(row, a, b) : greater(row, b, a);
  };
  std::iota(order, order + n, 0);
  std::partial_sort(order, order + k, order + n,
                    [&](int64_t a, int64_t b) { return a < b ? !better(b, a) : better(a, b); });
}

}  // namespace

Kernel BindTopIndices(const BoundNode& node) {
  const int64_t n = node.inputs[0].back();
  const int64_t k = node.outputs[0].back();
  const int64_t rows = k == 0 ? 0 : NumElements(node.outputs[0]) / k;
  const bool largest = node.primitive<prim::TopIndices>().largest;
  const DType dtype = node.input_dtype();
  const Greater greater = VisitType(dtype, []<typename T>(T) { return &GreaterAt<T>; });
  const int parts = PartsFor(5.0 * static_cast<double>(rows * n), rows);
  WorkspaceLayout layout;
  const auto orders = layout.Add<int64_t>(n, parts);

  const auto run = [=](const Buffers& buffers) {
    RunParts(parts, [&](int part) {
      int64_t* const order = orders.In(buffers, part);
      const Range range = PartOf(rows, part, parts);
      for (int64_t row = range.begin; row < range.end; ++row) {
        const std::byte* const x = buffers.in() + row * n * SizeOf(dtype);
        if (dtype == DType::kFloat32) {  // Worth inlining the comparison for.
          Rank([](auto... arguments) { return GreaterAt<float>(arguments...); }, x, n, k, largest,
               order);
        } else {
          Rank(greater, x, n, k, largest, order);
        }
        std::copy_n(order, k, buffers.out<int64_t>() + row * k);
      }
    });
  };
  return {run, layout.workspace()};
}

Kernel BindUniqueRows(const BoundNode& node) {
  return {[count = node.inputs[0][0]](const Buffers& buffers) {
    const int64_t* const rows = buffers.in<int64_t>();
    int64_t* const unique = buffers.out<int64_t>(0);
    int64_t* end = std::copy_if(rows, rows + count, unique, [](int64_t row) { return row >= 0; });
    std::sort(unique, end);
    end = std::unique(unique, end);
    std::fill(end, unique + count, -1);
    std::transform(rows, rows + count, buffers.out<int64_t>(1), [&](int64_t row) {
      return row < 0 ? -1 : std::lower_bound(unique, end, row) - unique;
    });
  }};
}

}  // namespace refluid::cpu
