#include <set>
#include <string>
#include <vector>

#include "paddle/operators/families/unused_axis.h"
#include "paddle/operators/lowering.h"
#include "paddle/operators/release.h"

namespace refluid {
namespace {

// A 0 copies X's size at that position, and a -1 takes what is left. The entries may come from
// tensors, so both rules are arithmetic on sizes.
Value Reshaped(Value x, const Lowering& op) {
  const Dims wanted = op.Sizes("shape", {"ShapeTensor", "Shape"});
  Dims shape = wanted;
  // Copied sizes cancel, and leaving them out keeps the -1 known when the batch size is not.
  Dims available = x.shape();
  Dim taken = 1;
  Dim inferred_count = 0;
  for (size_t i = 0; i < wanted.size(); ++i) {
    Require(wanted[i] >= -1, "shape ", wanted, " has a size below -1.");
    inferred_count = inferred_count + Select(wanted[i] == -1, 1, 0);
    if (i >= available.size()) {
      Require(wanted[i] != 0, "shape ", wanted, " has a 0 beyond the last axis of ", x, ".");
    } else {
      shape[i] = Select(wanted[i] == 0, available[i], wanted[i]);
      available[i] = Select(wanted[i] == 0, 1, available[i]);
    }
    taken = taken * Max(wanted[i], 1);
  }
  Require(inferred_count <= 1, "shape ", wanted, " has more than one -1.");
  for (size_t i = 0; i < wanted.size(); ++i) {
    shape[i] = Select(wanted[i] == -1, Product(available) / taken, shape[i]);
  }
  Require(Product(shape) == x.size(), "Cannot reshape ", x, " to ", wanted, ".");
  return Reshape(x, shape);
}

Value Squeezed(Value x, const Lowering& op) {
  std::set<int> listed;
  for (const int64_t axis : op.Ints("axes")) listed.insert(x.Axis(axis));
  Dims shape;
  for (int axis = 0; axis < x.rank(); ++axis) {
    // Paddle 2.x keeps a listed axis of another size.
    if (listed.contains(axis) && !(SavedByPaddle2(op) && Known(x.dim(axis) != 1))) {
      Require(x.dim(axis) == 1, "Axis ", axis, " of ", x, " must have size 1 to be squeezed.");
    } else if (!listed.empty() || !Decide(x.dim(axis) == 1).value_or(false)) {
      shape.push_back(x.dim(axis));
    }
  }
  return Reshape(x, shape);
}

Value Unsqueezed(Value x, const Lowering& op) {
  Dims shape = x.shape();
  for (const Dim given : op.Sizes("axes", {"AxesTensor", "AxesTensorList"})) {
    const Dims before = shape;
    const auto rank = static_cast<int64_t>(before.size()) + 1;
    Require(given >= -rank && given < rank, "axis ", given, " is outside [", -rank, ", ", rank,
            ").");
    const Dim axis = Select(given < 0, given + rank, given);
    shape.assign(rank, 1);
    for (int64_t i = 0; i + 1 < rank; ++i) {
      shape[i] = Select(i < axis, before[i], shape[i]);
      shape[i + 1] = Select(i >= axis, before[i], 1);
    }
  }
  return Reshape(x, shape);
}

Value Flattened(Value x, const Lowering& op) {
  const int64_t axis = op.Int("axis");
  Require(0 <= axis && axis <= x.rank(), "axis is ", axis, ", but must be in [0, ", x.rank(), "].");
  return Flatten2D(x, static_cast<int>(axis));
}

Value Merged(Value x, const Lowering& op) {
  for (const char* attr : {"start_axis", "stop_axis"}) CheckUnusedAxis(x, op.Int(attr));
  if (x.rank() == 0) return Reshape(x, {1});
  const int first = x.Axis(op.Int("start_axis"));
  const int last = x.Axis(op.Int("stop_axis"));
  Require(first <= last, "start_axis is ", first, ", which is beyond stop_axis, ", last, ".");
  Dims shape = x.shape();
  shape.erase(shape.begin() + first, shape.begin() + last);
  shape[first] = Product(x.shape(), first, last + 1);
  return Reshape(x, shape);
}

Value Transposed(Value x, const Lowering& op) { return Transpose(x, op.Ints("axis")); }

using Formula = Value (*)(Value, const Lowering&);

void DeclareWithXShape(Operator declaration, Formula formula) {
  declaration.Output("XShape", kIntermediate | kNoGradient).Lower([formula](Lowering& op) {
    const Value x = op.In("X");
    Dims record = x.shape();
    record.insert(record.begin(), 0);
    op.Set("Out", formula(x, op));
    op.Set("XShape", Full(record, 0, x.dtype()));
  });
}

// Declares `type`, and `type`2, which also has the output XShape. `complete` adds what is special.
void DeclarePair(const std::string& type, const std::string& summary, Formula formula,
                 void (*complete)(Operator&)) {
  const auto declare = [&](const std::string& name, const std::string& text) {
    Operator declaration = Operator(name, text).Input("X").Output("Out");
    complete(declaration);
    return declaration;
  };
  declare(type, summary).Lower([formula](Lowering& op) { op.Set("Out", formula(op.In("X"), op)); });
  DeclareWithXShape(
      declare(type + "2", "`" + type + "`, and an empty tensor that records X's shape."), formula);
}

const OperatorFamily kShapes("Shapes", [] {
  DeclarePair("reshape", "X in a new shape, where 0 copies a size and -1 takes what is left.",
              Reshaped, [](Operator& op) {
                op.Input("Shape", kOptional)
                    .Input("ShapeTensor", kOptional | kList)
                    .Attr("shape", std::vector<int>{})
                    .ShareLod("X", "Out");
              });

  DeclarePair("squeeze", "Removes `axes`, or else all axes of size 1.", Squeezed,
              [](Operator& op) { op.Attr("axes", std::vector<int>{}).ShareLod("X", "Out"); });

  DeclarePair("unsqueeze", "Inserts an axis of size 1 at each of `axes` in turn.", Unsqueezed,
              [](Operator& op) {
                op.Input("AxesTensor", kOptional)
                    .Input("AxesTensorList", kOptional | kList)
                    .Attr("axes", std::vector<int>{})
                    .ShareLod("X", "Out");
              });

  DeclarePair("flatten", "X as a matrix, whose rows are the axes before `axis`.", Flattened,
              [](Operator& op) { op.Attr("axis", 1).ShareLod("X", "Out"); });

  DeclareWithXShape(
      Operator("flatten_contiguous_range", "Merges the axes from start_axis through stop_axis.")
          .Input("X")
          .Output("Out")
          .Attr("start_axis", 1)
          .Attr("stop_axis", 1)
          .ShareLod("X", "Out"),
      Merged);

  DeclarePair("transpose", "Axis i of the result is axis `axis[i]` of X.", Transposed,
              [](Operator& op) { op.RequiredAttr<std::vector<int>>("axis"); });

  Operator("shape", "The sizes of Input, as int32.")
      .Input("Input")
      .Output("Out")
      .NoGradient()
      .Lower(
          [](Lowering& op) { op.Set("Out", SizesToValue(op.In("Input").shape(), DType::kInt32)); });

  Operator("size", "The number of elements of Input, as int64.")
      .Input("Input")
      .Output("Out")
      .NoGradient()
      .Lower(
          [](Lowering& op) { op.Set("Out", SizeToValue(op.In("Input").size(), DType::kInt64)); });
});

}  // namespace
}  // namespace refluid
