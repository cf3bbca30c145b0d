#pragma once

#include <cstdint>

#include "paddle/base/error.h"
#include "paddle/tensor/dtype.h"

namespace refluid::cpu {

// Returns visit(float()) or visit(double()), for kernels that have no other types.
template <typename Visitor>
auto VisitFloatType(DType dtype, Visitor visit) {
  if (dtype == DType::kFloat64) return visit(double());
  Require<ErrorKind::kUnimplemented>(dtype == DType::kFloat32,
                                     "On the CPU this operator takes float32 or float64, not ",
                                     dtype, ". Use fluid.layers.cast.");
  return visit(float());
}

// Returns visit(T()) for an unsigned T as wide as `dtype`, for kernels that only move elements.
template <typename Visitor>
auto VisitWidth(DType dtype, Visitor visit) {
  if (SizeOf(dtype) == 1) return visit(uint8_t());
  if (SizeOf(dtype) == 2) return visit(uint16_t());
  if (SizeOf(dtype) == 4) return visit(uint32_t());
  return visit(uint64_t());
}

}  // namespace refluid::cpu
