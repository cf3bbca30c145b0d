#pragma once

#include <algorithm>

#include "paddle/graph/primitives.h"

namespace refluid::cpu {

// Whether the node sums float32 over every axis but the last.
inline bool SumsColumns(const Node& node) {
  const auto* reduce = node.As<prim::Reduce>();
  if (reduce == nullptr || reduce->kind != prim::Reduce::Kind::kSum) return false;
  const Dims& shape = node.outputs[0].shape;
  const auto is_one = [](Dim size) { return size.constant() == 1; };
  return node.outputs[0].dtype == DType::kFloat32 && shape.size() > 1 && !is_one(shape.back()) &&
         std::all_of(shape.begin(), shape.end() - 1, is_one);
}

}  // namespace refluid::cpu
