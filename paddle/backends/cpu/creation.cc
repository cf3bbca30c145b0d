#include <algorithm>
#include <limits>
#include <numeric>

#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/base/thread_pool.h"

namespace refluid::cpu {
namespace {

// SplitMix64 (Steele, Lea and Flood, 2014). Its state is a counter, so any position costs the same.
uint64_t SplitMix(uint64_t seed, uint64_t position) {
  uint64_t z = seed + (position + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

// The middle of one of 2^n equal cells of [0, 1], which T holds exactly.
template <typename T>
T ToUniform(uint64_t bits) {
  constexpr int kBits = std::numeric_limits<T>::digits - 1;
  const auto cell = static_cast<int64_t>(bits >> (64 - kBits));
  return (static_cast<T>(cell) + T{0.5}) / static_cast<T>(int64_t{1} << kBits);
}

}  // namespace

Kernel BindSizeVector(const BoundNode& node) {
  return {[sizes = node.sizes](const Buffers& buffers) {
    std::ranges::copy(sizes, buffers.out<int64_t>());
  }};
}

Kernel BindIota(const BoundNode& node) {
  return {[count = node.outputs[0][0]](const Buffers& buffers) {
    std::iota(buffers.out<int64_t>(), buffers.out<int64_t>() + count, 0);
  }};
}

Kernel BindRandomUniform(const BoundNode& node) {
  const int64_t stream = node.primitive<prim::RandomUniform>().stream;
  const int64_t key_size = NumElements(node.inputs[0]);
  const int64_t count = NumElements(node.outputs[0]);
  return VisitFloatType(node.output_dtype(), [&]<typename T>(T) {
    return Kernel{[=](const Buffers& buffers) {
      uint64_t seed = SplitMix(0, stream);
      for (int64_t i = 0; i < key_size; ++i) seed = SplitMix(seed, buffers.in<int64_t>()[i]);
      T* const out = buffers.out<T>();
      ParallelFor(count, 4, [=](Range range) {
        for (int64_t i = range.begin; i < range.end; ++i) out[i] = ToUniform<T>(SplitMix(seed, i));
      });
    }};
  });
}

}  // namespace refluid::cpu
