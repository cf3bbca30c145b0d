#include "paddle/operators/families/image_attributes.h"
#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

void LowerFlip(Lowering& op) {
  Value x = op.In("X");
  for (const int64_t axis : op.Ints("dims")) x = Reverse(x, axis);
  op.Set("Out", x);
}

void LowerRoll(Lowering& op) {
  const std::vector<int64_t> shifts = op.Ints("shifts");
  const std::vector<int64_t> axes = op.Ints("dims");
  Require(shifts.size() == axes.size(), "shifts ", shifts, " and dims ", axes,
          " must be equally long.");
  Value x = op.In("X");
  for (size_t i = 0; i < axes.size(); ++i) {
    const Dim size = x.dim(axes[i]);
    const Dim wrapped = Dim(shifts[i]) % Max(size, 1);
    const Values parts = {Slice(x, axes[i], size - wrapped, wrapped),
                          Slice(x, axes[i], 0, size - wrapped)};
    x = Concat(parts, axes[i]);
  }
  op.Set("Out", x);
}

void LowerMeshgrid(Lowering& op) {
  Values grids = op.Ins("X");
  Dims shape;
  for (const Value x : grids) {
    Require(x.rank() == 1, "Each input must be a vector, but one is ", x, ".");
    shape.push_back(x.size());
  }
  for (size_t axis = 0; axis < grids.size(); ++axis) {
    Dims line(shape.size(), 1);
    line[axis] = shape[axis];
    grids[axis] = BroadcastTo(Reshape(grids[axis], line), shape);
  }
  op.Set("Out", grids);
}

void LowerPadLike(Lowering& op) {
  const Value like = op.In("X");
  Value y = op.In("Y");
  Require(like.rank() == y.rank(), "X, ", like, ", and Y, ", y, ", differ in rank.");
  for (int axis = 0; axis < y.rank(); ++axis) {
    Dims margin = y.shape();
    margin[axis] = like.dim(axis) - y.dim(axis);
    Require(margin[axis] >= 0, "Y, ", op.In("Y"), ", does not fit into X, ", like, ".");
    y = Concat({y, Full(margin, op.Float("pad_value"), y.dtype())}, axis);
  }
  op.Set("Out", Reshape(y, like.shape()));
}

void LowerSpaceToDepth(Lowering& op) {
  const Value x = op.In("X");
  Require(x.rank() == 4, "X is ", x, ", but must be an NCHW image.");
  const Dim block = op.Int("blocksize");
  Require(block.constant() > 1, "blocksize is ", block, ", but must be above 1.");
  const Dim batch = x.dim(0);
  const Dim channels = x.dim(1);
  const Dim height = x.dim(2);
  const Dim width = x.dim(3);
  Require(channels % (block * block) == 0 && height % block == 0 && width % block == 0, "X is ", x,
          ", but its channels must be a multiple of ", block * block, ", and its sides of ", block,
          ".");
  const Value blocks = Reshape(x, {batch, block, block, channels / (block * block), height, width});
  op.Set("Out", Reshape(Transpose(blocks, {0, 3, 4, 1, 5, 2}),
                        {batch, channels * block * block, height / block, width / block}));
}

void LowerTemporalShift(Lowering& op) {
  const Value x = FloatsOfRank(op, "X", 4);
  const int64_t frames = op.Int("seg_num");
  const double ratio = op.Float("shift_ratio");
  Require(Dim(frames) > 0 && x.dim(0) % frames == 0, "X has ", x.dim(0),
          " frames, which is no multiple of seg_num, ", frames, ".");
  Require(0 <= ratio && ratio <= 0.5, "shift_ratio is ", ratio, ", but must lie in [0, 0.5].");
  const Value clips = Reshape(x, {x.dim(0) / frames, frames, x.dim(1), x.dim(2) * x.dim(3)});
  const Value padded = Pad(clips, 1, 1, 1);
  const auto among_first = [&](double share) {
    const Value count = Cast(SizeToValue(x.dim(1), DType::kFloat32) * share, DType::kInt64);
    return Unsqueeze(Less(Iota(x.dim(1)), count), 1);
  };
  const Value others = Where(among_first(2 * ratio), Slice(padded, 1, 2, frames), clips);
  op.Set("Out", Reshape(Where(among_first(ratio), Slice(padded, 1, 0, frames), others), x.shape()));
}

