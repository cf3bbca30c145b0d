#pragma once

#include "paddle/backends/cuda/kernels/portable/block.h"

namespace refluid::cuda {

#ifdef __CUDACC__
REFLUID_DEVICE uint64_t HighProduct(uint64_t a, uint64_t b) { return __umul64hi(a, b); }
#else
inline uint64_t HighProduct(uint64_t a, uint64_t b) { return __uint128_t{a} * b >> 64; }
#endif

// A size to divide by. A GPU has no integer division, so this multiplies by the reciprocal, rounded
// up (Granlund and Montgomery, 1994). That is exact for every signed number that is not negative.
class Divisor {
 public:
#ifndef __CUDACC_RTC__
  // A size of 0 has no indices to divide.
  explicit Divisor(int64_t size) : size_(size > 0 ? size : 1) {
    while ((size_ - 1) >> shift_ != 0) ++shift_;
    reciprocal_ = static_cast<uint64_t>((__uint128_t{1} << (63 + shift_)) / size_) + 1;
  }
#endif

  constexpr int64_t size() const { return size_; }

  REFLUID_DEVICE int64_t Divide(int64_t n) const {
    return static_cast<int64_t>(HighProduct(2 * static_cast<uint64_t>(n), reciprocal_) >> shift_);
  }

  // Several times quicker. The size too must fit.
  REFLUID_DEVICE int32_t Divide(int32_t n) const {
    const uint64_t reciprocal = static_cast<uint32_t>(reciprocal_ >> 32) + 1U;
    const uint64_t doubled = 2 * static_cast<uint32_t>(n);
    return static_cast<int32_t>(static_cast<uint32_t>(doubled * reciprocal >> 32) >> shift_);
  }

  // Takes the innermost coordinate off a flat index.
  template <typename Index>
  REFLUID_DEVICE Index Peel(Index& index) const {
    const Index whole = index;
    index = Divide(whole);
    return whole - index * static_cast<Index>(size_);
  }

 private:
  int64_t size_;
  uint64_t reciprocal_ = 0;
  int shift_ = 0;
};

}  // namespace refluid::cuda
