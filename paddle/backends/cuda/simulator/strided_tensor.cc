#include "paddle/backends/cuda/simulator/strided_tensor.h"

#include <bit>

#include "paddle/backends/cuda/kernels/element_types.h"
#include "paddle/backends/cuda/simulator/simulator.h"

namespace refluid::cuda::simulator {
namespace {

// Calls visit(element) in row-major order.
template <typename T, typename Visitor>
void Walk(const StridedTensor& tensor, size_t axis, T* first, const Visitor& visit) {
  for (int64_t i = 0; i < tensor.sizes[axis]; ++i, first += tensor.strides[axis]) {
    axis + 1 == tensor.sizes.size() ? visit(*first) : Walk(tensor, axis + 1, first, visit);
  }
}

}  // namespace

void StridedTensor::RequireInMemory(int64_t alignment) const {
  if (reinterpret_cast<uintptr_t>(data) % alignment != 0) {
    Misuse(Text("a tensor is not aligned to the promised ", alignment, " bytes"));
  }
  int64_t last = 0;
  for (size_t axis = 0; axis < sizes.size(); ++axis) last += (sizes[axis] - 1) * strides[axis];
  RequireDeviceMemory(data, (last + 1) * SizeOf(dtype));
}

std::vector<double> StridedTensor::Read(bool tf32) const {
  std::vector<double> elements;
  elements.reserve(NumElements(sizes));
  VisitArithmeticType(dtype, [&]<typename T>(T) {
    Walk(*this, 0, static_cast<T*>(data), [&](T element) {
      if constexpr (kIsSame<T, float>) {
        if (tf32) element = std::bit_cast<float>(std::bit_cast<uint32_t>(element) >> 13 << 13);
      }
      elements.push_back(Widen(element));
    });
  });
  return elements;
}

void StridedTensor::Write(const std::vector<double>& elements) const {
  auto next = elements.begin();
  VisitArithmeticType(dtype, [&]<typename T>(T) {
    Walk(*this, 0, static_cast<T*>(data), [&](T& element) { element = To<T>(*next++); });
  });
}

// Unrolled by hand, so that it compiles to vector code.
void AddMultiple(double factor, const double* __restrict x, double* __restrict y, int64_t count) {
  int64_t i = 0;
  for (; i + 4 <= count; i += 4) {
    for (int lane = 0; lane < 4; ++lane) y[i + lane] += factor * x[i + lane];
  }
  for (; i < count; ++i) y[i] += factor * x[i];
}

}  // namespace refluid::cuda::simulator