// [place in the window, window]: the positions that the windows read along one side of the image.
Value WindowPositions(const Lowering& op, Dim size, int side) {
  const std::vector<int64_t> paddings = op.Ints("paddings");
  Require(paddings.size() == 4, "paddings is ", paddings, ", but must have four entries.");
  const int64_t window = PerSide(op, "kernel_sizes", 2)[side];
  const int64_t stride = PerSide(op, "strides", 2)[side];
  const int64_t dilation = PerSide(op, "dilations", 2)[side];
  const Dim padded = size + paddings[side] + paddings[side + 2];
  const int64_t reach = dilation * (window - 1) + 1;
  Require(padded >= reach, "A window of ", reach, " does not fit into a padded side of ", padded,
          ".");
  const auto number = [](int64_t n) { return IntegerScalar(n, DType::kInt64); };
  return Unsqueeze(Iota(window), 1) * number(dilation) +
         Iota((padded - reach) / stride + 1) * number(stride) - number(paddings[side]);
}

void LowerUnfold(Lowering& op) {
  const Value x = FloatsOfRank(op, "X", 4);
  const Value rows = Unsqueeze(Unsqueeze(WindowPositions(op, x.dim(2), 0), 1), 3);
  const Value columns = Unsqueeze(WindowPositions(op, x.dim(3), 1), 1);
  const Value width = SizeToValue(x.dim(3), DType::kInt64);
  // A row in the padding is out of range as it is, and so reads zeros.
  const Value pixels =
      Where(And(GreaterEqual(columns, 0), Less(columns, width)), rows * width + columns, -1);
  const Value taken = GatherRows(Transpose(Flatten2D(x, 2), {1, 0}), pixels);
  op.Set("Y", Reshape(MoveAxis(taken, -1, 0), {x.dim(0), x.dim(1) * pixels.dim(0) * pixels.dim(1),
                                               pixels.dim(2) * pixels.dim(3)}));
}

void LowerPolygonBoxTransform(Lowering& op) {
  const Value x = FloatsOfRank(op, "Input", 4);
  Require(x.dim(1) % 2 == 0, "Input is ", x, ", but needs an even number of channels.");
  const Value is_column = Reshape(Equal(Remainder(Iota(x.dim(1)), 2), 0), {x.dim(1), 1, 1});
  const Value places = Where(is_column, Iota(x.dim(3)), Unsqueeze(Iota(x.dim(2)), 1));
  op.Set("Output", Cast(places, x.dtype()) * 4 - x);
}

const OperatorFamily kRearranging("Rearranging elements", [] {
  Operator("flip", "X backwards along each of `dims` in turn.")
      .Input("X")
      .Output("Out")
      .RequiredAttr<std::vector<int>>("dims")
      .ShareLod("X", "Out")
      .Lower(LowerFlip);

  Operator("roll", "X moved by shifts[i] along dims[i]. What leaves one end enters at the other.")
      .Input("X")
      .Output("Out")
      .Attr("shifts", std::vector<int64_t>{})
      .Attr("dims", std::vector<int64_t>{})
      .ShareLod("X", "Out")
      .Lower(LowerRoll);

  Operator("meshgrid", "Each vector along an axis of its own, repeated along the others' axes.")
      .Input("X", kList)
      .Output("Out", kList)
      .Lower(LowerMeshgrid);

  Operator("pad_constant_like", "Y, followed on each axis by pad_value up to the shape of X.")
      .Input("X", kNoGradient)
      .Input("Y")
      .Output("Out")
      .Attr("pad_value", 0.0F)
      .ShareLod("X", "Out")
      .Lower(LowerPadLike);

  Operator("space_to_depth",
           "Darknet's `reorg`: spreads groups of channels over blocks of pixels, and reads the "
           "result as an image whose sides are `blocksize` times shorter than those of X.")
      .Input("X")
      .Output("Out")
      .Attr("blocksize", int64_t{2})
      .ShareLod("X", "Out")
      .Lower(LowerSpaceToDepth);

  Operator("temporal_shift",
           "In each clip of seg_num frames, a share shift_ratio of the channels comes from the "
           "frame before, and as many from the frame after. Zeros lie beyond the clip.")
      .Input("X")
      .Output("Out")
      .RequiredAttr<int>("seg_num")
      .Attr("shift_ratio", 0.25F)
      .ShareLod("X", "Out")
      .Lower(LowerTemporalShift);

  Operator("unfold",
           "The windows of a convolution, as [batch, channels * window size, windows]. `paddings` "
           "is (top, left, bottom, right).")
      .Input("X")
      .Output("Y")
      .RequiredAttr<std::vector<int>>("kernel_sizes")
      .RequiredAttr<std::vector<int>>("strides")
      .RequiredAttr<std::vector<int>>("paddings")
      .RequiredAttr<std::vector<int>>("dilations")
      .Lower(LowerUnfold);

  Operator("polygon_box_transform",
           "Turns offsets into coordinates: 4 * column - Input in even channels, and "
           "4 * row - Input in odd ones.")
      .Input("Input")
      .Output("Output")
      .NoGradient()
      .Lower(LowerPolygonBoxTransform);
});

}  // namespace
}  // namespace refluid
