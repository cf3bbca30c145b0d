#include <array>

#include "paddle/backends/cpu/workspace.h"
#include "paddle/backends/cuda/kernels/binders.h"
#include "paddle/backends/cuda/kernels/element_types.h"
#include "paddle/backends/cuda/kernels/launch.h"
#include "paddle/backends/cuda/kernels/loop.h"
#include "paddle/backends/cuda/kernels/rows.h"
#include "paddle/graph/fused_primitives.h"

namespace refluid::cuda {
namespace {

// Two passes, because the mean of squares cancels badly when the mean is large.
template <typename T>
struct RowMoments {
  REFLUID_DEVICE RowMoments(const Block& block, const Rows& rows, const T* x, T added)
      : width(static_cast<T>(rows.width())), epsilon(added) {
    sum = rows.Sum<T>(block, [&](const Cell& cell) { return x[cell.index]; });
    squares = rows.Sum<T>(block, [&](const Cell& cell) {
      const T deviation = x[cell.index] - Mean(cell);
      return deviation * deviation;
    });
  }

  REFLUID_DEVICE T Mean(const Cell& cell) const { return sum[cell.thread] / width; }
  REFLUID_DEVICE T InverseDeviation(const Cell& cell) const {
    return 1 / scalar::Sqrt(squares[cell.thread] / width + epsilon);
  }
  REFLUID_DEVICE T Normalize(const Cell& cell, T x) const {
    return (x - Mean(cell)) * InverseDeviation(cell);
  }

  T width;
  T epsilon;
  PerThread<T> sum;
  PerThread<T> squares;
};

template <typename T>
struct NormalizeRows {
  REFLUID_DEVICE void operator()(const Block& block) const {
    if (residual != nullptr) {
      rows.ForEachCell(block, [&](const Cell& cell) {
        T added = x[cell.index];
        if (keep != nullptr) added = keep[cell.index] ? added * keep_scale : 0;
        sum[cell.index] = residual[cell.index] + added;
      });
    }
    const T* const input = residual != nullptr ? sum : x;
    const RowMoments<T> moments(block, rows, input, epsilon);
    rows.ForEachCell(block, [&](const Cell& cell) {
      out[cell.index] =
          moments.Normalize(cell, input[cell.index]) * scale[cell.column] + bias[cell.column];
    });
  }

  Rows rows;
  T epsilon;
  T keep_scale;
  const T* x;
  const T* scale;
  const T* bias;
  const T* residual;  // Or null, as is the sum then.
  const bool* keep;   // Or null.
  T* out;
  T* sum;
};

// With n the normalized x and h = g * scale, x's gradient is
//   (h - mean(h) - n * mean(h * n)) / deviation.
// A row kernel finds each row's numbers. One loop then gives this and the sums over the rows.
enum GradientInput { kX, kScale, kG, kMean, kInverseDeviation, kMeanH, kMeanHN, kInputCount };

template <typename T>
struct MeasureRows {
  REFLUID_DEVICE void operator()(const Block& block) const {
    const RowMoments<T> moments(block, rows, x, epsilon);
    const auto h = [&](const Cell& cell) { return g[cell.index] * scale[cell.column]; };
    const PerThread<T> sum_h = rows.Sum<T>(block, h);
    const PerThread<T> sum_hn = rows.Sum<T>(
        block, [&](const Cell& cell) { return h(cell) * moments.Normalize(cell, x[cell.index]); });
    rows.ForEachRow(block, [&](const Cell& cell) {
      mean[cell.row] = moments.Mean(cell);
      inverse_deviation[cell.row] = moments.InverseDeviation(cell);
      mean_h[cell.row] = sum_h[cell.thread] / moments.width;
      mean_hn[cell.row] = sum_hn[cell.thread] / moments.width;
    });
  }

  Rows rows;
  T epsilon;
  const T* x;
  const T* scale;
  const T* g;
  T* mean;
  T* inverse_deviation;
  T* mean_h;
  T* mean_hn;
};

Loop GradientLoop(DType dtype, const Rows& rows) {
  Formula formula = {std::vector(kInputCount, dtype)};
  const auto subtract = [&](int a, int b) {
    return formula.Apply(MapFunction::kSubtract, dtype, {a, b});
  };
  const auto multiply = [&](int a, int b) {
    return formula.Apply(MapFunction::kMultiply, dtype, {a, b});
  };
  const int n = multiply(subtract(kX, kMean), kInverseDeviation);
  const int centred = subtract(multiply(kG, kScale), kMeanH);
  const int gradient = multiply(subtract(centred, multiply(n, kMeanHN)), kInverseDeviation);
  formula.outputs = {{gradient}, {multiply(kG, n), true}, {kG, true}};

  const Shape all = {rows.count(), rows.width()};
  const Shape row = {1, rows.width()};
  const Shape column = {rows.count(), 1};
  return Loop::Broadcasting(formula, all,
                            {all, row, all, column, column, column, column, all, row, row});
}

}  // namespace

Kernel BindLayerNorm(const BoundNode& node) {
  const auto& norm = node.primitive<prim::LayerNorm>();
  const Rows rows(node.inputs[0]);
  const bool has_residual = node.inputs.size() > 3;
  const bool has_keep = node.inputs.size() > 4;
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    const auto epsilon = static_cast<T>(norm.epsilon);
    const auto keep_scale = static_cast<T>(norm.keep_scale);
    return Kernel{[=](const Buffers& buffers) {
      Launch(QueueOf(buffers), rows.blocks(),
             NormalizeRows<T>{rows, epsilon, keep_scale, buffers.in<T>(0), buffers.in<T>(1),
                              buffers.in<T>(2), has_residual ? buffers.in<T>(3) : nullptr,
                              has_keep ? buffers.in<bool>(4) : nullptr, buffers.out<T>(0),
                              has_residual ? buffers.out<T>(1) : nullptr});
    }};
  });
}

Kernel BindLayerNormGradient(const BoundNode& node) {
  const Rows rows(node.inputs[0]);
  const Loop loop = GradientLoop(node.input_dtype(), rows);
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    const auto epsilon = static_cast<T>(node.primitive<prim::LayerNormGradient>().epsilon);
    cpu::WorkspaceLayout layout;
    std::array<cpu::WorkspaceLayout::Array<T>, kInputCount - kMean> measures;
    for (auto& measure : measures) measure = layout.Add<T>(rows.count());
    const auto scratch = layout.Add<std::byte>(loop.workspace_bytes());
    const auto run = [=](const Buffers& buffers) {
      Launch(QueueOf(buffers), rows.blocks(),
             MeasureRows<T>{rows, epsilon, buffers.in<T>(kX), buffers.in<T>(kScale),
                            buffers.in<T>(kG), measures[0].In(buffers), measures[1].In(buffers),
                            measures[2].In(buffers), measures[3].In(buffers)});
      std::vector<std::byte*> tensors(buffers.inputs, buffers.inputs + kMean);
      for (const auto& measure : measures) tensors.push_back(buffers.workspace + measure.offset);
      tensors.insert(tensors.end(), buffers.outputs, buffers.outputs + 3);
      loop(QueueOf(buffers), tensors, scratch.In(buffers));
    };
    return Kernel{run, layout.workspace()};
  });
}

}  // namespace refluid::cuda
