#include "paddle/backends/cuda/kernels/binders.h"
#include "paddle/backends/cuda/kernels/element_types.h"
#include "paddle/backends/cuda/kernels/launch.h"
#include "paddle/backends/cuda/kernels/row_softmax.h"
#include "paddle/graph/fused_primitives.h"

namespace refluid::cuda {
namespace {

template <typename T>
struct SoftmaxRows {
  REFLUID_DEVICE void operator()(const Block& block) const {
    const RowSoftmax<T> softmax(block, rows, [&](const Cell& cell) { return x[cell.index]; });
    rows.ForEachCell(block, [&](const Cell& cell) {
      probabilities[cell.index] = softmax.Probability(cell, x[cell.index]);
    });
    rows.ForEachRow(block, [&](const Cell& cell) {
      max[cell.row] = softmax.max[cell.thread];
      log_sum[cell.row] = scalar::Log(softmax.sum[cell.thread]);
    });
  }

  Rows rows;
  const T* x;
  T* probabilities;
  T* max;
  T* log_sum;
};

template <typename T>
struct LossRows {
  REFLUID_DEVICE void operator()(const Block& block) const {
    const RowSoftmax<T> softmax(block, rows, [&](const Cell& cell) { return x[cell.index]; });
    if (gradient == nullptr) {
      const PerThread<T> loss = rows.Sum<T>(block, [&](const Cell& cell) {
        const T label = Label(cell);
        return label == 0 ? 0 : -label * softmax.LogProbability(cell, x[cell.index]);
      });
      rows.ForEachRow(block, [&](const Cell& cell) { out[cell.row] = loss[cell.thread]; });
      return;
    }
    const PerThread<T> mass = rows.Sum<T>(block, [&](const Cell& cell) { return Label(cell); });
    rows.ForEachCell(block, [&](const Cell& cell) {
      const T expected = softmax.Probability(cell, x[cell.index]) * mass[cell.thread];
      out[cell.index] = (expected - Label(cell)) * gradient[cell.row];
    });
  }

  REFLUID_DEVICE T Label(const Cell& cell) const {
    return (prior == nullptr ? 0 : prior[cell.column]) +
           (classes[cell.row] == cell.column ? confidence : 0);
  }

  Rows rows;
  T confidence;
  const T* x;
  const int64_t* classes;
  const T* prior;     // Or null.
  const T* gradient;  // Of the loss, to give that of x. Null to give the loss.
  T* out;
};

Kernel BindLoss(const BoundNode& node, bool is_gradient) {
  const Rows rows = RowsOfLogits(node.inputs[0]);
  const double confidence = node.primitive<prim::SoftmaxLoss>().confidence;
  const int last = static_cast<int>(node.inputs.size()) - 1;
  const bool has_prior = last - is_gradient == 2;
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    return Kernel{[=](const Buffers& buffers) {
      Launch(QueueOf(buffers), rows.blocks(),
             LossRows<T>{rows, static_cast<T>(confidence), buffers.in<T>(0), buffers.in<int64_t>(1),
                         has_prior ? buffers.in<T>(2) : nullptr,
                         is_gradient ? buffers.in<T>(last) : nullptr, buffers.out<T>()});
    }};
  });
}

}  // namespace

Kernel BindSoftmax(const BoundNode& node) {
  const Rows rows = RowsOfLogits(node.inputs[0]);
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    return Kernel{[=](const Buffers& buffers) {
      Launch(QueueOf(buffers), rows.blocks(),
             SoftmaxRows<T>{rows, buffers.in<T>(), buffers.out<T>(0), buffers.out<T>(1),
                            buffers.out<T>(2)});
    }};
  });
}

Kernel BindSoftmaxLoss(const BoundNode& node) { return BindLoss(node, false); }
Kernel BindSoftmaxLossGradient(const BoundNode& node) { return BindLoss(node, true); }

}  // namespace refluid::cuda
