#include <algorithm>

#include "paddle/base/function_ref.h"
#include "paddle/operators/loops.h"

namespace refluid {
namespace {

void LowerConditionalBlock(Lowering& op) {
  if (op.Bool("is_scalar_condition")) return LowerLoop(op, op.In("Cond"), "");
  Condition none_is_empty = {1};
  for (const Value input : op.Ins("Input")) none_is_empty = none_is_empty && input.size() > 0;
  LowerLoop(op, SizeToValue(none_is_empty.value, DType::kBool), "");
}

// Slices the chosen tensor out of all of them laid end to end.
Value Choose(const Values& choices, Dim chosen) {
  Values flat;
  Dims shape(choices[0].rank(), 0);
  Dim start = 0;
  for (int i = 0; i < choices.size(); ++i) {
    const Value choice = choices[i];

    flat.push_back(Reshape(choice, {choice.size()}));
    start = start + Select(chosen > i, choice.size(), 0);
    for (int axis = 0; axis < choice.rank(); ++axis) {
      const bool same = i == 0 || Known(shape[axis] == choice.dim(axis));
      shape[axis] = same ? choice.dim(axis) : Select(chosen == i, choice.dim(axis), shape[axis]);
    }
  }
  return Reshape(Slice(Concat(flat, 0), 0, start, Product(shape)), shape);
}

// One value of each choice: its tensor, a level of its LoD, or whether it is set.
Value SelectPart(const std::vector<Content>& choices, Value mask,
                 FunctionRef<Value(const Content&)> part) {
  Values parts;
  for (const Content& choice : choices) parts.push_back(part(choice));
  const auto is_like_first = [&](Value other) {
    return Known(SameShape(other.shape(), parts[0].shape()));
  };
  if (!std::ranges::all_of(parts, is_like_first)) return Choose(parts, ValueToSizes(mask)[0]);
  Value chosen = parts[0];
  for (int i = 1; i < parts.size(); ++i) chosen = Where(Equal(mask, i), parts[i], chosen);
  return chosen;
}

void LowerSelectInput(Lowering& op) {
  const std::vector<Content>& choices = op.Contents("X");
  Require(op.In("Mask").size() == 1, "Mask must have one element, but is ", op.In("Mask"), ".");
  const Value mask = Reshape(op.In("Mask"), {});
  CheckRange(mask, std::ssize(choices), "Mask");

  std::optional<Pattern> common;
  size_t lod_levels = 0;
  for (const Content& choice : choices) {
    Require(static_cast<bool>(choice.tensor), "A variable of X is never written.");
    Require<ErrorKind::kType>(
        choice.is_array() == choices[0].is_array(),
        "The branches' results must all be tensors, or all be tensor arrays.");
    common = JoinPatterns(common, PatternOf(choice), "The branches' results");
    lod_levels = std::max(lod_levels, choice.lod.size());
  }
  const Value is_set = SelectPart(choices, mask, [](const Content& choice) {
    return choice.is_set ? choice.is_set : Scalar(1, DType::kBool);
  });
  CheckElements(is_set, is_set, "The chosen variable has no value, since its branch did not run.");

  Content result = {
      SelectPart(choices, mask, [](const Content& choice) { return choice.Dense(); })};
  if (result.is_array() && common) {
    result.elements = common;
    lod_levels = common->lod_levels;
  }
  for (size_t level = 0; level < lod_levels; ++level) {
    result.lod.push_back(
        SelectPart(choices, mask, [&](const Content& choice) { return choice.LodLevel(level); }));
  }
  op.Set("Out", result);
}

const OperatorFamily kControlFlow("Control flow", [] {
  Operator("while",
           "Runs sub_block while Condition holds. X is what it reads, and Out what it writes.")
      .Input("X", kList | kOptional | kMayBeUnset)
      .Input("Condition")
      .Output("Out", kList | kUpdated)
      .Output("StepScopes", kIntermediate | kNoGradient)
      .RequiredAttr<BlockIndex>("sub_block")
      .Attr("is_test", false)
      .Gradient([](GradientLowering& op) { LowerLoopGradient(op, "X"); })
      .Lower([](Lowering& op) { LowerLoop(op, op.In("Condition"), op.InputName("Condition")); });

  Operator("conditional_block",
           "Runs sub_block if Cond holds; or, without is_scalar_condition, if no Input is empty.")
      .Input("Cond", kList | kNoGradient)
      .Input("Input", kList | kOptional | kMayBeUnset)
      .Output("Out", kList | kUpdated)
      .Output("Scope", kIntermediate | kNoGradient)
      .RequiredAttr<BlockIndex>("sub_block")
      .Attr("is_scalar_condition", false)
      .Gradient([](GradientLowering& op) { LowerLoopGradient(op, "Input"); })
      .Lower(LowerConditionalBlock);

  Operator("select_input", "X[Mask].")
      .Input("X", kList | kMayBeUnset)
      .Input("Mask")
      .Output("Out")
      .Lower(LowerSelectInput);

  Operator("is_empty", "Whether X has no elements.")
      .Input("X")
      .Output("Out")
      .NoGradient()
      .Lower([](Lowering& op) {
        op.Set("Out", SizeToValue((op.In("X").size() == 0).value, DType::kBool));
      });
});

}  // namespace
}  // namespace refluid
