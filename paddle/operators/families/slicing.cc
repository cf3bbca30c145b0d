#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "paddle/graph/builder/sequences.h"
#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

// `count` positions along an axis: first, first + step, ...
struct Progression {
  int axis;
  Dim first;
  Dim count;
  Dim step;
};

// Python's x[start:end:step] along `axis`, except that an end of -1 with a negative step means
// "through the first element", as in Fluid.
Progression LikePython(Value x, int axis, Dim start, Dim end, Dim step) {
  Require(step != 0, "The stride along axis ", axis, " is 0.");
  const Dim size = x.dim(axis);
  const Dim lowest = Select(step < 0, -1, 0);
  const auto place = [&](Dim index) {
    return Min(Max(Select(index < 0, index + size, index), lowest), size + lowest);
  };
  const Dim first = Known(start == 0 && step > 0) ? 0 : place(start);
  const Dim last = Select(step < 0 && end == -1, -1, place(end));
  return {axis, Max(first, 0), Max(0 - (first - last) / step, 0), step};
}

// The part of Input that an op addresses.
struct Part {
  std::vector<Progression> ranges;
  std::set<int, std::greater<>> dropped;  // Axes along which it has one element.
};

Part ReadPart(const Lowering& op, const Dims& steps, std::string_view dropped_attr) {
  const std::vector<int64_t> axes = op.Ints("axes");
  const Dims starts = op.Sizes("starts", {"StartsTensor", "StartsTensorList"});
  const Dims ends = op.Sizes("ends", {"EndsTensor", "EndsTensorList"});
  Require(starts.size() == axes.size() && ends.size() == axes.size() && steps.size() == axes.size(),
          "axes ", axes, ", starts ", starts, ", ends ", ends, " and strides ", steps,
          " must be equally long.");
  const Value input = op.In("Input");
  Part part;
  for (const int64_t axis : op.Ints(dropped_attr)) part.dropped.insert(input.Axis(axis));
  std::set<int> seen;
  for (size_t i = 0; i < axes.size(); ++i) {
    const int axis = input.Axis(axes[i]);
    Require(seen.insert(axis).second, "axes ", axes, " repeats axis ", axis, ".");
    const bool is_dropped = part.dropped.contains(axis);
    // x[-1] arrives as the range from -1 to 0.
    const Dim end =
        is_dropped ? Select(starts[i] == -1 && ends[i] == 0, input.dim(axis), ends[i]) : ends[i];
    Progression& range =
        part.ranges.emplace_back(LikePython(input, axis, starts[i], end, steps[i]));
    if (!is_dropped) continue;
    Require(range.count == 1, "The range from ", starts[i], " to ", ends[i],
            " must select one of the ", input.dim(axis), " elements along axis ", axis, ".");
    range.count = 1;
  }
  return part;
}

void SetSlice(Lowering& op, const Dims& steps) {
  const Part part = ReadPart(op, steps, "decrease_axis");
  Value x = op.In("Input");
  bool keeps_rows = !part.dropped.contains(0);
  for (const auto& [axis, first, count, step] : part.ranges) {
    keeps_rows = keeps_rows && axis != 0;
    x = Slice(x, axis, first, count, step);
  }
  for (const int axis : part.dropped) x = Squeeze(x, axis);
  if (!keeps_rows) return op.Set("Out", x);
  op.Set("Out", Content{.tensor = x, .lod = op.Contents("Input")[0].lod});
}

// What set_value writes: ValueTensor, or whichever list of values is not empty.
Value NewElements(const Lowering& op, DType dtype) {
  if (op.Has("ValueTensor")) return Cast(op.In("ValueTensor"), dtype);
  for (const char* name :
       {"values", "bool_values", "int32_values", "int64_values", "fp32_values", "fp64_values"}) {
    if (op.Floats(name).empty()) continue;
    const Shape shape = op.Ints("shape");
    const bool are_integers = std::string_view(name).starts_with("int");
    return are_integers ? Literal(op.Ints(name), shape, dtype)
                        : Literal(op.Floats(name), shape, dtype);
  }
  Fail("Neither ValueTensor nor any list of values is given.");
}

// Broadcasts the new elements as Python would: to the part's shape without the dropped axes, and
// with an axis of size 1 before each of none_axes.
Value FitToPart(const Lowering& op, Value elements, const Dims& shape, const Part& part) {
  const std::vector<int64_t> inserted = op.Ints("none_axes");
  Dims seen;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    seen.insert(seen.end(), std::ranges::count(inserted, axis), 1);
    if (!part.dropped.contains(axis)) seen.push_back(shape[axis]);
  }
  for (const int64_t axis : inserted) {
    const int64_t limit = std::ssize(shape) + std::ssize(inserted);
    Require(0 <= axis && axis < limit, "none_axes has axis ", axis, ", which is outside [0, ",
            limit, ").");
    if (axis >= std::ssize(shape)) seen.emplace_back(1);
  }
  while (std::ssize(seen) < elements.rank()) seen.insert(seen.begin(), 1);
  return Reshape(BroadcastTo(elements, seen), shape);
}

// The axes up to the last sliced one count as rows, and the part's rows are scattered.
void LowerSetValue(Lowering& op) {
  const Value x = op.In("Input");
  Dims steps = op.Sizes("steps", {"StepsTensorList"});
  if (steps.empty()) steps.assign(op.Ints("axes").size(), 1);
  const Part part = ReadPart(op, steps, "decrease_axes");
  int depth = 0;
  for (const Progression& range : part.ranges) depth = std::max(depth, range.axis + 1);

  Dims shape = x.shape();
  Value rows = Integer(0);
  for (int axis = 0; axis < depth; ++axis) {
    const auto found = std::ranges::find(part.ranges, axis, &Progression::axis);
    const Progression range =
        found != part.ranges.end() ? *found : Progression{axis, 0, x.dim(axis), 1};
    shape[axis] = range.count;
    rows = Unsqueeze(rows, -1) * Integer(x.dim(axis)) + Integer(range.first) +
           Iota(range.count) * Integer(range.step);
  }
  const Value updates = FitToPart(op, NewElements(op, x.dtype()), shape, part);
  const Value table =
      ScatterRows(Flatten2D(x, depth), Reshape(rows, {rows.size()}), Flatten2D(updates, depth));
  op.Set("Out", Reshape(table, x.shape()));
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

const OperatorFamily kSlicing("Slicing", [] {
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

  Operator("set_value", "Input with the part that `strided_slice` would read replaced.")
      .Input("Input")
      .Input("ValueTensor", kOptional)
      .Input("StartsTensorList", kOptional | kList)
      .Input("EndsTensorList", kOptional | kList)
      .Input("StepsTensorList", kOptional | kList)
      .Output("Out")
      .RequiredAttr<std::vector<int64_t>>("axes")
      .Attr("starts", std::vector<int64_t>{})
      .Attr("ends", std::vector<int64_t>{})
      .Attr("steps", std::vector<int64_t>{})
      .Attr("decrease_axes", std::vector<int64_t>{})
      .Attr("none_axes", std::vector<int64_t>{})
      .Attr("shape", std::vector<int64_t>{})
      .Attr("values", std::vector<double>{})
      .Attr("bool_values", std::vector<int>{})
      .Attr("int32_values", std::vector<int>{})
      .Attr("int64_values", std::vector<int64_t>{})
      .Attr("fp32_values", std::vector<float>{})
      .Attr("fp64_values", std::vector<double>{})
      .Lower(LowerSetValue);
});

}  // namespace
}  // namespace refluid
