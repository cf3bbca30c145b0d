#include "paddle/operators/families/image_attributes.h"

namespace refluid {
namespace {

bool CoversWholeImage(const Lowering& op) {
  return op.Bool("global_pooling") ||
         (op.Bool("adaptive") && op.Ints("ksize") == std::vector<int64_t>{1, 1});
}

// The windows over a channels-last image. `pad` gives the padding for a window's size.
template <typename PaddingRule>
Pooling ReadWindows(const Lowering& op, Value image, PaddingRule pad) {
  if (CoversWholeImage(op)) return {.size = {image.dim(1), image.dim(2)}};
  const auto [height, width] = PositivePair(op, "ksize");
  const DimPair size = {height, width};
  if (op.Bool("adaptive")) return {.size = size, .adaptive = true};
  const Padding padding = pad(size);
  return {.size = size,
          .strides = PositivePair(op, "strides"),
          .pad_before = padding.before,
          .pad_after = padding.after};
}

void LowerPool(Lowering& op) {
  const Value image = ReadImage(op, "X");
  Pooling pooling =
      ReadWindows(op, image, [&](DimPair size) { return ChoosePadding(op, image, size); });
  if (!pooling.adaptive) {
    pooling.ceil_mode = op.Bool("ceil_mode");
    pooling.exclusive = op.Bool("exclusive");
  }
  if (op.String("pooling_type") == "max") {
    WriteImage(op, "Out", MaxPool(image, pooling));
  } else {
    WriteImage(op, "Out", CoversWholeImage(op) ? Mean(image, {1, 2}) : AveragePool(image, pooling));
  }
}

// The positions that each of `count` windows covers along one side of `size` elements, as
// [count, taps]. A window with fewer elements than taps repeats its edge.
Value WindowPositions(const Pooling& pooling, int side, Dim size, Dim count) {
  const auto number = [](Dim dim) { return SizeToValue(dim, DType::kInt64); };
  const Value window = Unsqueeze(Iota(count), 1);
  if (pooling.adaptive) {
    const Value first = window * number(size) / number(count);
    const Value last = ((window + 1) * number(size) - 1) / number(count);
    return Minimum(first + Iota(size / count + 2), last);
  }
  const Value first = window * number(pooling.strides[side]) - number(pooling.pad_before[side]);
  return Clip(first + Iota(pooling.size[side]), 0, number(size - 1));
}

// Where each element of `pooled` lies in its NCHW image `x`, as row * width + column.
Value PositionsOfMaxima(Value x, Value pooled, const Pooling& pooling) {
  const Value rows = WindowPositions(pooling, 0, x.dim(2), pooled.dim(2));
  const Value columns = WindowPositions(pooling, 1, x.dim(3), pooled.dim(3));
  const Value grid =
      Reshape(rows, {rows.dim(0), 1, rows.dim(1), 1}) * SizeToValue(x.dim(3), DType::kInt64) +
      Unsqueeze(columns, 1);
  const Value positions = Reshape(grid, {grid.dim(0), grid.dim(1), grid.dim(2) * grid.dim(3)});
  const Value pixels = MoveAxis(Reshape(x, {x.dim(0), x.dim(1), x.dim(2) * x.dim(3)}), 2, 0);
  const Value windows = Transpose(GatherRows(pixels, positions), {3, 4, 0, 1, 2});
  const Value best = TopIndices(windows, 1, /*largest=*/true);
  return Squeeze(TakeLastAxis(BroadcastTo(positions, windows.shape()), best), -1);
}

void LowerMaxPoolWithIndex(Lowering& op) {
  const Value x = FourAxes(op, "X");
  const Value image = MoveAxis(x, 1, 3);
  const Pooling pooling = ReadWindows(op, image, [&](DimPair) { return ExplicitPadding(op); });
  const Value pooled = MoveAxis(MaxPool(image, pooling), 3, 1);
  op.Set("Out", pooled);
  op.Set("Mask", Cast(PositionsOfMaxima(x, pooled, pooling), DType::kInt32));
}

const OperatorFamily kPooling("Pooling", [] {
  WindowOperator("pool2d",
                 "The maximum or average of each window. If adaptive, ksize is the output's size.")
      .Input("X")
      .Output("Out")
      .Choice("pooling_type", {"max", "avg"})
      .RequiredAttr<std::vector<int>>("ksize")
      .Attr("global_pooling", false)
      .Attr("adaptive", false)
      .Attr("ceil_mode", false)
      .Attr("exclusive", true)
      .ShareLod("X", "Out")
      .Lower(LowerPool);

  Operator("max_pool2d_with_index",
           "NCHW max pooling. Mask is row * width + column of each window's first maximum.")
      .Input("X")
      .Output("Out")
      .Output("Mask")
      .RequiredAttr<std::vector<int>>("ksize")
      .Attr("strides", std::vector{1, 1})
      .Attr("paddings", std::vector{0, 0})
      .Attr("global_pooling", false)
      .Attr("adaptive", false)
      .Lower(LowerMaxPoolWithIndex);
});

}  // namespace
}  // namespace refluid
