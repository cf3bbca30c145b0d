#include <algorithm>

#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

const Content& ArrayIn(const Lowering& op, std::string_view slot) {
  const std::vector<Content>& contents = op.Contents(slot);
  Require<ErrorKind::kType>(contents.size() == 1 && contents[0].is_array(), slot,
                            " must be one tensor array. Make it with fluid.layers.create_array.");
  return contents[0];
}

void LowerWrite(Lowering& op) {
  Content array = ArrayIn(op, "Out");
  const Content element = {op.In("X"), op.Contents("X")[0].lod};
  const Value index = op.In("I");
  array.elements = JoinPatterns(array.elements, PatternOf(element), "The elements of an array");
  array.tensor = ArrayWrite(array.tensor, index, element.tensor);
  array.lod.resize(array.elements.value().lod_levels, EmptyArray());
  for (size_t level = 0; level < array.lod.size(); ++level) {
    array.lod[level] = ArrayWrite(array.lod[level], index, element.lod[level]);
  }
  op.Set("Out", array);
}

void LowerRead(Lowering& op) {
  const Content& array = ArrayIn(op, "X");
  const Value index = op.In("I");
  if (!array.elements) Fail("Nothing is ever written to the array before it is read.");
  const auto& sizes = array.elements->shape;
  const bool all_known = std::ranges::all_of(sizes, &std::optional<Dim>::has_value);
  Dims shape = all_known ? Dims(sizes.size())
                         : ArrayElementShape(array.tensor, index, static_cast<int>(sizes.size()));
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    shape[axis] = sizes[axis].value_or(shape[axis]);
  }

  Content element = {ArrayRead(array.tensor, index, array.elements->dtype, shape)};
  for (const Value offsets : array.lod) {
    element.lod.push_back(
        ArrayRead(offsets, index, DType::kInt64, ArrayElementShape(offsets, index, 1)));
  }
  op.Set("Out", element);
}

const OperatorFamily kArrays("Tensor arrays", [] {
  Operator("write_to_array", "Sets Out[I] = X. The elements have one type and rank, but any sizes.")
      .Input("X")
      .Input("I")
      .Output("Out", kUpdated)
      .Lower(LowerWrite);

  Operator("read_from_array", "X[I], which must have been written.")
      .Input("X")
      .Input("I")
      .Output("Out")
      .Lower(LowerRead);

  Operator("lod_array_length", "One more than the highest position written in X.")
      .Input("X")
      .Output("Out")
      .NoGradient()
      .Lower([](Lowering& op) { op.Set("Out", ArrayLength(ArrayIn(op, "X").tensor)); });
});

}  // namespace
}  // namespace refluid
