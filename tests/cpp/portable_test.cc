// The arithmetic that CUDA kernels do for themselves, at sizes that no test's tensor reaches.

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

#include "paddle/backends/cpu/map_routine.h"
#include "paddle/backends/cuda/kernels/portable/divisor.h"
#include "paddle/backends/cuda/kernels/portable/numbers.h"

namespace refluid::cuda {
namespace {

// Rounding goes wrong first just below a multiple, for the largest numbers.
template <typename Index>
void ExpectExactDivision() {
  constexpr Index kMost = std::numeric_limits<Index>::max();
  std::mt19937_64 random;
  for (int bits = 0; bits < std::numeric_limits<Index>::digits; ++bits) {
    const Index power = Index{1} << bits;
    const auto between = static_cast<Index>(power + random() % power);
    for (const Index size : {power, power + 1, power - 1 + power, between}) {
      const Index multiple = kMost / size * size;
      for (const Index n : {Index{0}, size - 1, size, multiple - 1, multiple, kMost}) {
        Index quotient = n;
        EXPECT_EQ(Divisor(size).Peel(quotient), n % size) << n << " by " << size;
        EXPECT_EQ(quotient, n / size) << n << " by " << size;
      }
    }
  }
}

TEST(Divisor, IsExactIn32Bits) { ExpectExactDivision<int32_t>(); }
TEST(Divisor, IsExactIn64Bits) { ExpectExactDivision<int64_t>(); }

template <typename To, typename From>
To OnCpu(From x, DType from, DType to) {
  To result;
  cpu::FindMapRoutine(MapFunction::kConvert, from, to)(&x, nullptr, nullptr, &result, 1);
  return result;
}

// Every value, each halfway point, and the floats on either side of that.
template <typename Half>
void ExpectConversionsOfTheCpu(DType dtype) {
  const auto widen = [&](int bits) {
    return OnCpu<float>(static_cast<uint16_t>(bits), dtype, DType::kFloat32);
  };
  for (int bits = 0; bits <= UINT16_MAX; ++bits) {
    const float value = widen(bits);
    const float widened = Widen(Half{static_cast<uint16_t>(bits)});
    if (std::isnan(value)) {
      ASSERT_TRUE(std::isnan(widened) && std::isnan(Widen(To<Half>(value)))) << bits;
      continue;
    }
    ASSERT_EQ(std::bit_cast<uint32_t>(widened), std::bit_cast<uint32_t>(value)) << bits;
    ASSERT_EQ(To<Half>(value).bits, bits);
    if (value == 0 || std::isinf(value)) continue;
    const float gap = (value - widen(bits - 1)) / 2;
    for (const float tie : {value - gap, value + gap}) {
      for (const float x : {std::nextafter(tie, -INFINITY), tie, std::nextafter(tie, INFINITY)}) {
        ASSERT_EQ(To<Half>(x).bits, OnCpu<uint16_t>(x, DType::kFloat32, dtype)) << x;
      }
    }
  }
}

TEST(Numbers, Float16RoundsAsOnTheCpu) { ExpectConversionsOfTheCpu<Float16>(DType::kFloat16); }
TEST(Numbers, BFloat16RoundsAsOnTheCpu) { ExpectConversionsOfTheCpu<BFloat16>(DType::kBFloat16); }

}  // namespace
}  // namespace refluid::cuda
