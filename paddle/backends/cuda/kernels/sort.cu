#include <bit>
#include <optional>

#include "paddle/backends/cuda/kernels/binders.h"
#include "paddle/backends/cuda/kernels/element_types.h"
#include "paddle/backends/cuda/kernels/launch.h"
#include "paddle/backends/cuda/kernels/portable/divisor.h"
#include "paddle/backends/cuda/kernels/radix_sort.h"
#include "paddle/backends/cuda/kernels/rows.h"
#include "paddle/backends/cuda/kernels/scan.h"

namespace refluid::cuda {
namespace {

// Turns an element's bits into a key of the same width, which is smaller for a better element.
struct Ranking {
  Ranking() = default;  // Of unsigned integers, smallest first.
  Ranking(DType dtype, bool largest) {
    const uint64_t top_bit = uint64_t{1} << (8 * SizeOf(dtype) - 1);
    if (largest) flip = 2 * top_bit - 1;
    if (dtype != DType::kUint8) sign = top_bit;
    if (dtype == DType::kFloat16) infinity = 0x7c00;
    if (dtype == DType::kBFloat16) infinity = 0x7f80;
    if (dtype == DType::kFloat32) infinity = 0x7f800000;
    if (dtype == DType::kFloat64) infinity = 0x7ff0000000000000;
  }

  // Both zeros are equal, and so are all NaNs, which are the largest.
  REFLUID_DEVICE uint64_t KeyOf(uint64_t bits) const {
    if (infinity == 0) return bits ^ sign ^ flip;
    const uint64_t size = bits & ~sign;
    if (size > infinity) return (sign + infinity + 1) ^ flip;
    return (bits == size ? sign + size : sign - size) ^ flip;
  }

  uint64_t flip = 0;
  uint64_t sign = 0;
  uint64_t infinity = 0;  // For floats only.
};

// Finds a few of the best, with one pass over the row for each.
template <typename T>
struct SelectBest {
  struct Candidate {
    REFLUID_DEVICE bool operator<(const Candidate& other) const {
      return key < other.key || (key == other.key && column < other.column);
    }
    uint64_t key;
    int64_t column;
  };

  REFLUID_DEVICE void operator()(const Block& block) const {
    const Candidate none = {~uint64_t{0}, rows.width()};
    const auto better = [](Candidate a, Candidate b) { return a < b ? a : b; };
    PerThread<Candidate> last = {};
    for (int64_t rank = 0; rank < k; ++rank) {
      last = rows.Reduce(block, none, better, [&](const Cell& cell) {
        const Candidate candidate = {ranking.KeyOf(x[cell.index]), cell.column};
        return rank == 0 || last[cell.thread] < candidate ? candidate : none;
      });
      rows.ForEachRow(
          block, [&](const Cell& cell) { out[cell.row * k + rank] = last[cell.thread].column; });
    }
  }

