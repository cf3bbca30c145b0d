#include <algorithm>

#include "paddle/backends/cpu/random_bits.h"
#include "paddle/backends/cuda/kernels/binders.h"
#include "paddle/backends/cuda/kernels/element_types.h"
#include "paddle/backends/cuda/kernels/launch.h"
#include "paddle/graph/fused_primitives.h"

namespace refluid::cuda {
namespace {

// Sizes travel as a kernel's arguments, which a graph keeps, and need no copy from the host.
struct WriteSizes {
  static constexpr int64_t kCapacity = 16;
  REFLUID_DEVICE void operator()(int64_t i) const { out[i] = sizes[i]; }
  int64_t* out;
  int64_t sizes[kCapacity];
};

struct WriteIndex {
  REFLUID_DEVICE void operator()(int64_t i) const { out[i] = i; }
  int64_t* out;
};

// The CPU's sequence of random numbers.
struct Draws {
  explicit Draws(int64_t stream_id, const BoundNode& node)
      : stream(stream_id), key_size(NumElements(node.inputs[0])) {}

  Draws WithKey(const Buffers& buffers) const {
    Draws draws = *this;
    draws.key = buffers.in<int64_t>();
    return draws;
  }

  REFLUID_DEVICE uint64_t operator[](int64_t i) const {
    return cpu::SplitMix(cpu::SeedOf(stream, key, key_size), i);
  }

  int64_t stream;
  int64_t key_size;
  const int64_t* key = nullptr;
};

template <typename T>
struct WriteUniform {
  REFLUID_DEVICE void operator()(int64_t i) const { out[i] = cpu::ToUniform<T>(draws[i]); }
  Draws draws;
  T* out;
};

struct WriteMask {
  REFLUID_DEVICE void operator()(int64_t i) const {
    const uint64_t bits = draws[i];
    for (int piece = 0; piece < 4 && 4 * i + piece < count; ++piece) {
      out[4 * i + piece] = static_cast<uint16_t>(bits >> 16 * piece) >= threshold;
    }
  }
  Draws draws;
  int threshold;
  int64_t count;
  bool* out;
};

}  // namespace

Kernel BindSizeVector(const BoundNode& node) {
  return {[sizes = node.sizes](const Buffers& buffers) {
    for (int64_t first = 0; first < std::ssize(sizes); first += WriteSizes::kCapacity) {
      const int64_t count = std::min(std::ssize(sizes) - first, WriteSizes::kCapacity);
      WriteSizes write = {buffers.out<int64_t>() + first};
      std::copy_n(&sizes[first], count, write.sizes);
      ForEach(QueueOf(buffers), count, write);
    }
  }};
}

Kernel BindIota(const BoundNode& node) {
  return {[count = node.outputs[0][0]](const Buffers& buffers) {
    ForEach(QueueOf(buffers), count, WriteIndex{buffers.out<int64_t>()});
  }};
}

Kernel BindRandomUniform(const BoundNode& node) {
  const Draws draws(node.primitive<prim::RandomUniform>().stream, node);
  const int64_t count = NumElements(node.outputs[0]);
  return VisitFloatType(node.output_dtype(), [&]<typename T>(T) {
    return Kernel{[=](const Buffers& buffers) {
      ForEach(QueueOf(buffers), count, WriteUniform<T>{draws.WithKey(buffers), buffers.out<T>()});
    }};
  });
}

Kernel BindRandomMask(const BoundNode& node) {
  const auto& mask = node.primitive<prim::RandomMask>();
  const Draws draws(mask.stream, node);
  const int64_t count = NumElements(node.outputs[0]);
  return {[=, threshold = mask.threshold](const Buffers& buffers) {
    ForEach(QueueOf(buffers), CeilDiv(count, 4),
            WriteMask{draws.WithKey(buffers), threshold, count, buffers.out<bool>()});
  }};
}

}  // namespace refluid::cuda
