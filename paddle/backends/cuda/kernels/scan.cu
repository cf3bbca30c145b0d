#include "paddle/backends/cuda/kernels/binders.h"
#include "paddle/backends/cuda/kernels/element_types.h"
#include "paddle/backends/cuda/kernels/launch.h"
#include "paddle/backends/cuda/kernels/portable/divisor.h"
#include "paddle/backends/cuda/kernels/portable/scalar_functions.h"
#include "paddle/backends/cuda/kernels/scan.h"

// A long line is cut into chunks. The running sums of their totals say where each chunk starts.

namespace refluid::cuda {
namespace {

constexpr int64_t kChunk = 64;

template <typename T>
struct ScanChunk {
  REFLUID_DEVICE void operator()(int64_t i) const {
    int64_t line = i;
    const int64_t column = inner.Peel(line);
    const int64_t chunk = chunks.Peel(line);
    Computed<T> sum = sums != nullptr && chunk > 0 ? Widen(totals[i - inner.size()]) : 0;
    const int64_t end = scalar::Minimum(n, (chunk + 1) * kChunk);
    for (int64_t position = chunk * kChunk; position < end; ++position) {
      const int64_t at = (line * n + position) * inner.size() + column;
      sum = scalar::Add(sum, Widen(x[at]));
      if (sums != nullptr) sums[at] = To<T>(sum);
    }
    if (sums == nullptr) totals[i] = To<T>(sum);
  }

  int64_t n;
  Divisor chunks;
  Divisor inner;
  const T* x;
  T* totals;
  T* sums;  // Null to write the totals instead.
};

Scan OfTotals(const Scan& scan) {
  return {scan.dtype, scan.outer, CeilDiv(scan.n, kChunk), scan.inner};
}

size_t BytesOf(const Scan& scan) { return scan.outer * scan.n * scan.inner * SizeOf(scan.dtype); }

}  // namespace

size_t Scan::workspace_bytes() const {
  return n <= kChunk ? 0 : BytesOf(OfTotals(*this)) + OfTotals(*this).workspace_bytes();
}

void Scan::operator()(const Queue& queue, const void* x, void* sums, std::byte* workspace) const {
  const Scan totals = OfTotals(*this);
  const auto launch = [&](void* out) {
    VisitArithmeticType(dtype, [&]<typename T>(T) {
      ForEach(queue, outer * totals.n * inner,
              ScanChunk<T>{n, Divisor(totals.n), Divisor(inner), static_cast<const T*>(x),
                           reinterpret_cast<T*>(workspace), static_cast<T*>(out)});
    });
  };
  if (n > kChunk) {
    launch(nullptr);
    totals(queue, workspace, workspace, workspace + BytesOf(totals));
  }
  launch(sums);
}

Kernel BindCumulativeSum(const BoundNode& node) {
  const Shape& shape = node.inputs[0];
  const Scan scan = {node.input_dtype(), shape[0], shape[1], shape[2]};
  const auto run = [scan](const Buffers& buffers) {
    scan(QueueOf(buffers), buffers.in(), buffers.out(), buffers.workspace);
  };
  return {run, {scan.workspace_bytes()}};
}

}  // namespace refluid::cuda
