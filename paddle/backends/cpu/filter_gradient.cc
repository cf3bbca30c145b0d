#include <algorithm>
#include <map>

#include "paddle/backends/cpu/convolution_shape.h"
#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/vector/routines.h"
#include "paddle/backends/cpu/workspace.h"

// The gradient of a convolution's filter: a product with a row for each tap and image channel, a
// column for each result channel, and a sum over the result's pixels. Each thread sums its own
// lines of the result. Taps that stay inside the image at the same pixels form one product.

namespace refluid::cpu {
namespace {

// The taps of one axis, by the result positions [begin, end) at which they are inside the image.
std::map<std::pair<int64_t, int64_t>, std::vector<int64_t>> TapsByReach(const WindowAxis& axis) {
  std::map<std::pair<int64_t, int64_t>, std::vector<int64_t>> taps;
  for (int64_t tap = 0; tap < axis.taps; ++tap) {
    int64_t begin = 0;
    while (begin < axis.result && axis.ImagePosition(begin, tap) < 0) ++begin;
    int64_t end = begin;
    while (end < axis.result && axis.ImagePosition(end, tap) < axis.image) ++end;
    if (begin < end) taps[{begin, end}].push_back(tap);
  }
  return taps;
}

template <typename T>
class FilterGradient {
 public:
  explicit FilterGradient(const ConvolutionShape& shape)
      : shape_(shape),
        routines_(CurrentVectorRoutines().For<T>()),
        pixel_size_(shape.image_channels * shape.groups),
        lines_(shape.batch * shape.y.result),
        padded_columns_(RoundUp(shape.result_channels, routines_.lanes)),
        group_size_(shape.taps() * shape.image_channels * padded_columns_) {
    const auto across = TapsByReach(shape.x);
    for (const auto& [rows, taps_y] : TapsByReach(shape.y)) {
      for (const auto& [columns, taps_x] : across) {
        TapClass& taps = classes_.emplace_back(
            TapClass{{rows.first, rows.second}, {columns.first, columns.second}});
        for (const int64_t tap_y : taps_y) {
          for (const int64_t tap_x : taps_x) AddTap(tap_y, tap_x, taps);
        }
      }
    }
    // About as many pixels as keep one packed panel in the L1 cache.
    lines_at_once_ = CeilDiv(1024 / sizeof(T), shape.x.result);
    parts_ = PartsFor(shape.Cycles(routines_.lanes), lines_);
    partials_ = layout_.Add<T>(shape.groups * group_size_, parts_);
    packed_ = layout_.Add<T>(lines_at_once_ * shape.x.result * padded_columns_, parts_);
    segments_ = layout_.Add<Segment>(lines_at_once_, parts_);
  }

  Workspace workspace() const { return layout_.workspace(); }

  void operator()(const Buffers& buffers) const {
    RunParts(parts_, [&](int part) {
      std::fill_n(partials_.In(buffers, part), shape_.groups * group_size_, 0);
      const Range lines = PartOf(lines_, part, parts_);
      for (int64_t line = lines.begin; line < lines.end; line += lines_at_once_) {
        for (int64_t group = 0; group < shape_.groups; ++group) {
          SumLines(buffers, part, group, {line, std::min(line + lines_at_once_, lines.end)});
        }
      }
    });
    ParallelFor(shape_.groups * shape_.result_channels,
                static_cast<double>(shape_.taps() * shape_.image_channels * parts_),
                [&](Range filters) { AddPartials(buffers, filters); });
  }

 private:
  struct TapClass {
    Range rows;  // Of the result.
    Range columns;
    std::vector<int64_t> sources;  // What each row reads at the first of those pixels.
    std::vector<int64_t> targets;
  };

  void AddTap(int64_t tap_y, int64_t tap_x, TapClass& taps) const {
    const int64_t pixel = shape_.y.ImagePosition(taps.rows.begin, tap_y) * shape_.x.image +
                          shape_.x.ImagePosition(taps.columns.begin, tap_x);
    for (int64_t channel = 0; channel < shape_.image_channels; ++channel) {
      taps.sources.push_back(pixel * pixel_size_ + channel);
      taps.targets.push_back((channel * shape_.taps() + tap_y * shape_.x.taps + tap_x) *
                             padded_columns_);
    }
  }

  void SumLines(const Buffers& buffers, int part, int64_t group, Range lines) const {
    const WindowAxis& y = shape_.y;
    const WindowAxis& x = shape_.x;
    const int64_t result_pixel_size = shape_.result_channels * shape_.groups;
    const int64_t depth = lines.size() * x.result;
    T* const packed = packed_.In(buffers, part);
    routines_.pack({.b = buffers.in<T>(1) + lines.begin * x.result * result_pixel_size +
                         group * shape_.result_channels,
                    .row_stride = result_pixel_size,
                    .column_stride = 1,
                    .rows = depth,
                    .columns = shape_.result_channels,
                    .packed_b = packed,
                    .first_row = 0,
                    .depth = depth});

    Segment* const segments = segments_.In(buffers, part);
    for (const TapClass& taps : classes_) {
      Segment* end = segments;
      int64_t image = lines.begin / y.result;
      int64_t row = lines.begin % y.result;
      for (int64_t line = 0; line < lines.size(); ++line) {
        if (taps.rows.begin <= row && row < taps.rows.end) {
          *end++ = {(image * y.image + (row - taps.rows.begin) * y.stride) * x.image * pixel_size_,
                    line * x.result + taps.columns.begin, taps.columns.size()};
        }
        if (++row == y.result) std::tie(image, row) = std::pair(image + 1, 0);
      }
      routines_.multiply({.a = buffers.in<T>(0) + group * shape_.image_channels,
                          .a_rows = taps.sources.data(),
                          .a_step = x.stride * pixel_size_,
                          .segments = {segments, end},
                          .packed_b = packed,
                          .depth = depth,
                          .c = partials_.In(buffers, part) + group * group_size_,
                          .c_rows = taps.targets.data(),
                          .rows = std::ssize(taps.sources),
                          .columns = padded_columns_,
                          .accumulate = true});
    }
  }

  // Also transposes, since a filter is a column of the partial sums.
  void AddPartials(const Buffers& buffers, Range filters) const {
    const int64_t size = shape_.taps() * shape_.image_channels;
    for (int64_t filter = filters.begin; filter < filters.end; ++filter) {
      T* const out = buffers.out<T>() + filter * size;
      const int64_t column =
          filter / shape_.result_channels * group_size_ + filter % shape_.result_channels;
      std::fill_n(out, size, 0);
      for (int part = 0; part < parts_; ++part) {
        const T* const partial = partials_.In(buffers, part) + column;
        for (int64_t i = 0; i < size; ++i) out[i] += partial[i * padded_columns_];
      }
    }
  }

  ConvolutionShape shape_;
  TypedRoutines<T> routines_;
  int64_t pixel_size_;
  int64_t lines_;
  int64_t padded_columns_;
  int64_t group_size_;
  int64_t lines_at_once_ = 1;
  int parts_ = 1;
  std::vector<TapClass> classes_;
  WorkspaceLayout layout_;
  WorkspaceLayout::Array<T> partials_;
  WorkspaceLayout::Array<T> packed_;
  WorkspaceLayout::Array<Segment> segments_;
};

}  // namespace

Kernel BindFilterGradient(const BoundNode& node) {
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    return KernelOf(FilterGradient<T>(ConvolutionShape(node)));
  });
}

}  // namespace refluid::cpu
