#pragma once

#include <cstdint>

#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cuda/kernels/portable/numbers.h"

namespace refluid::cuda {

using cpu::VisitFloatType;
using cpu::VisitWidth;

// Returns visit(T()) for a type T that adds and multiplies as `dtype` does. Integers wrap, so their
// sign does not matter.
template <typename Visitor>
auto VisitArithmeticType(DType dtype, Visitor visit) {
  if (dtype == DType::kBool) return visit(bool());
  if (dtype == DType::kFloat16) return visit(Float16());
  if (dtype == DType::kBFloat16) return visit(BFloat16());
  return IsFloating(dtype) ? VisitFloatType(dtype, visit) : VisitWidth(dtype, visit);
}

// Returns visit(T()) for the widest T that moves runs of `bytes` in whole pieces.
template <typename Visitor>
auto VisitUnit(int64_t bytes, Visitor visit) {
  if (bytes % 16 == 0) return visit(Pack<uint64_t, 2>());
  if (bytes % 4 == 0) return visit(uint32_t());
  return visit(uint8_t());
}

}  // namespace refluid::cuda
