#include <vector>

#include "paddle/operators/lod_contents.h"

namespace refluid {
namespace {

// The axis of concat and split. One that comes from a tensor is unknown while lowering, so the work
// is then done along the middle axis of a view as [outer, size, inner].
class WorkAxis {
 public:
  WorkAxis(const Lowering& op, Value x) : shape_(x.shape()) {
    const Dim given = ValueToSizes(op.Number("axis", "AxisTensor", DType::kInt64))[0];
    Require(given >= -x.rank() && given < x.rank(), "axis ", given, " is outside [", -x.rank(),
            ", ", x.rank(), ").");
    axis_ = Select(given < 0, given + x.rank(), given);
  }

  int64_t index() const { return axis_.is_constant() ? axis_.constant() : 1; }
  bool is_rows() const { return axis_.is_constant() && index() == 0; }

  Value View(Value x) const {
    if (axis_.is_constant()) return x;
    Require(x.rank() == std::ssize(shape_), x, " differs in rank from ", shape_, ".");
    Dims view = {1, 1, 1};
    for (int i = 0; i < x.rank(); ++i) {
      Require(i == axis_ || x.dim(i) == shape_[i], x, " differs from ", shape_, " along axis ", i,
              ".");
      view[0] = view[0] * Select(i < axis_, x.dim(i), 1);
      view[1] = Select(i == axis_, x.dim(i), view[1]);
      view[2] = view[2] * Select(i > axis_, x.dim(i), 1);
    }
    return Reshape(x, view);
  }

  Value Restore(Value view) const {
    if (axis_.is_constant()) return view;
    Dims shape = shape_;
    for (int i = 0; i < std::ssize(shape); ++i) {
      shape[i] = Select(i == axis_, view.dim(1), shape[i]);
    }
    return Reshape(view, shape);
  }

 private:
  Dims shape_;
  Dim axis_;
};

void LowerConcat(Lowering& op) {
  Values parts = op.Ins("X");
  const WorkAxis axis(op, parts[0]);
  for (Value& part : parts) part = axis.View(part);
  const Value joined = axis.Restore(Concat(parts, axis.index()));
  if (!axis.is_rows()) return op.Set("Out", joined);
  op.Set("Out", Content{.tensor = joined, .lod = JoinedLod(op.Contents("X"))});
}

Dims Sections(const Lowering& op, Dim total) {
  if (const int64_t num = op.Int("num"); num > 0) {
    Require(total % num == 0, "Cannot split a size of ", total, " into ", num, " equal parts.");
    Require(num == op.OutputCount("Out"), "There are ", num, " parts, but ", op.OutputCount("Out"),
            " outputs.");
    return Dims(num, total / num);
  }
  const Dims given = op.Sizes("sections", {"SectionsTensorList"});
  Dim rest = total;
  Dim inferred_count = 0;
  for (const Dim size : given) {
    Require(size >= -1, "sections ", given, " has a size below -1.");
    rest = rest - Max(size, 0);
    inferred_count = inferred_count + Select(size == -1, 1, 0);
  }
  Require(inferred_count <= 1, "sections ", given, " has more than one -1.");
  Require(rest == 0 || (rest > 0 && inferred_count == 1), "sections ", given,
          " must add up to the size, ", total, ".");
  Dims sections;
  for (const Dim size : given) sections.push_back(Select(size == -1, rest, size));
  return sections;
}

void LowerSplit(Lowering& op) {
  const WorkAxis axis(op, op.In("X"));
  const Value x = axis.View(op.In("X"));
  const Dims sections = Sections(op, x.dim(axis.index()));
  Require(std::ssize(sections) == op.OutputCount("Out"), "There are ", sections.size(),
          " parts, but ", op.OutputCount("Out"), " outputs.");
  Values parts;
  Dim start = 0;
  for (const Dim size : sections) {
    parts.push_back(axis.Restore(Slice(x, axis.index(), start, size)));
    start = start + size;
  }
  op.Set("Out", parts);
}

void LowerStack(Lowering& op) {
  Values parts = op.Ins("X");
  for (Value& part : parts) part = Unsqueeze(part, op.Int("axis"));
  op.Set("Y", Concat(parts, op.Int("axis")));
}

void LowerUnstack(Lowering& op) {
  const Value x = op.In("X");
  const int64_t axis = op.Int("axis");
  const int count = op.OutputCount("Y");
  Require(x.dim(axis) == count && Dim(op.Int("num")) == count, "Axis ", axis, " has size ",
          x.dim(axis), ", but num is ", op.Int("num"), " and there are ", count, " outputs.");
  Values parts(count);
  for (int i = 0; i < count; ++i) parts[i] = Squeeze(Slice(x, axis, i, 1), axis);
  op.Set("Y", parts);
}

const OperatorFamily kJoining("Joining and splitting", [] {
  Operator("concat", "Joins tensors along `axis`. Along axis 0 it also joins their sequences.")
      .Input("X", kList)
      .Input("AxisTensor", kOptional)
      .Output("Out")
      .Attr("axis", 0)
      .ShareLod("X", "Out")
      .Lower(LowerConcat);

  Operator("split", "Cuts X into `num` equal parts, or into `sections`, of which one may be -1.")
      .Input("X")
      .Input("AxisTensor", kOptional)
      .Input("SectionsTensorList", kOptional | kList)
      .Output("Out", kList)
      .Attr("sections", std::vector<int>{})
      .Attr("num", 0)
      .Attr("axis", 0)
      .ShareLod("X", "Out")
      .Lower(LowerSplit);

  Operator("stack", "Joins tensors of one shape along a new axis.")
      .Input("X", kList)
      .Output("Y")
      .Attr("axis", 0)
      .Lower(LowerStack);

  Operator("unstack", "The `num` slices of X along `axis`, without that axis.")
      .Input("X")
      .Output("Y", kList)
      .Attr("axis", 0)
      .RequiredAttr<int>("num")
      .Lower(LowerUnstack);
});

}  // namespace
}  // namespace refluid
