#include "paddle/backends/cpu/element_types.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/matmul_shape.h"
#include "paddle/backends/cpu/vector/routines.h"

namespace refluid::cpu {
namespace {

// A product with one row or one column uses each element of the matrix once, so packing would
// double the time.
template <typename T>
Kernel VectorProduct(const MatMulShape& shape, DType dtype) {
  const int matrix = shape.m == 1 ? 1 : 0;
  const bool sums_rows = shape.m == 1 ? shape.transpose_b : !shape.transpose_a;
  const int64_t count = shape.m * shape.n;
  const MapRoutine add = FindMapRoutine(MapFunction::kAdd, dtype, dtype);
  return {[=, rows = CurrentVectorRoutines().For<T>().rows](const Buffers& buffers) {
    const int64_t k = shape.k;
    ParallelFor(count, 0.25 * static_cast<double>(k), [&](Range range) {
      const T* const vector = buffers.in<T>(1 - matrix);
      const T* const first = buffers.in<T>(matrix);
      T* const out = buffers.out<T>() + range.begin;
      if (sums_rows) {
        rows.dot_rows(vector, {first + range.begin * k, k, range.size(), k}, out);
      } else {
        rows.combine_rows(vector, {first + range.begin, count, k, range.size()}, out);
      }
      if (!shape.has_bias) return;
      const T* const bias = buffers.in<T>(2);
      if (shape.m == 1) return add(out, bias + range.begin, nullptr, out, range.size());
      for (T& element : std::span(out, range.size())) element += *bias;
    });
  }};
}

// T is unsigned, so that sums wrap.
template <typename T>
Kernel IntegerMatMul(const MatMulShape& shape) {
  return {[shape](const Buffers& buffers) {
    using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    const auto view = [&](int operand, int64_t matrix, int64_t rows, int64_t columns, bool swap) {
      return Eigen::Map<const Matrix, 0, Strides>(
          buffers.in<T>(operand) + shape.Offset(operand, matrix), rows, columns,
          swap ? Strides(1, rows) : Strides(columns, 1));
    };
    for (int64_t matrix = 0; matrix < shape.count; ++matrix) {
      Eigen::Map<Matrix>(buffers.out<T>() + matrix * shape.m * shape.n, shape.m, shape.n) =
          view(0, matrix, shape.m, shape.k, shape.transpose_a)
              .lazyProduct(view(1, matrix, shape.k, shape.n, shape.transpose_b));
    }
  }};
}

}  // namespace

Kernel BindMatMul(const BoundNode& node) {
  const MatMulShape shape(node);
  if (node.input_dtype() == DType::kInt32) return IntegerMatMul<uint32_t>(shape);
  if (node.input_dtype() == DType::kInt64) return IntegerMatMul<uint64_t>(shape);
  // The blocked kernel is better at a long sum with few results, which it splits among threads.
  const bool is_column = shape.n == 1 && (!shape.transpose_a || shape.k <= 64 * shape.m);
  if ((shape.m != 1 && !is_column) || shape.count != 1)
    return BindBlockedMatMul(shape, node.input_dtype());
  return VisitFloatType(node.input_dtype(),
                        [&]<typename T>(T) { return VectorProduct<T>(shape, node.input_dtype()); });
}

}  // namespace refluid::cpu
