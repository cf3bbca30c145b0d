#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/random_bits.h"
#include "paddle/base/thread_pool.h"
#include "paddle/graph/fused_primitives.h"

namespace refluid::cpu {
namespace {

// A block has a fixed size, so that its comparisons compile to vector code.
constexpr int64_t kMaskBlock = 256;

std::array<bool, kMaskBlock> MaskBlock(uint64_t seed, int64_t first, int threshold) {
  if (threshold > UINT16_MAX) return {};
  std::array<uint64_t, kMaskBlock / 4> drawn;
  for (size_t i = 0; i < drawn.size(); ++i) drawn[i] = SplitMix(seed, first / 4 + i);
  const auto pieces = std::bit_cast<std::array<uint16_t, kMaskBlock>>(drawn);
  std::array<bool, kMaskBlock> kept;
  for (size_t i = 0; i < kept.size(); ++i) kept[i] = pieces[i] >= static_cast<uint16_t>(threshold);
  return kept;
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
      const uint64_t seed = SeedOf(stream, buffers.in<int64_t>(), key_size);
      T* const out = buffers.out<T>();
      ParallelFor(count, 4, [=](Range range) {
        for (int64_t i = range.begin; i < range.end; ++i) out[i] = ToUniform<T>(SplitMix(seed, i));
      });
    }};
  });
}

Kernel BindRandomMask(const BoundNode& node) {
  const auto& mask = node.primitive<prim::RandomMask>();
  const int64_t key_size = NumElements(node.inputs[0]);
  const int64_t count = NumElements(node.outputs[0]);
  return {[=, &mask](const Buffers& buffers) {
    const uint64_t seed = SeedOf(mask.stream, buffers.in<int64_t>(), key_size);
    ParallelFor(CeilDiv(count, kMaskBlock), kMaskBlock, [&](Range blocks) {
      for (int64_t at = blocks.begin * kMaskBlock; at < blocks.end * kMaskBlock; at += kMaskBlock) {
        std::memcpy(buffers.out() + at, MaskBlock(seed, at, mask.threshold).data(),
                    std::min(kMaskBlock, count - at));
      }
    });
  }};
}

}  // namespace refluid::cpu
