#include "paddle/operators/families/image_attributes.h"

#include <algorithm>

namespace refluid {
namespace {

bool IsChannelsLast(const Lowering& op) { return op.String("data_format") == "NHWC"; }

}  // namespace

Operator WindowOperator(std::string type, std::string summary) {
  return Operator(std::move(type), std::move(summary))
      .Attr("strides", std::vector{1, 1})
      .Attr("paddings", std::vector{0, 0})
      .Choice("padding_algorithm", {"EXPLICIT", "SAME", "VALID"})
      .Choice("data_format", {"NCHW", "NHWC", "AnyLayout"});
}

std::array<int64_t, 2> PositivePair(const Lowering& op, std::string_view attr) {
  const std::vector<int64_t> pair = op.Ints(attr);
  Require(pair.size() == 2 && pair[0] > 0 && pair[1] > 0, attr, " is ", pair,
          ", but must be two positive numbers, for the height and the width.");
  return {pair[0], pair[1]};
}

Value FourAxes(const Lowering& op, std::string_view slot) {
  const Value value = op.In(slot);
  RequireFloating(value, slot);
  Require(value.rank() == 4, slot, " has shape ", value.shape(), ", but must have 4 axes.");
  return value;
}

Value ReadImage(const Lowering& op, std::string_view slot) {
  const Value image = FourAxes(op, slot);
  return IsChannelsLast(op) ? image : MoveAxis(image, 1, 3);
}

void WriteImage(Lowering& op, std::string_view slot, Value image) {
  op.Set(slot, IsChannelsLast(op) ? image : MoveAxis(image, 3, 1));
}

Padding ExplicitPadding(const Lowering& op) {
  const std::vector<int64_t> pads = op.Ints("paddings");
  Require(pads.size() == 2 || pads.size() == 4, "paddings is ", pads,
          ", but must be [height, width] or [top, bottom, left, right].");
  Require(std::ranges::min(pads) >= 0, "paddings is ", pads, ", but must not be negative.");
  if (pads.size() == 2) return {{pads[0], pads[1]}, {pads[0], pads[1]}};
  return {{pads[0], pads[2]}, {pads[1], pads[3]}};
}

Padding ChoosePadding(const Lowering& op, Value image, DimPair window) {
  const std::string algorithm = op.String("padding_algorithm");
  if (algorithm == "EXPLICIT") return ExplicitPadding(op);
  Padding padding;
  if (algorithm == "VALID") return padding;
  const auto strides = PositivePair(op, "strides");
  for (int i = 0; i < 2; ++i) {
    const Dim size = image.dim(1 + i);
    const Dim last_start = (size - 1) / strides[i] * strides[i];
    const Dim total = Max(last_start + window[i] - size, 0);
    padding.before[i] = total / 2;
    padding.after[i] = total - padding.before[i];
  }
  return padding;
}

}  // namespace refluid
