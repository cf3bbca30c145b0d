#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "paddle/operators/lowering.h"

// The attributes that convolution and pooling have in common. Pairs are (height, width).

namespace refluid {

// An operator with the attributes strides, paddings, padding_algorithm and data_format.
Operator WindowOperator(std::string type, std::string summary);

// An attribute that holds two positive numbers.
std::array<int64_t, 2> PositivePair(const Lowering& op, std::string_view attr);

// The input `slot`, which must have rank 4.
Value FourAxes(const Lowering& op, std::string_view slot);

// Between the op's data_format and the channels-last images of the primitives.
Value ReadImage(const Lowering& op, std::string_view slot);
void WriteImage(Lowering& op, std::string_view slot, Value image);

struct Padding {
  DimPair before = {0, 0};
  DimPair after = {0, 0};
};

// The `paddings` attribute: [height, width] or [top, bottom, left, right].
Padding ExplicitPadding(const Lowering& op);

// What padding_algorithm asks for, when `window` slides over a channels-last `image`.
Padding ChoosePadding(const Lowering& op, Value image, DimPair window);

}  // namespace refluid
