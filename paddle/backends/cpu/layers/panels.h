#pragma once

#include <span>
#include <vector>

#include "paddle/backends/cpu/vector/layer_routines.h"
#include "paddle/tensor/shape.h"

namespace refluid::cpu {

// The first column of each panel, and then the end of the last with its padding.
std::vector<int64_t> PanelEdges(const LayerRoutines& routines, int64_t columns);

// Multiplies blocks of rows by some columns of a matrix that PackPanels has packed.
class PanelSweep {
 public:
  // `terms` lays the matrix's rows out within a row of A. This takes one of `pieces` nearly equal
  // runs of panels.
  PanelSweep(const LayerRoutines& routines, std::span<const Segment> terms, int64_t columns,
             int piece, int pieces);

  struct Block {
    const float* a;
    std::span<const int64_t> a_rows;
    const float* matrix;
    const float* next_matrix;  // That of the following call, to be prefetched.
    float* c;                  // This and the epilogue are for column 0 of the whole matrix.
    int64_t c_stride;
    Epilogue epilogue;
  };
  void Multiply(const Block& block) const;

  Range columns() const { return columns_; }

 private:
  // A stretch of the sum that is short enough for a block of A to stay in the L2 cache.
  struct Stretch {
    std::vector<Segment> segments;
    int64_t terms = 0;
  };
  struct Pass {
    int stretch;
    int64_t column;
    int64_t columns;
    int64_t panel;  // Offsets within the matrix.
    Range weights;
  };

  void CutSum(std::span<const Segment> terms, int64_t depth);

  void (*multiply_)(const PanelProduct&);
  Range columns_ = {0, 0};
  std::vector<Stretch> stretches_;
  std::vector<Pass> passes_;
};

// How `parts` threads share a product: `down` runs of rows by `across` runs of panels.
class Grid {
 public:
  // `row_unit` rows stay together.
  Grid(double cycles, int64_t rows, int64_t row_unit, int64_t columns);

  int parts() const { return down_ * across_; }
  int across() const { return across_; }
  int64_t most_rows() const { return CeilDiv(CeilDiv(rows_, row_unit_), down_) * row_unit_; }

  // Calls task(part, rows, the run of panels) for `blocks` blocks of each run of rows. All but the
  // last have `height` rows.
  void Run(int64_t blocks, int64_t height, FunctionRef<void(int, Range, int)> task) const;

 private:
  double cycles_;
  int64_t rows_;
  int64_t row_unit_;
  int down_ = 1;
  int across_ = 1;
};

}  // namespace refluid::cpu
