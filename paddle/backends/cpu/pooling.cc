#include <algorithm>

#include "paddle/backends/cpu/element_types.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/pool_axis.h"
#include "paddle/backends/cpu/vector/routines.h"

namespace refluid::cpu {
namespace {

// The part of the image that each output row and column covers. A window may be empty.
struct Windows {
  Windows(const BoundNode& node, const Shape& image, const Shape& result)
      : batch(image[0]),
        width(image[2]),
        channels(image[3]),
        image_size(image[1] * width * channels),
        line_size(result[2] * channels),
        rows(Along({node, 0, image, result})),
        columns(Along({node, 1, image, result})) {}

  static std::vector<Range> Along(const PoolAxis& axis) {
    std::vector<Range> windows;
    for (int64_t i = 0; i < axis.result; ++i) windows.push_back(axis.Window(i));
    return windows;
  }

  int64_t batch;
  int64_t width;
  int64_t channels;
  int64_t image_size;
  int64_t line_size;
  std::vector<Range> rows;
  std::vector<Range> columns;
};

// Calls visit(offset in the result, offset in the image, weight) for each pixel of each window of
// one image. A `fixed_area` of 0 averages over the pixels that are inside.
template <typename T, typename Visitor>
void ForEachTap(const Windows& windows, int64_t fixed_area, const Visitor& visit) {
  int64_t at = 0;
  for (const Range rows : windows.rows) {
    for (const Range columns : windows.columns) {
      const T weight =
          1 / static_cast<T>(fixed_area > 0 ? fixed_area : rows.size() * columns.size());
      for (int64_t y = rows.begin; y < rows.end; ++y) {
        for (int64_t x = columns.begin; x < columns.end; ++x) {
          visit(at, (y * windows.width + x) * windows.channels, weight);
        }
      }
      at += windows.channels;
    }
  }
}

}  // namespace

Kernel BindMaxPool(const BoundNode& node) {
  const Windows windows(node, node.inputs[0], node.outputs[0]);
  const int64_t height = std::ssize(windows.rows);
  const double cycles = static_cast<double>(windows.image_size) / static_cast<double>(height);
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    return Kernel{[=, pool = CurrentVectorRoutines().For<T>().max_pool](const Buffers& buffers) {
      ParallelFor(windows.batch * height, cycles, [&](Range lines) {
        for (int64_t line = lines.begin; line < lines.end; ++line) {
          pool({buffers.in<T>() + line / height * windows.image_size, windows.width,
                windows.channels, windows.rows[line % height], windows.columns,
                buffers.out<T>(0) + line * windows.line_size,
                buffers.out<LaneIndex<T>>(1) + line * windows.line_size});
        }
      });
    }};
  });
}

Kernel BindAveragePool(const BoundNode& node) {
  const auto& pool = node.primitive<prim::AveragePool>();
  const bool transposed = pool.transposed;
  const Windows windows(node, transposed ? node.outputs[0] : node.inputs[0],
                        transposed ? node.inputs[0] : node.outputs[0]);
  const int64_t fixed_area = pool.exclusive ? 0 : NumElements(Shape{node.sizes[0], node.sizes[1]});
  const int64_t result_size = std::ssize(windows.rows) * windows.line_size;
  const int64_t in_size = transposed ? result_size : windows.image_size;
  const int64_t out_size = transposed ? windows.image_size : result_size;
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    const auto average = [=](const T* in, T* out) {
      std::fill_n(out, out_size, 0);
      ForEachTap<T>(windows, fixed_area, [&](int64_t to, int64_t from, T weight) {
        if (transposed) std::swap(to, from);
        ArrayView<T>(out + to, windows.channels) +=
            weight * ConstArrayView<T>(in + from, windows.channels);
      });
    };
    return Kernel{[=, batch = windows.batch](const Buffers& buffers) {
      ParallelFor(batch, static_cast<double>(in_size + out_size), [&](Range images) {
        for (int64_t image = images.begin; image < images.end; ++image) {
          average(buffers.in<T>() + image * in_size, buffers.out<T>() + image * out_size);
        }
      });
    }};
  });
}

}  // namespace refluid::cpu
