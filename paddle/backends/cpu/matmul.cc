#include "paddle/backends/cpu/element_types.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/matmul_shape.h"
#include "paddle/backends/cpu/vector/routines.h"

namespace refluid::cpu {
namespace {

// One row uses each element of B once, so packing would double the time.
template <typename T>
Kernel RowTimesMatrix(const MatMulShape& shape, DType dtype) {
  const MapRoutine add = FindMapRoutine(MapFunction::kAdd, dtype, dtype);
  return {[shape, add, rows = CurrentVectorRoutines().For<T>().rows](const Buffers& buffers) {
    const int64_t k = shape.k;
    ParallelFor(shape.n, 0.25 * static_cast<double>(k), [&](Range columns) {
      const T* const b = buffers.in<T>(1);
      T* const out = buffers.out<T>() + columns.begin;
      if (shape.transpose_b) {
        rows.dot_rows(buffers.in<T>(), {b + columns.begin * k, k, columns.size(), k}, out);
      } else {
        rows.combine_rows(buffers.in<T>(), {b + columns.begin, shape.n, k, columns.size()}, out);
      }
      if (shape.has_bias) add(out, buffers.in<T>(2) + columns.begin, nullptr, out, columns.size());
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
  if (shape.m != 1 || shape.count != 1) return BindBlockedMatMul(shape, node.input_dtype());
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    return RowTimesMatrix<T>(shape, node.input_dtype());
  });
}

}  // namespace refluid::cpu
