// Stands in for the part of cuBLASLt that the kernels use, as its header documents it.

#include <cublasLt.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <new>

#include "paddle/backends/cuda/simulator/simulator.h"
#include "paddle/backends/cuda/simulator/strided_tensor.h"

namespace refluid::cuda::simulator {
namespace {

// These live in the callers' opaque structs. Each attribute has its documented type and default.
struct Operation {
  cublasComputeType_t compute;
  cudaDataType scale;
  int32_t transform_a = CUBLAS_OP_N;
  int32_t transform_b = CUBLAS_OP_N;
};
struct Layout {
  cudaDataType type;
  int64_t rows;
  int64_t columns;
  int64_t leading;
  int32_t batch = 1;
  int64_t batch_stride = 0;
};
struct Preference {
  uint64_t workspace = 0;
  uint32_t reductions = CUBLASLT_REDUCTION_SCHEME_MASK;
  std::array<uint32_t, 4> alignments = {256, 256, 256, 256};
};

// The one algorithm uses a workspace, and needs all the alignment that was promised.
using Algorithm = Preference;
constexpr uint64_t kWorkspaceBytes = 1000;

template <typename T, typename Opaque>
T& Inside(Opaque* opaque) {
  static_assert(sizeof(T) <= sizeof(Opaque));
  return *std::launder(reinterpret_cast<T*>(const_cast<std::remove_const_t<Opaque>*>(opaque)));
}

template <typename T>
cublasStatus_t Assign(T& attribute, const void* value, size_t bytes) {
  if (bytes != sizeof(T)) return CUBLAS_STATUS_INVALID_VALUE;
  std::memcpy(&attribute, value, bytes);
  return CUBLAS_STATUS_SUCCESS;
}

// As [batch, rows, columns], after the transform. Matrices are stored column by column.
StridedTensor Transformed(const Layout& layout, int32_t transform, const void* data) {
  static const std::map<cudaDataType, DType> kTypes = {{CUDA_R_16F, DType::kFloat16},
                                                       {CUDA_R_16BF, DType::kBFloat16},
                                                       {CUDA_R_32F, DType::kFloat32},
                                                       {CUDA_R_64F, DType::kFloat64}};
  StridedTensor tensor = {kTypes.at(layout.type),
                          {layout.batch, layout.rows, layout.columns},
                          {layout.batch_stride, 1, layout.leading},
                          const_cast<void*>(data)};
  if (transform == CUBLAS_OP_T) {
    std::swap(tensor.sizes[1], tensor.sizes[2]);
    std::swap(tensor.strides[1], tensor.strides[2]);
  }
  return tensor;
}

bool IsValid(const Operation& operation, const Layout& a, const Layout& b, const Layout& d) {
  const bool wide = d.type == CUDA_R_64F;
  const bool tf32 = operation.compute == CUBLAS_COMPUTE_32F_FAST_TF32 && d.type == CUDA_R_32F;
  const Shape left = Transformed(a, operation.transform_a, nullptr).sizes;
  const Shape right = Transformed(b, operation.transform_b, nullptr).sizes;
  const auto suits = [&](const Layout& layout) {
    return layout.type == d.type && layout.batch == d.batch && layout.leading >= layout.rows &&
           std::min<int64_t>({layout.rows, layout.columns, layout.batch}) > 0;
  };
  return (tf32 || operation.compute == (wide ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F)) &&
         operation.scale == (wide ? CUDA_R_64F : CUDA_R_32F) && suits(a) && suits(b) && suits(d) &&
         left[1] == d.rows && left[2] == right[1] && right[2] == d.columns;
}

void Multiply(const StridedTensor& a, const StridedTensor& b, const StridedTensor& d, bool tf32) {
  const std::vector<double> left = a.Read(tf32);
  const std::vector<double> right = b.Read(tf32);
  const int64_t m = d.sizes[1];
  const int64_t n = d.sizes[2];
  const int64_t k = a.sizes[2];
  std::vector<double> product(NumElements(d.sizes));
  for (int64_t row = 0; row < d.sizes[0] * m; ++row) {
    for (int64_t term = 0; term < k; ++term) {
      AddMultiple(left[row * k + term], &right[(row / m * k + term) * n], &product[row * n], n);
    }
  }
  d.Write(product);
}

}  // namespace
}  // namespace refluid::cuda::simulator

using namespace refluid::cuda::simulator;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

