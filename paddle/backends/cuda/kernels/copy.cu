#include <array>

#include "paddle/backends/cpu/loop_nest.h"
#include "paddle/backends/cuda/kernels/binders.h"
#include "paddle/backends/cuda/kernels/copy.h"
#include "paddle/backends/cuda/kernels/element_types.h"
#include "paddle/backends/cuda/kernels/kernels.h"
#include "paddle/backends/cuda/kernels/launch.h"
#include "paddle/backends/cuda/kernels/loop.h"
#include "paddle/backends/cuda/kernels/portable/divisor.h"
#include "paddle/backends/cuda/kernels/portable/scalar_functions.h"

namespace refluid::cuda {
namespace {

template <typename T>
struct CopyOrZero {
  REFLUID_DEVICE void operator()(int64_t i) const { to[i] = from == nullptr ? T() : from[i]; }
  const T* from;
  T* to;
};

template <typename T>
struct AddElement {
  REFLUID_DEVICE void operator()(int64_t i) const {
    total[i] = To<T>(scalar::Add(Widen(total[i]), Widen(addend[i])));
  }
  T* total;
  const T* addend;
};

constexpr int kTile = 32;

// [batch, height, width] to [batch, width, height]. A tile turns in shared memory, so that both the
// loads and the stores are of neighbouring elements.
template <typename T>
struct TransposeTiles {
  REFLUID_DEVICE void operator()(const Block& block) const {
    REFLUID_SHARED Shared<T, kTile*(kTile + 1)> tile;  // Padded, against bank conflicts.
    int64_t matrix = block.index();
    const int64_t left = across.Peel(matrix) * kTile;
    const int64_t top = down.Peel(matrix) * kTile;
    const int64_t start = matrix * height * width;
    block.EachThread([&](int thread) {
      const int x = thread % kTile;
      for (int y = thread / kTile; y < kTile; y += kThreads / kTile) {
        if (top + y >= height || left + x >= width) continue;
        tile[y * (kTile + 1) + x] = from[start + (top + y) * width + left + x];
      }
    });
    block.EachThread([&](int thread) {
      const int y = thread % kTile;
      for (int x = thread / kTile; x < kTile; x += kThreads / kTile) {
        if (top + y >= height || left + x >= width) continue;
        to[start + (left + x) * height + top + y] = tile[y * (kTile + 1) + x];
      }
    });
  }

  int64_t height;
  int64_t width;
  Divisor down;
  Divisor across;
  const T* from;
  T* to;
};

// Null unless the copy is such a transposition, of matrices that about fill a tile.
Copier TiledCopy(DType dtype, const cpu::ViewCopy& copy) {
  const cpu::LoopNest nest(copy.shape, {copy.from.strides, copy.to.strides});
  const int64_t batch = nest.slabs();
  const int64_t height = nest.columns();
  const int64_t width = nest.rows();
  Shape from_strides = {width, 1, height * width};
  Shape to_strides = {1, height, height * width};
  from_strides.resize(batch == 1 ? 2 : 3);
  to_strides.resize(from_strides.size());
  if (nest.strides(0) != from_strides || nest.strides(1) != to_strides || copy.from.offset != 0 ||
      copy.to.offset != 0 || std::min(height, width) < kTile / 2) {
    return nullptr;
  }
  const Divisor down(CeilDiv(height, kTile));
  const Divisor across(CeilDiv(width, kTile));
  return VisitWidth(dtype, [&]<typename T>(T) -> Copier {
    return [=](const Queue& queue, std::byte* from, std::byte* to) {
      Launch(queue, batch * down.size() * across.size(),
             TransposeTiles<T>{height, width, down, across, reinterpret_cast<const T*>(from),
                               reinterpret_cast<T*>(to)});
    };
  });
}

}  // namespace

void CopyBytes(const Queue& queue, const std::byte* from, std::byte* to, int64_t bytes) {
  VisitUnit(bytes, [&]<typename T>(T) {
    ForEach(queue, bytes / sizeof(T),
            CopyOrZero<T>{reinterpret_cast<const T*>(from), reinterpret_cast<T*>(to)});
  });
}

void ZeroBytes(const Queue& queue, std::byte* to, int64_t bytes) {
  CopyBytes(queue, nullptr, to, bytes);
}

void AddInto(Stream& stream, DType dtype, void* total, const void* addend, int64_t count) {
  VisitArithmeticType(dtype, [&]<typename T>(T) {
    ForEach({NativeOf(stream)}, count,
            AddElement<T>{static_cast<T*>(total), static_cast<const T*>(addend)});
  });
}

Copier StridedCopy(DType dtype, const cpu::ViewCopy& copy) {
  if (Copier tiled = TiledCopy(dtype, copy)) return tiled;
  const Loop loop({.inputs = {dtype}, .outputs = {{0}}}, copy.shape, {copy.from, copy.to});
  return [loop](const Queue& queue, std::byte* from, std::byte* to) {
    loop(queue, std::array{from, to}, nullptr);
  };
}

Kernel BindTranspose(const BoundNode& node) {
  const Copier copy = StridedCopy(node.input_dtype(), cpu::TransposeCopy(node));
  return {
      [copy](const Buffers& buffers) { copy(QueueOf(buffers), buffers.inputs[0], buffers.out()); }};
}

Kernel BindSlice(const BoundNode& node) {
  const Copier copy = StridedCopy(node.input_dtype(), cpu::SliceCopy(node));
  const int64_t bytes = NumElements(node.outputs[0]) * SizeOf(node.input_dtype());
  return {[=, into_zeros = node.primitive<prim::Slice>().into_zeros](const Buffers& buffers) {
    if (into_zeros) ZeroBytes(QueueOf(buffers), buffers.out(), bytes);
    copy(QueueOf(buffers), buffers.inputs[0], buffers.out());
  }};
}

Kernel BindConcat(const BoundNode& node) {
  std::vector<Copier> copies;
  for (const cpu::ViewCopy& copy : cpu::ConcatCopies(node)) {
    copies.push_back(StridedCopy(node.input_dtype(), copy));
  }
  return {[copies](const Buffers& buffers) {
    for (size_t i = 0; i < copies.size(); ++i) {
      copies[i](QueueOf(buffers), buffers.inputs[i], buffers.out());
    }
  }};
}

}  // namespace refluid::cuda
