#include <algorithm>

#include "paddle/backends/cpu/element_types.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/map_routine.h"
#include "paddle/base/thread_pool.h"

namespace refluid::cpu {

Kernel BindSoftmax(const BoundNode& node) {
  const int64_t width = node.inputs[0].back();
  const int64_t rows = NumElements(node.outputs[1]);
  Require(width > 0 || rows == 0, "Softmax needs at least one class, but the shape is ",
          node.inputs[0], ".");
  const DType dtype = node.input_dtype();
  const MapRoutine exp = FindMapRoutine(MapFunction::kExp, dtype, dtype);
  const MapRoutine log = FindMapRoutine(MapFunction::kLog, dtype, dtype);
  // Short rows take their exponentials together, in whole vectors.
  const int64_t block = CeilDiv(2048, std::max<int64_t>(width, 1));

  return VisitFloatType(dtype, [=]<typename T>(T) {
    const auto softmax = [=](const Buffers& buffers, Range range) {
      T* const p = buffers.out<T>(0);
      T* const max = buffers.out<T>(1);
      T* const log_sum = buffers.out<T>(2);
      for (int64_t row = range.begin; row < range.end; ++row) {
        const ConstArrayView<T> x(buffers.in<T>() + row * width, width);
        max[row] = x.maxCoeff();
        ArrayView<T>(p + row * width, width) = x - max[row];
      }
      exp(p + range.begin * width, nullptr, nullptr, p + range.begin * width, range.size() * width);
      for (int64_t row = range.begin; row < range.end; ++row) {
        ArrayView<T> exponentials(p + row * width, width);
        log_sum[row] = exponentials.sum();
        exponentials *= 1 / log_sum[row];
      }
      log(log_sum + range.begin, nullptr, nullptr, log_sum + range.begin, range.size());
    };
    return Kernel{[=](const Buffers& buffers) {
      ParallelFor(rows, 4.0 * static_cast<double>(width), [&](Range range) {
        for (int64_t row = range.begin; row < range.end; row += block) {
          softmax(buffers, {row, std::min(row + block, range.end)});
        }
      });
    }};
  });
}

}  // namespace refluid::cpu
