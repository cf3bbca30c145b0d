#include <cmath>

#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/loop_nest.h"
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

template <typename T>
auto LossRowReader(const BoundNode& node, bool has_prior) {
  const auto confidence = static_cast<T>(node.primitive<prim::SoftmaxLoss>().confidence);
  return [=, width = node.inputs[0].back()](const Buffers& buffers, int64_t row) {
    const int64_t label = buffers.in<int64_t>(1)[row];
    return LossRow<T>{buffers.in<T>() + row * width, has_prior ? buffers.in<T>(2) : nullptr, width,
                      label < width ? label : -1, confidence};
  };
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

Kernel BindSoftmaxLoss(const BoundNode& node) {
  const Logits logits(node);
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    const auto loss = CurrentVectorRoutines().For<T>().rows.loss;
    const auto read = LossRowReader<T>(node, node.inputs.size() == 3);
    WorkspaceLayout layout;
    const auto scratch = layout.Add<T>(logits.width, logits.parts);
    const auto run = [=](const Buffers& buffers) {
      logits.ForEachRow([&](int64_t row, int part) {
        buffers.out<T>()[row] = loss(read(buffers, row), scratch.In(buffers, part));
      });
    };
    return Kernel{run, layout.workspace()};
  });
}

Kernel BindSoftmaxLossGradient(const BoundNode& node) {
  const Logits logits(node);
  const int last = static_cast<int>(node.inputs.size()) - 1;
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    const auto gradient = CurrentVectorRoutines().For<T>().rows.loss_gradient;
    const auto read = LossRowReader<T>(node, last == 3);
    return Kernel{[=](const Buffers& buffers) {
      logits.ForEachRow([&](int64_t row, int /*part*/) {
        gradient(read(buffers, row), buffers.in<T>(last)[row],
                 buffers.out<T>() + row * logits.width);
      });
    }};
  });
}

}  // namespace refluid::cpu
