#include <algorithm>
#include <cstring>
#include <limits>

#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/line_walk.h"
#include "paddle/backends/cpu/loop_nest.h"
#include "paddle/backends/cpu/vector/routines.h"
#include "paddle/backends/cpu/workspace.h"

// Reductions reuse the element-wise routines, so they need no code for each type.

namespace refluid::cpu {
namespace {

using Kind = prim::Reduce::Kind;

struct Combiner {
  Combiner(Kind kind, DType dtype) : element_size(static_cast<int64_t>(SizeOf(dtype))) {
    using enum MapFunction;
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    const auto index = static_cast<size_t>(kind);
    combine = FindMapRoutine(std::array{kAdd, kMultiply, kMaximum, kMinimum}[index], dtype, dtype);
    const double lowest = dtype == DType::kBool ? 0 : -kInfinity;
    const double neutral = std::array{0.0, 1.0, lowest, kInfinity}[index];
    FindMapRoutine(kConvert, DType::kFloat64, dtype)(&neutral, nullptr, nullptr, &identity, 1);
    if (kind == Kind::kSum && dtype == DType::kFloat32) sum = CurrentVectorRoutines().sum;
  }

  // Combines `count` contiguous elements into *total. `scratch` has room for half of them.
  void FoldRun(const std::byte* run, int64_t count, std::byte* scratch, std::byte* total) const {
    if (sum != nullptr) {
      *reinterpret_cast<float*>(total) += sum(reinterpret_cast<const float*>(run), count);
      return;
    }
    for (; count > 0; count /= 2, run = scratch) {
      if (count % 2 == 1) combine(total, run + (count - 1) * element_size, nullptr, total, 1);
      combine(run, run + count / 2 * element_size, nullptr, scratch, count / 2);
    }
  }

  int64_t element_size;
  MapRoutine combine;
  uint64_t identity = 0;
  float (*sum)(const float*, int64_t) = nullptr;
};

}  // namespace

Kernel BindReduce(const BoundNode& node) {
  const Kind kind = node.primitive<prim::Reduce>().kind;
  const Shape& shape = node.inputs[0];
  const Shape& result = node.outputs[0];
  const int64_t results = NumElements(result);
  if (kind == Kind::kSum && node.input_dtype() == DType::kFloat32 &&
      prim::FusedLoop::SuitsSum(result)) {
    prim::FusedLoop loop;
    loop.input_count = 1;
    loop.outputs = {{0, true}};
    return BindLoop(loop, shape, node);
  }

  Shape reduced_sizes = shape;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (result[axis] == shape[axis]) reduced_sizes[axis] = 1;
  }
  const LoopNest kept(result, {StridesOf(shape)});
  const LoopNest reduced(reduced_sizes, {StridesOf(shape)});
  const Combiner combiner(kind, node.input_dtype());
  const int64_t size = combiner.element_size;
  const int parts = PartsFor(static_cast<double>(NumElements(shape)), results);
  WorkspaceLayout layout;
  const auto scratch = layout.Add<std::byte>(reduced.columns() / 2 * size, parts);

  // Computes `count` neighbouring results. Either they or the reduced elements are contiguous in x.
  const auto reduce = [=](const std::byte* x, int64_t count, std::byte* out, std::byte* spare) {
    for (int64_t i = 0; i < count; ++i) std::memcpy(out + i * size, &combiner.identity, size);
    for (int64_t line = 0; line < reduced.lines(); ++line) {
      const std::byte* run = x + reduced.LineOffset(0, line) * size;
      if (kept.column_stride(0) == 1 && results > 1) {
        for (int64_t i = 0; i < reduced.columns(); ++i) {
          combiner.combine(out, run + i * reduced.column_stride(0) * size, nullptr, out, count);
        }
      } else {
        for (int64_t i = 0; i < count; ++i) {
          combiner.FoldRun(run + i * kept.column_stride(0) * size, reduced.columns(), spare,
                           out + i * size);
        }
      }
    }
  };
  const auto run = [=](const Buffers& buffers) {
    RunParts(parts, [&](int part) {
      ForEachLineOf(PartOf(results, part, parts), kept.columns(), [&](int64_t line, Range columns) {
        const int64_t from = kept.LineOffset(0, line) + columns.begin * kept.column_stride(0);
        const int64_t to = line * kept.columns() + columns.begin;
        reduce(buffers.in() + from * size, columns.size(), buffers.out() + to * size,
               scratch.In(buffers, part));
      });
    });
  };
  return {run, layout.workspace()};
}

Kernel BindCumulativeSum(const BoundNode& node) {
  const Combiner adder(Kind::kSum, node.input_dtype());
  const Shape shape = node.inputs[0];
  const int64_t row_bytes = shape[2] * adder.element_size;
  return {[=](const Buffers& buffers) {
    ParallelFor(shape[1] == 0 ? 0 : shape[0], 10.0 * static_cast<double>(shape[1] * shape[2]),
                [&](Range slabs) {
                  for (int64_t slab = slabs.begin; slab < slabs.end; ++slab) {
                    const std::byte* x = buffers.in() + slab * shape[1] * row_bytes;
                    std::byte* out = buffers.out() + slab * shape[1] * row_bytes;
                    std::memcpy(out, x, row_bytes);
                    for (int64_t at = row_bytes; at < shape[1] * row_bytes; at += row_bytes) {
                      adder.combine(out + at - row_bytes, x + at, nullptr, out + at, shape[2]);
                    }
                  }
                });
  }};
}

}  // namespace refluid::cpu
