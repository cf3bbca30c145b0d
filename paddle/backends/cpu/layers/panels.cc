#include "paddle/backends/cpu/layers/panels.h"

#include <algorithm>

#include "paddle/backends/cpu/cache.h"
#include "paddle/backends/cpu/layers/primitives.h"
#include "paddle/backends/cpu/shared_work.h"

namespace refluid::cpu {

std::vector<int64_t> PanelEdges(const LayerRoutines& routines, int64_t columns) {
  std::vector<int64_t> edges = {0};
  while (edges.back() < columns) {
    edges.push_back(edges.back() + routines.panel_width(columns - edges.back()));
  }
  return edges;
}

PanelSweep::PanelSweep(const LayerRoutines& routines, std::span<const Segment> terms,
                       int64_t columns, int piece, int pieces)
    : multiply_(routines.multiply_panel) {
  const int64_t depth = terms.back().b + terms.back().length;
  CutSum(terms, depth);
  const std::vector<int64_t> edges = PanelEdges(routines, columns);
  const auto nearest_edge = [&](int cut) {
    const auto distance = [&](int64_t edge) {
      return std::abs(edge * pieces - edges.back() * cut);
    };
    return std::ranges::min_element(edges, {}, distance) - edges.begin();
  };
  const Range panels = {nearest_edge(piece), nearest_edge(piece + 1)};
  columns_ = {std::min(edges[panels.begin], columns), std::min(edges[panels.end], columns)};

  for (int stretch = 0; stretch < stretches_.size(); ++stretch) {
    const int64_t first_term = stretches_[stretch].segments[0].b;
    for (int64_t i = panels.begin; i < panels.end; ++i) {
      const int64_t width = edges[i + 1] - edges[i];
      const int64_t begin = edges[i] * depth + first_term * width;
      passes_.push_back({stretch,
                         edges[i],
                         std::min(width, columns - edges[i]),
                         edges[i] * depth,
                         {begin, begin + stretches_[stretch].terms * width}});
    }
  }
}

void PanelSweep::CutSum(std::span<const Segment> terms, int64_t depth) {
  const int64_t limit = RoundUp(CeilDiv(depth, CeilDiv(depth, CachedTerms<float>())), 4);
  for (Segment rest : terms) {
    while (rest.length > 0) {
      if (stretches_.empty() || stretches_.back().terms == limit) stretches_.emplace_back();
      Stretch& stretch = stretches_.back();
      const int64_t length = std::min(rest.length, limit - stretch.terms);
      stretch.segments.push_back({rest.a, rest.b, length});
      stretch.terms += length;
      rest = {rest.a + length, rest.b + length, rest.length - length};
    }
  }
}

void PanelSweep::Multiply(const Block& block) const {
  for (size_t i = 0; i < passes_.size(); ++i) {
    const Pass& pass = passes_[i];
    const Stretch& stretch = stretches_[pass.stretch];
    float* const c = block.c + pass.column;
    Epilogue epilogue = block.epilogue.At(pass.column, pass.column);
    if (pass.stretch > 0) epilogue = {nullptr, c, epilogue.activation};
    if (pass.stretch + 1 < stretches_.size()) epilogue.activation = {};
    const bool is_last = i + 1 == passes_.size();
    const Range next = passes_[is_last ? 0 : i + 1].weights;
    multiply_({.a = block.a,
               .a_rows = block.a_rows,
               .segments = stretch.segments,
               .terms = stretch.terms,
               .panel = block.matrix + pass.panel,
               .c = c,
               .c_stride = block.c_stride,
               .columns = pass.columns,
               .epilogue = epilogue,
               .upcoming = {(is_last ? block.next_matrix : block.matrix) + next.begin,
                            static_cast<size_t>(next.size())}});
  }
}

Grid::Grid(double cycles, int64_t rows, int64_t row_unit, int64_t columns)
    : cycles_(cycles), rows_(rows), row_unit_(row_unit) {
  constexpr int64_t kRereadCost = 16;  // Of a row of A, in columns.
  constexpr int64_t kFetchCost = 8;    // Of a column of weights, in rows.
  const std::vector<int64_t> edges = PanelEdges(*CurrentVectorRoutines().layers, columns);
  const int parts = PartsFor(cycles, INT32_MAX);
  int64_t least = INT64_MAX;
  for (int across = 1; across <= parts && across < edges.size(); ++across) {
    if (parts % across != 0) continue;
    const int down = parts / across;
    const int64_t height = CeilDiv(CeilDiv(rows, row_unit), down) * row_unit;
    const int64_t width = *std::ranges::lower_bound(edges, CeilDiv(columns, across));
    const int64_t work = (height + kFetchCost) * (width + (across > 1 ? kRereadCost : 0));
    if (work < least) std::tie(least, down_, across_) = std::tuple(work, down, across);
  }
}

void Grid::Run(int64_t blocks, int64_t height, FunctionRef<void(int, Range, int)> task) const {
  ShareRuns(parts(), parts() * blocks, cycles_, [&](int part, Range run) {
    for (int64_t index = run.begin; index < run.end; ++index) {
      const int piece = static_cast<int>(index / blocks);
      const Range units = PartOf(CeilDiv(rows_, row_unit_), piece / across_, down_);
      const int64_t begin = units.begin * row_unit_ + index % blocks * height;
      int64_t end = std::min(units.end * row_unit_, rows_);
      if (index % blocks + 1 < blocks) end = std::min(end, begin + height);
      if (begin < end) task(part, {begin, end}, piece % across_);
    }
  });
}

Kernel BindPackPanels(const BoundNode& node) {
  const int64_t count = node.inputs[0][0];
  const int64_t depth = node.inputs[0][1];
  const int64_t columns = node.inputs[0][2];
  const int64_t packed_size = node.outputs[0][1];
  return {[=, pack = CurrentVectorRoutines().float32.pack](const Buffers& buffers) {
    ParallelFor(count * depth, static_cast<double>(columns), [&](Range rows) {
      for (int64_t row = rows.begin, run = 0; row < rows.end; row += run) {
        run = std::min(rows.end - row, depth - row % depth);
        pack({buffers.in<float>() + row * columns, columns, 1, run, columns,
              buffers.out<float>() + row / depth * packed_size, row % depth, depth});
      }
    });
  }};
}

}  // namespace refluid::cpu
