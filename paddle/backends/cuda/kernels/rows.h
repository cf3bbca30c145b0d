#pragma once

#include <cstdint>

#include "paddle/backends/cuda/kernels/portable/scalar_functions.h"
#include "paddle/backends/cuda/kernels/portable/teams.h"
#include "paddle/tensor/shape.h"

namespace refluid::cuda {

// An element of a matrix, and the thread that visits it. That is the same thread every time.
struct Cell {
  int thread;
  int64_t row;
  int64_t column;
  int64_t index;
};

// Work along a tensor's last axis, with a team of threads for each row. A row's first pass brings
// it into the cache, where the later ones find it.
class Rows {
 public:
  explicit Rows(const Shape& shape)
      : count_(NumElements({shape.begin(), shape.end() - 1})),
        width_(shape.back()),
        teams_{LaneBitsFor(width_)} {}

  constexpr int64_t count() const { return count_; }
  constexpr int64_t width() const { return width_; }
  int64_t blocks() const { return CeilDiv(count_, teams_.count()); }

  template <typename Visitor>
  REFLUID_DEVICE void ForEachCell(const Block& block, const Visitor& visit) const {
    block.EachThread([&](int thread) { VisitCells(block, thread, visit); });
  }

  // Visits the first cell of each row.
  template <typename Visitor>
  REFLUID_DEVICE void ForEachRow(const Block& block, const Visitor& visit) const {
    block.EachThread([&](int thread) {
      const int64_t row = RowOf(block, thread);
      if (row < count_ && teams_.LaneOf(thread) == 0) visit(Cell{thread, row, 0, row * width_});
    });
  }

  // Gives each thread the combination of term(cell) over its row.
  template <typename T, typename Combiner, typename Term>
  REFLUID_DEVICE PerThread<T> Reduce(const Block& block, T identity, const Combiner& combine,
                                     const Term& term) const {
    PerThread<T> totals;
    block.EachThread([&](int thread) {
      T total = identity;
      VisitCells(block, thread, [&](const Cell& cell) { total = combine(total, term(cell)); });
      totals[thread] = total;
    });
    teams_.Combine(block, totals, combine);
    return totals;
  }

  template <typename T, typename Term>
  REFLUID_DEVICE PerThread<T> Sum(const Block& block, const Term& term) const {
    return Reduce(
        block, T{0}, [](T a, T b) { return a + b; }, term);
  }

 private:
  REFLUID_DEVICE int64_t RowOf(const Block& block, int thread) const {
    return block.index() * teams_.count() + teams_.TeamOf(thread);
  }

  template <typename Visitor>
  REFLUID_DEVICE void VisitCells(const Block& block, int thread, const Visitor& visit) const {
    const int64_t row = RowOf(block, thread);
    if (row >= count_) return;
    // A plain count lets the compiler unroll the loop, and so overlap its loads.
    const int lane = teams_.LaneOf(thread);
    const int64_t steps = (width_ - lane + teams_.lanes() - 1) >> teams_.lane_bits;
    for (int64_t step = 0; step < steps; ++step) {
      const int64_t column = (step << teams_.lane_bits) + lane;
      visit(Cell{thread, row, column, row * width_ + column});
    }
  }

  int64_t count_;
  int64_t width_;
  Teams teams_;
};

}  // namespace refluid::cuda
