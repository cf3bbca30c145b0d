#pragma once

#include "paddle/backends/cuda/kernels/portable/divisor.h"
#include "paddle/backends/cuda/kernels/portable/scalar_functions.h"
#include "paddle/backends/cuda/kernels/portable/teams.h"

// The part that all generated kernels share: which thread visits which elements.

namespace refluid::cuda {

// A loop has some kept axes, and perhaps some reduced ones. Both count packs of elements.
struct LoopGrid {
  int64_t kept;
  int64_t reduced;
  Teams teams;     // One for each kept position.
  Divisor splits;  // The blocks that share a position's terms. Each gives a total of its own.
};

template <typename T, int kWidth>
REFLUID_DEVICE Pack<T, kWidth>& PackAt(void* tensor, int64_t offset) {
  return *reinterpret_cast<Pack<T, kWidth>*>(static_cast<T*>(tensor) + offset);
}

// Code is generated. It has the constants of a LoopVariant, and:
//
//   Compute(tensors, offsets, totals): the work at one position.
//   Total, Identity() and Combine(a, b): the reduction, for the last kTotals tensors.
template <typename Code>
struct LoopBody {
  using Index = typename Code::Index;
  using Total = typename Code::Total;
  static constexpr int kAxes = Code::kKeptAxes + Code::kReducedAxes;

  struct Offsets {
    Index of[Code::kTensors];
  };

  // Moves along the axes in [kFirst, kEnd) by a flat index into them.
  template <int kFirst, int kEnd>
  REFLUID_DEVICE Offsets Advance(Offsets offsets, Index index) const {
    REFLUID_UNROLL
    for (int axis = kFirst; axis < kEnd; ++axis) {
      const Index coordinate = axis + 1 < kEnd ? sizes[axis].Peel(index) : index;
      REFLUID_UNROLL
      for (int i = 0; i < Code::kTensors; ++i) {
        offsets.of[i] += coordinate * static_cast<Index>(strides[axis][i]);
      }
    }
    return offsets;
  }

  REFLUID_DEVICE void operator()(const Block& block) const {
    if constexpr (Code::kTotals > 0) {
      Reduce(block);
    } else {
      block.EachThread([&](int thread) {
        const Index position = static_cast<Index>(block.index()) * kThreads + thread;
        if (position >= static_cast<Index>(grid.kept)) return;
        Code::Compute(tensors, Advance<0, kAxes>({}, position).of, nullptr);
      });
    }
  }

  REFLUID_DEVICE void Reduce(const Block& block) const {
    using Totals = Pack<Total, Code::kWidth>;
    using Result = Pack<Total, Code::kResultWidth>;
    const Teams teams = grid.teams;
    const auto kept = static_cast<Index>(grid.kept);
    auto tile = static_cast<Index>(block.index());
    const Index split = grid.splits.Peel(tile);
    const auto position = [&](int thread) { return tile * teams.count() + teams.TeamOf(thread); };

    PerThread<Result> results[Code::kTotals];
    block.EachThread([&](int thread) {
      Totals totals[Code::kTotals];
      REFLUID_UNROLL
      for (Totals& total : totals) {
        for (Total& item : total.items) item = Code::Identity();
      }
      if (position(thread) < kept) {
        const Offsets start = Advance<0, Code::kKeptAxes>({}, position(thread));
        const Index step = static_cast<Index>(grid.splits.size()) * teams.lanes();
        for (Index term = split * teams.lanes() + teams.LaneOf(thread);
             term < static_cast<Index>(grid.reduced); term += step) {
          Code::Compute(tensors, Advance<Code::kKeptAxes, kAxes>(start, term).of, totals);
        }
      }
      REFLUID_UNROLL
      for (int i = 0; i < Code::kTotals; ++i) {
        for (int w = 0; w < Code::kWidth; ++w) {
          Total& item = results[i][thread].items[w % Code::kResultWidth];
          const Total term = totals[i].items[w];
          item = w < Code::kResultWidth ? term : Code::Combine(item, term);
        }
      }
    });

    REFLUID_UNROLL
    for (int i = 0; i < Code::kTotals; ++i) {
      teams.Combine(block, results[i], [](Result a, Result b) {
        for (int w = 0; w < Code::kResultWidth; ++w) {
          a.items[w] = Code::Combine(a.items[w], b.items[w]);
        }
        return a;
      });
      block.EachThread([&](int thread) {
        if (position(thread) >= kept || teams.LaneOf(thread) != 0) return;
        auto* const output = static_cast<Result*>(tensors[Code::kTensors - Code::kTotals + i]);
        output[split * kept + position(thread)] = results[i][thread];
      });
    }
  }

  // The host lays these out as words. The kept axes come first, and the inner before the outer.
  LoopGrid grid;
  Divisor sizes[kAxes];
  int64_t strides[kAxes][Code::kTensors];
  void* tensors[Code::kTensors];
};

}  // namespace refluid::cuda
