#pragma once

#include <array>
#include <compare>
#include <string>
#include <vector>

#include "paddle/graph/map_function.h"
#include "paddle/tensor/dtype.h"

namespace refluid::cuda {

// What a loop computes at each position. Values are numbered: the inputs, and then the steps.
struct Formula {
  struct Step {
    MapFunction function;
    DType dtype;
    std::array<int, 3> operands = {-1, -1, -1};
    auto operator<=>(const Step&) const = default;
  };
  struct Output {
    int value;
    bool reduced = false;  // These all have one type, which is not a half type.
    auto operator<=>(const Output&) const = default;
  };

  // Appends a step, and gives its number.
  int Apply(MapFunction function, DType dtype, const std::vector<int>& operands);
  DType TypeOf(int value) const;
  auto operator<=>(const Formula&) const = default;

  std::vector<DType> inputs;
  std::vector<Step> steps;
  std::vector<Output> outputs;
  MapFunction reduction = MapFunction::kAdd;  // Or kMultiply, kMaximum or kMinimum.
};

// All that a generated kernel depends on. There is no size in it, so new shapes seldom need a new
// kernel. The formula's reduced outputs come last.
struct LoopVariant {
  Formula formula;
  int kept_axes = 1;
  int reduced_axes = 0;
  int width = 1;              // The neighbours that a thread takes at once.
  int result_width = 1;       // 1 if those are terms of one total.
  std::vector<int> unpacked;  // The inputs that are the same for all of them.
  bool needs_64_bits = false;
  auto operator<=>(const LoopVariant&) const = default;
};

std::string SourceOf(const LoopVariant& variant);

}  // namespace refluid::cuda
