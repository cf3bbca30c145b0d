#include <algorithm>
#include <cmath>
#include <numeric>

#include "paddle/backends/cpu/element_types.h"
#include "paddle/backends/cpu/kernels.h"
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

constexpr int64_t kBlock = 32;

// Whether none of a block of floats beats `limit`. Its fixed size makes this vector code.
bool AllLose(const float* block, float limit, bool largest) {
  const float sign = largest ? 1 : -1;
  int losers = 0;
  for (int64_t i = 0; i < kBlock; ++i) losers += sign * block[i] <= sign * limit;
  return losers == kBlock;
}

// Gives the best k positions, of at least 1. They form a heap with the worst on top, which most of
// a long row does not beat. `floats` is the row if it is float32, else null.
template <typename Comparison>
void Rank(Comparison greater, const std::byte* row, const float* floats, int64_t n, int64_t k,
          bool largest, int64_t* best) {
  const auto better = [&](int64_t a, int64_t b) {
    return largest ? greater(row, a, b) : greater(row, b, a);
  };
  const auto comes_first = [&](int64_t a, int64_t b) {
    return a < b ? !better(b, a) : better(a, b);
  };
  std::iota(best, best + k, 0);
  std::make_heap(best, best + k, comes_first);
  for (int64_t start = k; start < n; start += kBlock) {
    const int64_t end = std::min(start + kBlock, n);
    if (floats != nullptr && end < n && AllLose(floats + start, floats[*best], largest)) continue;
    for (int64_t i = start; i < end; ++i) {
      if (!better(i, *best)) continue;
      std::pop_heap(best, best + k, comes_first);
      best[k - 1] = i;
      std::push_heap(best, best + k, comes_first);
    }
  }
  std::sort(best, best + k, comes_first);
}

}  // namespace

Kernel BindTopIndices(const BoundNode& node) {
  const int64_t n = node.inputs[0].back();
  const int64_t k = node.outputs[0].back();
  const int64_t rows = k == 0 ? 0 : NumElements(node.outputs[0]) / k;
  const bool largest = node.primitive<prim::TopIndices>().largest;
  const DType dtype = node.input_dtype();
  const Greater greater = VisitType(dtype, []<typename T>(T) { return &GreaterAt<T>; });
  return {[=](const Buffers& buffers) {
    ParallelFor(rows, static_cast<double>(n + 50 * k), [&](Range range) {
      for (int64_t row = range.begin; row < range.end; ++row) {
        const std::byte* const x = buffers.in() + row * n * SizeOf(dtype);
        int64_t* const best = buffers.out<int64_t>() + row * k;
        if (dtype == DType::kFloat32) {  // Worth inlining the comparison for.
          Rank([](auto... arguments) { return GreaterAt<float>(arguments...); }, x,
               buffers.in<float>() + row * n, n, k, largest, best);
        } else {
          Rank(greater, x, nullptr, n, k, largest, best);
        }
      }
    });
  }};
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
