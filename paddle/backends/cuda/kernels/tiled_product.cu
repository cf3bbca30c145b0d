#include "paddle/backends/cuda/kernels/element_types.h"
#include "paddle/backends/cuda/kernels/launch.h"
#include "paddle/backends/cuda/kernels/portable/divisor.h"
#include "paddle/backends/cuda/kernels/portable/scalar_functions.h"
#include "paddle/backends/cuda/kernels/product.h"

// A plain matrix product for any type and strides. A block computes one square tile of C.

namespace refluid::cuda {
namespace {

constexpr int kTile = 32;
constexpr int kRowsAtOnce = kThreads / kTile;
constexpr int kRowsOfAThread = kTile / kRowsAtOnce;

struct Strides {
  explicit Strides(const Matrices& matrices)
      : inner(matrices.batch_strides[0]),
        outer(matrices.batch_strides[1]),
        row(matrices.transposed ? 1 : matrices.line_stride),
        column(matrices.transposed ? matrices.line_stride : 1) {}

  int64_t inner;  // Of the two batch axes.
  int64_t outer;
  int64_t row;
  int64_t column;
};

template <typename T>
struct MultiplyTiles {
  using Sum = Computed<T>;
  using Tile = Shared<Sum[kTile + 1], kTile>;  // Padded, against bank conflicts.

  // A thread's share of the tile at (top, left), with zeros beyond the matrix. Neighbouring threads
  // read neighbouring elements, whichever way the matrix is stored.
  REFLUID_DEVICE static void Load(int thread, const T* matrix, const Strides& strides, int64_t top,
                                  int64_t left, int64_t rows, int64_t columns, Tile& tile) {
    REFLUID_UNROLL
    for (int i = 0; i < kRowsOfAThread; ++i) {
      const int line = thread / kTile + i * kRowsAtOnce;
      const int y = strides.column == 1 ? line : thread % kTile;
      const int x = strides.column == 1 ? thread % kTile : line;
      const int64_t at = (top + y) * strides.row + (left + x) * strides.column;
      tile[y][x] = top + y < rows && left + x < columns ? Widen(matrix[at]) : 0;
    }
  }

  REFLUID_DEVICE void operator()(const Block& block) const {
    REFLUID_SHARED Tile a_tile;
    REFLUID_SHARED Tile b_tile;
    int64_t outer = block.index();
    const int64_t left = across.Peel(outer) * kTile;
    const int64_t top = down.Peel(outer) * kTile;
    const int64_t inner = batch.Peel(outer);
    const auto start = [&](const Strides& of) { return inner * of.inner + outer * of.outer; };

    PerThread<Pack<Sum, kRowsOfAThread>> sums;
    block.EachThread([&](int thread) { sums[thread] = {}; });
    for (int64_t first = 0; first < k; first += kTile) {
      block.EachThread([&](int thread) {
        Load(thread, a + start(a_strides), a_strides, top, first, m, k, a_tile);
        Load(thread, b + start(b_strides), b_strides, first, left, k, n, b_tile);
      });
      block.EachThread([&](int thread) {
        for (int term = 0; term < kTile; ++term) {
          for (int i = 0; i < kRowsOfAThread; ++i) {
            Sum& sum = sums[thread].items[i];
            sum = scalar::Add(sum, scalar::Multiply(a_tile[thread / kTile + i * kRowsAtOnce][term],
                                                    b_tile[term][thread % kTile]));
          }
        }
      });
    }
    block.EachThread([&](int thread) {
      const int64_t x = left + thread % kTile;
      REFLUID_UNROLL
      for (int i = 0; i < kRowsOfAThread; ++i) {
        const int64_t y = top + thread / kTile + i * kRowsAtOnce;
        if (y >= m || x >= n) continue;
        c[start(c_strides) + y * c_strides.row + x] = To<T>(sums[thread].items[i]);
      }
    });
  }

  int64_t m;
  int64_t n;
  int64_t k;
  Divisor across;
  Divisor down;
  Divisor batch;
  Strides a_strides;
  Strides b_strides;
  Strides c_strides;
  const T* a;
  const T* b;
  T* c;
};

}  // namespace

Product TiledProduct(const ProductShape& shape) {
  const Divisor across(CeilDiv(shape.n, kTile));
  const Divisor down(CeilDiv(shape.m, kTile));
  const int64_t blocks = across.size() * down.size() * shape.batch[0] * shape.batch[1];
  return VisitArithmeticType(shape.dtype, [&]<typename T>(T) {
    return Product{[=](const Queue& queue, const std::byte* a, const std::byte* b, std::byte* c,
                       std::byte* /*workspace*/) {
      Launch(queue, blocks,
             MultiplyTiles<T>{shape.m, shape.n, shape.k, across, down, Divisor(shape.batch[0]),
                              Strides(shape.operands[0]), Strides(shape.operands[1]),
                              Strides(shape.operands[2]), reinterpret_cast<const T*>(a),
                              reinterpret_cast<const T*>(b), reinterpret_cast<T*>(c)});
    }};
  });
}

}  // namespace refluid::cuda