const char* cublasLtGetStatusString(cublasStatus_t /*status*/) { return "an invalid argument"; }

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  if (IsCapturing()) Misuse("cublasLtCreate during a capture");
  static int library;
  *handle = reinterpret_cast<cublasLtHandle_t>(&library);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescInit_internal(cublasLtMatmulDesc_t operation, size_t /*size*/,
                                               cublasComputeType_t compute, cudaDataType_t scale) {
  new (operation) Operation{compute, scale};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulDescSetAttribute(cublasLtMatmulDesc_t opaque,
                                              cublasLtMatmulDescAttributes_t name,
                                              const void* value, size_t bytes) {
  auto& operation = Inside<Operation>(opaque);
  if (name == CUBLASLT_MATMUL_DESC_TRANSA) return Assign(operation.transform_a, value, bytes);
  if (name == CUBLASLT_MATMUL_DESC_TRANSB) return Assign(operation.transform_b, value, bytes);
  return CUBLAS_STATUS_NOT_SUPPORTED;
}

cublasStatus_t cublasLtMatrixLayoutInit_internal(cublasLtMatrixLayout_t layout, size_t /*size*/,
                                                 cudaDataType type, uint64_t rows, uint64_t columns,
                                                 int64_t leading) {
  new (layout) Layout{type, static_cast<int64_t>(rows), static_cast<int64_t>(columns), leading};
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutSetAttribute(cublasLtMatrixLayout_t opaque,
                                                cublasLtMatrixLayoutAttribute_t name,
                                                const void* value, size_t bytes) {
  auto& layout = Inside<Layout>(opaque);
  if (name == CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT) return Assign(layout.batch, value, bytes);
  if (name != CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET) return CUBLAS_STATUS_NOT_SUPPORTED;
  return Assign(layout.batch_stride, value, bytes);
}

cublasStatus_t cublasLtMatmulPreferenceInit_internal(cublasLtMatmulPreference_t preference,
                                                     size_t /*size*/) {
  new (preference) Preference;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(cublasLtMatmulPreference_t opaque,
                                                    cublasLtMatmulPreferenceAttributes_t name,
                                                    const void* value, size_t bytes) {
  auto& preference = Inside<Preference>(opaque);
  if (name == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES) {
    return Assign(preference.workspace, value, bytes);
  }
  if (name == CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK) {
    return Assign(preference.reductions, value, bytes);
  }
  const size_t operand = name - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES;
  if (operand >= preference.alignments.size()) return CUBLAS_STATUS_NOT_SUPPORTED;
  return Assign(preference.alignments[operand], value, bytes);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t /*handle*/,
                                              cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[],
                                              int* found) {
  if (wanted < 1 || c != d ||
      !IsValid(Inside<Operation>(operation), Inside<Layout>(a), Inside<Layout>(b),
               Inside<Layout>(d))) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  Algorithm algorithm = Inside<Preference>(preference);
  algorithm.workspace = std::min(algorithm.workspace, kWorkspaceBytes);
  results[0] = {.workspaceSize = algorithm.workspace, .state = CUBLAS_STATUS_SUCCESS};
  new (&results[0].algo) Algorithm(algorithm);
  *found = 1;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t opaque,
                              const void* alpha, const void* a, cublasLtMatrixLayout_t a_layout,
                              const void* b, cublasLtMatrixLayout_t b_layout, const void* beta,
                              const void* /*c*/, cublasLtMatrixLayout_t /*c_layout*/, void* d,
                              cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t* algo,
                              void* workspace, size_t workspace_bytes, cudaStream_t stream) {
  const auto& operation = Inside<Operation>(opaque);
  const auto& algorithm = Inside<Algorithm>(algo);
  const auto read = [&](const void* scale) {
    return operation.scale == CUDA_R_64F ? *static_cast<const double*>(scale)
                                         : *static_cast<const float*>(scale);
  };
  if (read(alpha) != 1 || read(beta) != 0) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (!IsValid(operation, Inside<Layout>(a_layout), Inside<Layout>(b_layout),
               Inside<Layout>(d_layout)) ||
      workspace_bytes < algorithm.workspace || reinterpret_cast<uintptr_t>(workspace) % 256 != 0) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  const StridedTensor left = Transformed(Inside<Layout>(a_layout), operation.transform_a, a);
  const StridedTensor right = Transformed(Inside<Layout>(b_layout), operation.transform_b, b);
  const StridedTensor product = Transformed(Inside<Layout>(d_layout), CUBLAS_OP_N, d);
  left.RequireInMemory(algorithm.alignments[0]);
  right.RequireInMemory(algorithm.alignments[1]);
  product.RequireInMemory(algorithm.alignments[3]);
  RequireDeviceMemory(workspace, workspace_bytes);
  Enqueue(stream, [=, tf32 = operation.compute == CUBLAS_COMPUTE_32F_FAST_TF32] {
    std::memset(workspace, 0xff, workspace_bytes);
    Multiply(left, right, product, tf32);
  });
  return CUBLAS_STATUS_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
