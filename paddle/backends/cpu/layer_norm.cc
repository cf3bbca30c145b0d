#include <algorithm>
#include <functional>

#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/loop_nest.h"
#include "paddle/backends/cpu/vector/routines.h"
#include "paddle/backends/cpu/workspace.h"
#include "paddle/base/thread_pool.h"
#include "paddle/graph/fused_primitives.h"

namespace refluid::cpu {

Kernel BindLayerNorm(const BoundNode& node) {
  const auto& norm = node.primitive<prim::LayerNorm>();
  const int64_t width = node.inputs[0].back();
  const int64_t rows = RowCount(node.inputs[0]);
  const bool has_residual = node.inputs.size() > 3;
  const bool has_keep = node.inputs.size() > 4;
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    const auto* routines = &CurrentVectorRoutines().For<T>().rows;
    const auto epsilon = static_cast<T>(norm.epsilon);
    const auto keep_scale = static_cast<T>(norm.keep_scale);
    return Kernel{[=](const Buffers& buffers) {
      ParallelFor(rows, static_cast<double>(width + 50), [&](Range range) {
        for (int64_t at = range.begin * width; at < range.end * width; at += width) {
          const T* x = buffers.in<T>() + at;
          if (has_residual) {
            routines->add_masked(x, has_keep ? buffers.in<bool>(4) + at : nullptr, keep_scale,
                                 buffers.in<T>(3) + at, buffers.out<T>(1) + at, width);
            x = buffers.out<T>(1) + at;
          }
          routines->normalize({x, buffers.in<T>(1), width, epsilon}, buffers.in<T>(2),
                              buffers.out<T>() + at);
        }
      });
    }};
  });
}

Kernel BindLayerNormGradient(const BoundNode& node) {
  const int64_t width = node.inputs[0].back();
  const int64_t rows = RowCount(node.inputs[0]);
  const int parts = PartsFor(static_cast<double>(rows * (2 * width + 50)), rows);
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    const auto gradient = CurrentVectorRoutines().For<T>().rows.norm_gradient;
    const auto epsilon = static_cast<T>(node.primitive<prim::LayerNormGradient>().epsilon);
    WorkspaceLayout layout;
    const auto partials = layout.Add<T>(2 * width, parts);  // Of the scale's, then the bias's.
    const auto run = [=](const Buffers& buffers) {
      RunParts(parts, [&](int part) {
        T* const sums = partials.In(buffers, part);
        std::fill_n(sums, 2 * width, 0);
        const Range range = PartOf(rows, part, parts);
        for (int64_t at = range.begin * width; at < range.end * width; at += width) {
          gradient({buffers.in<T>() + at, buffers.in<T>(1), width, epsilon}, buffers.in<T>(2) + at,
                   buffers.out<T>() + at, sums, sums + width);
        }
      });
      T* const totals = partials.In(buffers);
      for (int part = 1; part < parts; ++part) {
        std::transform(totals, totals + 2 * width, partials.In(buffers, part), totals, std::plus());
      }
      std::copy_n(totals, width, buffers.out<T>(1));
      std::copy_n(totals + width, width, buffers.out<T>(2));
    };
    return Kernel{run, layout.workspace()};
  });
}

}  // namespace refluid::cpu
