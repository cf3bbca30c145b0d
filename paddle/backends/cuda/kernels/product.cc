#include "paddle/backends/cuda/kernels/product.h"

#include <algorithm>
#include <numeric>

#include "paddle/backends/cpu/loop_nest.h"
#include "paddle/backends/cuda/kernels/binders.h"

namespace refluid::cuda {
namespace {

// About what our own kernel does in the time that one more library call would take.
constexpr double kMultiplicationsOfACall = 1 << 25;
constexpr int64_t kMostLibraryBatch = 65535;

// The same product with its batch axes merged, the longest first. There are at least two.
ProductShape Merged(ProductShape shape) {
  const auto& [a, b, c] = shape.operands;
  const cpu::LoopNest nest(shape.batch, {a.batch_strides, b.batch_strides, c.batch_strides});
  std::vector<int> order(nest.sizes().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](int axis) { return nest.sizes()[axis]; });
  const auto reordered = [&](const Shape& by_axis) {
    Shape sorted;
    for (const int axis : order) sorted.push_back(by_axis[axis]);
    return sorted;
  };
  shape.batch = reordered(nest.sizes());
  for (int i = 0; i < 3; ++i) shape.operands[i].batch_strides = reordered(nest.strides(i));
  return shape;
}

bool SuitsLibrary(const ProductShape& shape) {
  const auto& [dtype, batch, m, n, k, operands] = shape;
  const auto& [a, b, c] = operands;
  const bool lines_are_apart = c.line_stride >= n && a.line_stride >= (a.transposed ? m : k) &&
                               b.line_stride >= (b.transposed ? k : n);
  const int64_t longest = std::max({m, n, k, a.line_stride, b.line_stride, c.line_stride});
  const double work = static_cast<double>(batch[0] * m * n) * static_cast<double>(k);
  return IsFloating(dtype) && k > 0 && lines_are_apart && longest <= INT32_MAX &&
         batch[0] <= kMostLibraryBatch && (batch[1] == 1 || work >= kMultiplicationsOfACall);
}

// What every matrix is aligned to.
uint32_t AlignmentOf(const ProductShape& shape) {
  int64_t bytes = 16;
  for (const Matrices& operand : shape.operands) {
    for (size_t axis = 0; axis < shape.batch.size(); ++axis) {
      if (shape.batch[axis] == 1) continue;
      bytes = std::gcd(bytes, operand.batch_strides[axis] * SizeOf(shape.dtype));
    }
  }
  return bytes;
}

using Offsets = std::array<int64_t, 3>;

// Where A, B and C start, in bytes, for each position along the batch axes from `first` on.
std::vector<Offsets> StartsFrom(size_t first, const ProductShape& shape) {
  std::vector<Offsets> starts = {{}};
  for (size_t axis = first; axis < shape.batch.size(); ++axis) {
    const size_t known = starts.size();
    for (size_t i = 0; i < known * (shape.batch[axis] - 1); ++i) {
      Offsets next = starts[i];
      for (int operand = 0; operand < 3; ++operand) {
        next[operand] += shape.operands[operand].batch_strides[axis] * SizeOf(shape.dtype);
      }
      starts.push_back(next);
    }
  }
  return starts;
}

Matrices MatricesOf(const Shape& shape, bool transposed) {
  Shape strides = cpu::BroadcastStrides(shape, shape.size());
  strides.resize(shape.size() - 2);
  return {strides, shape.back(), transposed};
}

}  // namespace

Product PlanProduct(const ProductShape& given) {
  if (NumElements(given.batch) * given.m * given.n == 0) return {[](auto&&...) {}};
  const ProductShape shape = Merged(given);
  const bool by_library = SuitsLibrary(shape);
  const Product part = by_library ? LibraryProduct(shape, AlignmentOf(shape)) : TiledProduct(shape);
  const auto run = [part, starts = StartsFrom(by_library ? 1 : 2, shape)](
                       const Queue& queue, const std::byte* a, const std::byte* b, std::byte* c,
                       std::byte* workspace) {
    for (const Offsets& at : starts) part.run(queue, a + at[0], b + at[1], c + at[2], workspace);
  };
  return {run, part.workspace_bytes};
}

Kernel BindMatMul(const BoundNode& node) {
  const auto& matmul = node.primitive<prim::MatMul>();
  const Shape& c = node.outputs[0];
  const Product product = PlanProduct(
      {.dtype = node.input_dtype(),
       .batch = {c.begin(), c.end() - 2},
       .m = c.end()[-2],
       .n = c.back(),
       .k = node.inputs[0].end()[matmul.transpose_a ? -2 : -1],
       .operands = {MatricesOf(node.inputs[0], matmul.transpose_a),
                    MatricesOf(node.inputs[1], matmul.transpose_b), MatricesOf(c, false)}});
  const auto run = [product](const Buffers& buffers) {
    product.run(QueueOf(buffers), buffers.in(0), buffers.in(1), buffers.out(), buffers.workspace);
  };
  return {run, {product.workspace_bytes}};
}

}  // namespace refluid::cuda
