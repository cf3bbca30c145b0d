#include <algorithm>
#include <cmath>

#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/loop_nest.h"
#include "paddle/backends/cpu/loss_with_gradient.h"
#include "paddle/backends/cpu/shared_work.h"
#include "paddle/backends/cpu/vector/routines.h"
#include "paddle/backends/cpu/workspace.h"
#include "paddle/graph/fused_primitives.h"

namespace refluid::cpu {
namespace {

struct Logits {
  explicit Logits(const BoundNode& node)
      : width(node.inputs[0].back()),
        rows(RowCount(node.inputs[0])),
        cycles(static_cast<double>(rows * (2 * width + 60))),
        parts(PartsFor(cycles, rows)) {
    Require(width > 0 || rows == 0, "Softmax needs at least one class, but the shape is ",
            node.inputs[0], ".");
  }

  // Calls task(row, part) for every row.
  template <typename Task>
  void ForEachRow(const Task& task) const {
    ShareRuns(parts, rows, cycles, [&](int part, Range range) {
      for (int64_t row = range.begin; row < range.end; ++row) task(row, part);
    });
  }

  int64_t width;
  int64_t rows;
  double cycles;
  int parts;
};

constexpr int kAbsent = -1;

// Which outputs of a node are the loss, its gradient and the sums of that.
struct LossOutputs {
  int loss = kAbsent;
  int gradient = kAbsent;
  int sums = kAbsent;
};

template <typename T>
Kernel LossKernel(const BoundNode& node, LossOutputs outputs) {
  Logits logits(node);
  const int64_t width = logits.width;
  const bool has_gradient = outputs.gradient != kAbsent;
  const bool has_sums = outputs.sums != kAbsent;
  const int last = static_cast<int>(node.inputs.size()) - 1;
  const bool has_prior = last == (has_gradient ? 3 : 2);
  const auto confidence = static_cast<T>(node.primitive<prim::SoftmaxLoss>().confidence);
  const auto loss_of = CurrentVectorRoutines().For<T>().rows.loss;
  const MapRoutine add = FindMapRoutine(MapFunction::kAdd, node.input_dtype(), node.input_dtype());
  WorkspaceLayout layout;
  const auto scratch = layout.Add<T>(width, logits.parts);
  const auto sums = layout.Add<T>(has_sums ? width : 0, logits.parts);
  if (has_sums) logits.cycles = 0;  // They would round differently if rows changed hands.

  const auto run = [=](const Buffers& buffers) {
    for (int part = 0; has_sums && part < logits.parts; ++part)
      std::fill_n(sums.In(buffers, part), width, 0);
    logits.ForEachRow([&](int64_t row, int part) {
      const int64_t label = buffers.in<int64_t>(1)[row];
      T* const gradient = has_gradient ? buffers.out<T>(outputs.gradient) + row * width : nullptr;
      const T loss =
          loss_of({buffers.in<T>() + row * width, has_prior ? buffers.in<T>(2) : nullptr, width,
                   label < width ? label : -1, confidence},
                  scratch.In(buffers, part), has_gradient ? buffers.in<T>(last)[row] : 0, gradient);
      if (outputs.loss != kAbsent) buffers.out<T>(outputs.loss)[row] = loss;
      if (has_sums) add(sums.In(buffers, part), gradient, nullptr, sums.In(buffers, part), width);
    });
    if (!has_sums) return;
    T* const total = buffers.out<T>(outputs.sums);
    std::copy_n(sums.In(buffers), width, total);
    for (int part = 1; part < logits.parts; ++part)
      add(total, sums.In(buffers, part), nullptr, total, width);
  };
  return {run, layout.workspace()};
}

Kernel BindLoss(const BoundNode& node, LossOutputs outputs) {
  return VisitFloatType(node.input_dtype(),
                        [&]<typename T>(T) { return LossKernel<T>(node, outputs); });
}

}  // namespace

Kernel BindSoftmax(const BoundNode& node) {
  const Logits logits(node);
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    const auto softmax = CurrentVectorRoutines().For<T>().rows.softmax;
    return Kernel{[=](const Buffers& buffers) {
      logits.ForEachRow([&](int64_t row, int /*part*/) {
        const int64_t start = row * logits.width;
        const auto [max, sum] =
            softmax(buffers.in<T>() + start, buffers.out<T>() + start, logits.width);
        buffers.out<T>(1)[row] = max;
        buffers.out<T>(2)[row] = std::log(sum);
      });
    }};
  });
}

Kernel BindSoftmaxLoss(const BoundNode& node) { return BindLoss(node, {.loss = 0}); }

Kernel BindSoftmaxLossGradient(const BoundNode& node) { return BindLoss(node, {.gradient = 0}); }

Kernel BindLossWithGradient(const BoundNode& node) {
  return BindLoss(node, {.loss = 1, .gradient = 0, .sums = node.outputs.size() > 2 ? 2 : kAbsent});
}

}  // namespace refluid::cpu
