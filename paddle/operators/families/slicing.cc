#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

// Python's x[start:end:step] along `axis`, except that an end of -1 with a negative step means
// "through the first element", as in Fluid.
Value SliceLikePython(Value x, int axis, Dim start, Dim end, Dim step) {
  Require(step != 0, "The stride along axis ", axis, " is 0.");
  const Dim size = x.dim(axis);
  const Dim lowest = Select(step < 0, -1, 0);
  const auto place = [&](Dim index) {
    return Min(Max(Select(index < 0, index + size, index), lowest), size + lowest);
  };
  const Dim first = Known(start == 0 && step > 0) ? 0 : place(start);
  const Dim last = Select(step < 0 && end == -1, -1, place(end));
  const Dim count = Max(0 - (first - last) / step, 0);
  return Slice(x, axis, Max(first, 0), count, step);
}

void SetSlice(Lowering& op, const Dims& steps) {
  const std::vector<int64_t> axes = op.Ints("axes");
  const Dims starts = op.Sizes("starts", {"StartsTensor", "StartsTensorList"});
  const Dims ends = op.Sizes("ends", {"EndsTensor", "EndsTensorList"});
  Require(starts.size() == axes.size() && ends.size() == axes.size() && steps.size() == axes.size(),
          "axes ", axes, ", starts ", starts, ", ends ", ends, " and strides ", steps,
          " must be equally long.");
  const Value input = op.In("Input");
  std::set<int, std::greater<>> dropped;
  for (const int64_t axis : op.Ints("decrease_axis")) dropped.insert(input.Axis(axis));
  Value x = input;
  bool keeps_rows = true;
  for (size_t i = 0; i < axes.size(); ++i) {
    const int axis = x.Axis(axes[i]);
    keeps_rows = keeps_rows && axis != 0;
    // x[-1] arrives as the range from -1 to 0.
    const Dim end = dropped.contains(axis)
                        ? Select(starts[i] == -1 && ends[i] == 0, x.dim(axis), ends[i])
                        : ends[i];
    x = SliceLikePython(x, axis, starts[i], end, steps[i]);
    if (dropped.contains(axis)) {
      Require(x.dim(axis) == 1, "The range from ", starts[i], " to ", ends[i],
              " must select one of the ", input.dim(axis), " elements along axis ", axis, ".");
    }
  }
  for (const int axis : dropped) x = Squeeze(x, axis);
  if (!keeps_rows || dropped.contains(0)) return op.Set("Out", x);
  op.Set("Out", Content{.tensor = x, .lod = op.Contents("Input")[0].lod});
}

Operator Slicing(std::string type, std::string summary) {
  return Operator(std::move(type), std::move(summary))
      .Input("Input")
      .Input("StartsTensor", kOptional)
      .Input("EndsTensor", kOptional)
      .Input("StartsTensorList", kOptional | kList)
      .Input("EndsTensorList", kOptional | kList)
      .Output("Out")
      .RequiredAttr<std::vector<int>>("axes")
      .Attr("starts", std::vector<int>{})
      .Attr("ends", std::vector<int>{})
      .Attr("decrease_axis", std::vector<int>{});
}

void LowerPad(Lowering& op) {
  const Value x = op.In("X");
  const std::vector<int64_t> paddings = op.Ints("paddings");
  Require(std::ssize(paddings) == 2 * x.rank(), "paddings has ", paddings.size(), " entries, but ",
          x, " needs ", 2 * x.rank(), ".");
  Require(std::ranges::all_of(paddings, [](int64_t n) { return n >= 0; }), "paddings ", paddings,
          " must not be negative.");
  const auto padded = [&](Value part) {
    for (int64_t axis = 0; axis < x.rank(); ++axis) {
      part = Pad(part, axis, paddings[2 * axis], paddings[2 * axis + 1]);
    }
    return part;
  };
  const double value = op.Float("pad_value");
  op.Set("Out", value == 0 ? padded(x)
                           : Where(padded(Full(x.shape(), 1, DType::kBool)), padded(x), value));
}

// Repeats x until it has `shape`, whose sizes are multiples of x's.
Value TileTo(Value x, const Dims& shape) {
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (Known(shape[axis] == x.dim(axis))) continue;
    Dims copies = x.shape();
    Dims joined = x.shape();
    copies.insert(copies.begin() + axis, shape[axis] / x.dim(axis));
    joined[axis] = shape[axis];
    x = Reshape(BroadcastTo(Unsqueeze(x, axis), copies), joined);
  }
  return x;
}

void LowerExpand(Lowering& op) {
  const Value x = op.In("X");
  const Dims times = op.Sizes("expand_times", {"ExpandTimes", "expand_times_tensor"});
  Require(std::ssize(times) == x.rank(), "expand_times ", times, " needs one entry per axis of ", x,
          ".");
  Dims shape = x.shape();
  for (int axis = 0; axis < x.rank(); ++axis) {
    Require(times[axis] > 0, "expand_times ", times, " must be positive.");
    shape[axis] = shape[axis] * times[axis];
  }
  op.Set("Out", TileTo(x, shape));
}

void LowerExpandAs(Lowering& op) {
  const Value x = op.In("X");
  const Value target = op.In("target_tensor");
  Require(x.rank() == target.rank(), "X, ", x, ", and the target, ", target, ", differ in rank.");
  for (int axis = 0; axis < x.rank(); ++axis) {
    Require(target.dim(axis) / x.dim(axis) * x.dim(axis) == target.dim(axis), "The sizes of ",
            target, " must be multiples of those of ", x, ".");
  }
  op.Set("Out", TileTo(x, target.shape()));
}

const OperatorFamily kSlicing("Slicing, padding and tiling", [] {
  Slicing("slice", "Input[start:end] along each of `axes`. The `decrease_axis` are then removed.")
      .Lower([](Lowering& op) { SetSlice(op, Dims(op.Ints("axes").size(), 1)); });

  Slicing("strided_slice", "`slice` with steps. Going backwards, an end of -1 includes element 0.")
      .Input("StridesTensor", kOptional)
      .Input("StridesTensorList", kOptional | kList)
      .Attr("strides", std::vector<int>{})
      .Lower([](Lowering& op) {
        SetSlice(op, op.Sizes("strides", {"StridesTensor", "StridesTensorList"}));
      });

  Operator("reverse", "X backwards along each axis in `axis`.")
      .Input("X")
      .Output("Out")
      .RequiredAttr<std::vector<int>>("axis")
      .Lower([](Lowering& op) {
        Value x = op.In("X");
        std::set<int> axes;
        for (const int64_t axis : op.Ints("axis")) axes.insert(x.Axis(axis));
        for (const int axis : axes) x = Reverse(x, axis);
        op.Set("Out", x);
      });

  Operator("pad", "Surrounds X with pad_value. `paddings` has (before, after) for each axis.")
      .Input("X")
      .Output("Out")
      .RequiredAttr<std::vector<int>>("paddings")
      .Attr("pad_value", 0.0F)
      .ShareLod("X", "Out")
      .Lower(LowerPad);

  Operator("expand", "Tiles X, expand_times[i] times along axis i.")
      .Input("X")
      .Input("ExpandTimes", kOptional)
      .Input("expand_times_tensor", kOptional | kList)
      .Output("Out")
      .Attr("expand_times", std::vector<int>{})
      .ShareLod("X", "Out")
      .Lower(LowerExpand);

  Operator("expand_as", "Tiles X to the shape of target_tensor.")
      .Input("X")
      .Input("target_tensor", kNoGradient)
      .Output("Out")
      .Lower(LowerExpandAs);
});

}  // namespace
}  // namespace refluid
