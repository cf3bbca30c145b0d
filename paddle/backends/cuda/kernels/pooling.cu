#include <limits>

#include "paddle/backends/cpu/pool_axis.h"
#include "paddle/backends/cuda/kernels/binders.h"
#include "paddle/backends/cuda/kernels/element_types.h"
#include "paddle/backends/cuda/kernels/launch.h"
#include "paddle/backends/cuda/kernels/portable/divisor.h"
#include "paddle/backends/cuda/kernels/portable/scalar_functions.h"

// A thread computes one element, so neighbouring threads read neighbouring channels.

namespace refluid::cuda {
namespace {

using cpu::PoolAxis;

// The sizes of a batch of images, channels last.
struct Images {
  struct Element {
    int64_t image;
    int64_t y;
    int64_t x;
    int64_t channel;
  };

  explicit Images(const Shape& shape) : height(shape[1]), width(shape[2]), channels(shape[3]) {}

  REFLUID_DEVICE Element At(int64_t index) const {
    const int64_t channel = channels.Peel(index);
    const int64_t x = width.Peel(index);
    const int64_t y = height.Peel(index);
    return {index, y, x, channel};
  }

  REFLUID_DEVICE int64_t IndexOf(const Element& at) const {
    return ((at.image * height.size() + at.y) * width.size() + at.x) * channels.size() + at.channel;
  }

  Divisor height;
  Divisor width;
  Divisor channels;
};

struct Windows {
  Windows(const BoundNode& node, const Shape& image_shape, const Shape& result_shape)
      : image(image_shape),
        result(result_shape),
        down(node, 0, image_shape, result_shape),
        across(node, 1, image_shape, result_shape) {}

  Images image;
  Images result;
  PoolAxis down;
  PoolAxis across;
};

// The results whose windows hold a position of the image.
REFLUID_DEVICE Range Covering(const PoolAxis& axis, int64_t position) {
  if (axis.adaptive) {
    return {position * axis.result / axis.image,
            ((position + 1) * axis.result - 1) / axis.image + 1};
  }
  const int64_t padded = position + axis.padding;
  return {padded < axis.taps ? 0 : (padded - axis.taps) / axis.stride + 1,
          scalar::Minimum(padded / axis.stride + 1, axis.result)};
}

template <typename T>
struct MaxOfWindow {
  using Index = std::conditional_t<sizeof(T) == sizeof(int64_t), int64_t, int32_t>;

  REFLUID_DEVICE void operator()(int64_t i) const {
    const auto [image, row, column, channel] = windows.result.At(i);
    const Range rows = windows.down.Window(row);
    const Range columns = windows.across.Window(column);
    const int64_t start = windows.image.IndexOf({image, 0, 0, 0});
    T best = std::numeric_limits<T>::lowest();
    int64_t where = -1;
    for (int64_t y = rows.begin; y < rows.end; ++y) {
      for (int64_t x = columns.begin; x < columns.end; ++x) {
        const int64_t at = windows.image.IndexOf({0, y, x, channel});
        const T value = images[start + at];
        if (where < 0 || value > best || IsNan(value)) {
          best = value;
          where = at;
        }
      }
    }
    maxima[i] = best;
    indices[i] = static_cast<Index>(where);
  }

  Windows windows;
  const T* images;
  T* maxima;
  Index* indices;
};

template <typename T>
struct Average {
  REFLUID_DEVICE void operator()(int64_t i) const {
    const auto [image, row, column, channel] = (transposed ? windows.image : windows.result).At(i);
    const Range rows = transposed ? Covering(windows.down, row) : windows.down.Window(row);
    const Range columns =
        transposed ? Covering(windows.across, column) : windows.across.Window(column);
    const Images& source = transposed ? windows.result : windows.image;
    T sum = 0;
    for (int64_t y = rows.begin; y < rows.end; ++y) {
      for (int64_t x = columns.begin; x < columns.end; ++x) {
        const T value = in[source.IndexOf({image, y, x, channel})];
        sum += transposed ? value / Area(y, x) : value;
      }
    }
    out[i] = transposed || sum == 0 ? sum : sum / Area(row, column);
  }

  REFLUID_DEVICE T Area(int64_t row, int64_t column) const {
    if (!exclusive) return static_cast<T>(windows.down.taps * windows.across.taps);
    const Range rows = windows.down.Window(row);
    const Range columns = windows.across.Window(column);
    return static_cast<T>((rows.end - rows.begin) * (columns.end - columns.begin));
  }

  Windows windows;
  bool exclusive;
  bool transposed;
  const T* in;
  T* out;
};

}  // namespace

Kernel BindMaxPool(const BoundNode& node) {
  const Windows windows(node, node.inputs[0], node.outputs[0]);
  const int64_t count = NumElements(node.outputs[0]);
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    return Kernel{[=](const Buffers& buffers) {
      ForEach(QueueOf(buffers), count,
              MaxOfWindow<T>{windows, buffers.in<T>(), buffers.out<T>(0),
                             buffers.out<typename MaxOfWindow<T>::Index>(1)});
    }};
  });
}

Kernel BindAveragePool(const BoundNode& node) {
  const bool exclusive = node.primitive<prim::AveragePool>().exclusive;
  const bool transposed = node.primitive<prim::AveragePool>().transposed;
  const Windows windows(node, transposed ? node.outputs[0] : node.inputs[0],
                        transposed ? node.inputs[0] : node.outputs[0]);
  const int64_t count = NumElements(node.outputs[0]);
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    return Kernel{[=](const Buffers& buffers) {
      ForEach(QueueOf(buffers), count,
              Average<T>{windows, exclusive, transposed, buffers.in<T>(), buffers.out<T>()});
    }};
  });
}

}  // namespace refluid::cuda