  Rows rows;
  Ranking ranking;
  int64_t k;
  const T* x;
  int64_t* out;
};

template <typename T>
struct PairWithKey {
  REFLUID_DEVICE void operator()(int64_t i) const {
    pairs.keys[i] = ranking.KeyOf(x[i]);
    pairs.positions[i] = i;
  }
  Ranking ranking;
  const T* x;
  Pairs pairs;
};

struct PairWithRow {
  REFLUID_DEVICE void operator()(int64_t i) const {
    pairs.keys[i] = width.Divide(positions[i]);
    pairs.positions[i] = positions[i];
  }
  Divisor width;
  const int64_t* positions;
  Pairs pairs;
};

struct TakeFirst {
  REFLUID_DEVICE void operator()(int64_t i) const {
    int64_t row = i;
    const int64_t rank = k.Peel(row);
    out[i] = positions[row * width + rank] - row * width;
  }
  int64_t width;
  Divisor k;
  const int64_t* positions;
  int64_t* out;
};

// Sorts all elements by rank, and then, keeping that order, by row.
template <typename T>
Kernel SortRows(const Rows& rows, const Ranking& ranking, int64_t k) {
  const int64_t count = rows.count() * rows.width();
  WorkspaceLayout layout;
  const RadixSort by_rank(layout, count, 8 * sizeof(T));
  std::optional<RadixSort> by_row;
  if (rows.count() > 1) by_row.emplace(layout, count, std::bit_width<uint64_t>(rows.count() - 1));
  const auto run = [=](const Buffers& buffers) {
    const Queue queue = QueueOf(buffers);
    ForEach(queue, count, PairWithKey<T>{ranking, buffers.in<T>(), by_rank.Unsorted(buffers)});
    const int64_t* order = by_rank.Sort(buffers).positions;
    if (by_row) {
      ForEach(queue, count, PairWithRow{Divisor(rows.width()), order, by_row->Unsorted(buffers)});
      order = by_row->Sort(buffers).positions;
    }
    ForEach(queue, rows.count() * k,
            TakeFirst{rows.width(), Divisor(k), order, buffers.out<int64_t>()});
  };
  return {run, layout.workspace()};
}

// As unsigned keys, the unused rows, which are negative, sort last.
REFLUID_DEVICE bool IsUsed(uint64_t row) { return static_cast<int64_t>(row) >= 0; }

struct MarkFirsts {
  REFLUID_DEVICE void operator()(int64_t i) const {
    firsts[i] = IsUsed(rows[i]) && (i == 0 || rows[i - 1] != rows[i]);
  }
  const uint64_t* rows;
  int64_t* firsts;
};

struct PlaceRow {
  REFLUID_DEVICE void operator()(int64_t i) const {
    const int64_t place = distinct[i] - 1;
    places[sorted.positions[i]] = IsUsed(sorted.keys[i]) ? place : -1;
    if (distinct[i] > (i == 0 ? 0 : distinct[i - 1])) unique[place] = sorted.keys[i];
    if (i >= distinct[count - 1]) unique[i] = -1;
  }
  int64_t count;
  Pairs sorted;
  const int64_t* distinct;  // How many rows there are up to each pair.
  int64_t* unique;
  int64_t* places;
};

}  // namespace

Kernel BindTopIndices(const BoundNode& node) {
  const Rows rows(node.inputs[0]);
  const Ranking ranking(node.input_dtype(), node.primitive<prim::TopIndices>().largest);
  const int64_t k = node.outputs[0].back();
  // Sorting costs about as much as 32 passes, but spreads even one long row over the whole GPU.
  const bool selects = k <= 32 && k * rows.width() <= std::max<int64_t>(rows.count(), 64) << 12;
  return VisitWidth(node.input_dtype(), [&]<typename T>(T) {
    if (!selects) return SortRows<T>(rows, ranking, k);
    return Kernel{[=](const Buffers& buffers) {
      Launch(QueueOf(buffers), rows.blocks(),
             SelectBest<T>{rows, ranking, k, buffers.in<T>(), buffers.out<int64_t>()});
    }};
  });
}

Kernel BindUniqueRows(const BoundNode& node) {
  const int64_t count = node.inputs[0][0];
  const Scan scan = {DType::kInt64, 1, count, 1};
  WorkspaceLayout layout;
  const RadixSort sort(layout, count, 64);
  const auto counts = layout.Add<int64_t>(count);
  const auto scratch = layout.Add<std::byte>(scan.workspace_bytes());
  const auto run = [=](const Buffers& buffers) {
    const Queue queue = QueueOf(buffers);
    ForEach(queue, count,
            PairWithKey<uint64_t>{Ranking(), buffers.in<uint64_t>(), sort.Unsorted(buffers)});
    const Pairs sorted = sort.Sort(buffers);
    int64_t* const distinct = counts.In(buffers);
    ForEach(queue, count, MarkFirsts{sorted.keys, distinct});
    scan(queue, distinct, distinct, scratch.In(buffers));
    ForEach(queue, count,
            PlaceRow{count, sorted, distinct, buffers.out<int64_t>(0), buffers.out<int64_t>(1)});
  };
  return {run, layout.workspace()};
}

}  // namespace refluid::cuda
