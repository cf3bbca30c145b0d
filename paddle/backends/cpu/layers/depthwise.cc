#include "paddle/backends/cpu/layers/depthwise.h"

#include "paddle/backends/cpu/layers/partial_sums.h"
#include "paddle/backends/cpu/shared_work.h"

// Layers with a group for each channel, a row of the result at a time.

namespace refluid::cpu {
namespace {

int64_t RowCount(const ConvolutionShape& shape) { return shape.batch * shape.y.result; }

double CyclesOf(const ConvolutionShape& shape) {
  const int64_t vectors = CeilDiv(shape.groups, CurrentVectorRoutines().float32.lanes);
  return static_cast<double>(RowCount(shape) * shape.x.result * shape.taps() * vectors);
}

int PartsOf(const ConvolutionShape& shape) { return PartsFor(CyclesOf(shape), RowCount(shape)); }

// `spread` is the Layer's row_spread.
DepthwiseRow RowOf(const ConvolutionShape& shape, const float* images, int64_t row,
                   int64_t image_start = 0, int64_t spread = 1) {
  const WindowAxis& x = shape.x;
  WindowAxis y = shape.y;
  y.image = (y.image - 1) * spread + 1;
  Range taps = y.TapsInside(row % y.result);
  while (taps.size() > 0 && y.ImagePosition(row % y.result, taps.begin) % spread != 0) ++taps.begin;
  const int64_t source =
      row / y.result * shape.y.image + y.ImagePosition(row % y.result, taps.begin) / spread;
  const int64_t row_size = x.image * shape.groups;
  return {.lines = CeilDiv(taps.size(), spread),
          .image = taps.size() == 0 ? images : images + (source * row_size - image_start),
          .image_step = y.dilation * row_size,
          .filter_start = taps.begin * x.taps * shape.groups,
          .filter_step = spread * x.taps * shape.groups,
          .taps_across = x.taps,
          .stride = x.stride,
          .dilation = x.dilation,
          .padding = x.padding,
          .image_width = x.image,
          .width = x.result,
          .channels = shape.groups};
}

}  // namespace

void ComputeDepthwise(const BoundLayer& layer, const LayerMemory& memory, Range rows) {
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    const int64_t at = row * layer.shape.x.result * layer.shape.groups - memory.out_start;
    layer.routines.depthwise(
        RowOf(layer.shape, memory.image, row, memory.image_start, layer.row_spread), memory.weights,
        memory.epilogue.At(at, 0), memory.out + at);
  }
}

Kernel BindDepthwiseLayer(const BoundNode& node) {
  const BoundLayer layer(node);
  return {[layer, parts = PartsOf(layer.shape),
           cycles = CyclesOf(layer.shape)](const Buffers& buffers) {
    ShareRuns(parts, RowCount(layer.shape), cycles, [&](int /*part*/, Range rows) {
      ComputeDepthwise(layer, layer.MemoryIn(buffers), rows);
    });
  }};
}

Kernel BindDepthwiseWeightGradient(const BoundNode& node) {
  const ConvolutionShape shape = WeightGradient::ShapeOf(node);
  WorkspaceLayout layout;
  const PartialSums partial(layout, shape.taps() * shape.groups, PartsOf(shape));
  const auto add_row = CurrentVectorRoutines().layers->depthwise_weight_gradient;
  const auto run = [=](const Buffers& buffers) {
    partial.Compute(buffers, [&](int part, float* sums) {
      const Range rows = PartOf(RowCount(shape), part, partial.parts());
      for (int64_t row = rows.begin; row < rows.end; ++row) {
        add_row(RowOf(shape, buffers.in<float>(0), row),
                buffers.in<float>(1) + row * shape.x.result * shape.groups, sums);
      }
    });
  };
  return {run, layout.workspace()};
}

}  // namespace refluid::cpu
