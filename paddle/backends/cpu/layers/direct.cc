#include "paddle/backends/cpu/layers/direct.h"

#include <algorithm>
#include <array>

namespace refluid::cpu {
namespace {

constexpr int64_t kWholeTiles = 24;  // A multiple of every tile's height.
constexpr int64_t kBlockRows = 4 * kWholeTiles;

// That of the fewest nearly equal blocks.
int64_t BlockHeight(int64_t rows) {
  return rows == 0 ? kWholeTiles : RoundUp(CeilDiv(rows, CeilDiv(rows, kBlockRows)), kWholeTiles);
}

std::vector<Segment> WindowTerms(const ConvolutionShape& shape) {
  const WindowAxis &y = shape.y, &x = shape.x;
  const int64_t channels = shape.image_channels;
  std::vector<Segment> terms;
  for (int64_t tap = 0; tap < shape.taps(); ++tap) {
    const int64_t pixel = tap / x.taps * y.dilation * x.image + tap % x.taps * x.dilation;
    AppendSegment(terms, {pixel * channels * shape.groups, tap * channels, channels});
  }
  return terms;
}

}  // namespace

DirectLayer::DirectLayer(const BoundLayer& layer, int pieces)
    : shape_(layer.shape),
      matrix_size_(shape_.taps() * shape_.image_channels *
                   RoundUp(shape_.result_channels, layer.lanes)) {
  const std::vector<Segment> terms = WindowTerms(shape_);
  for (int piece = 0; piece < pieces; ++piece) {
    sweeps_.emplace_back(layer.routines, terms, shape_.result_channels, piece, pieces);
  }
}

void DirectLayer::FindWindows(Range pixels, int64_t image_start, int64_t* offsets) const {
  const WindowAxis &y = shape_.y, &x = shape_.x;
  const int64_t pixel_size = shape_.image_channels * shape_.groups;
  for (int64_t line = pixels.begin / x.result; line * x.result < pixels.end; ++line) {
    const int64_t row = line / y.result * y.image + line % y.result * y.stride;
    const int64_t end = std::min(x.result, pixels.end - line * x.result);
    for (int64_t i = std::max<int64_t>(pixels.begin - line * x.result, 0); i < end; ++i) {
      *offsets++ = (row * x.image + i * x.stride) * pixel_size - image_start;
    }
  }
}

void DirectLayer::Compute(const LayerMemory& memory, Range pixels, int piece) const {
  const int64_t stride = shape_.result_channels * shape_.groups;
  std::array<int64_t, kBlockRows> windows;
  for (int64_t rows = 0; pixels.size() > 0; pixels.begin += rows) {
    rows = std::min(pixels.size(), BlockHeight(pixels.size()));
    FindWindows({pixels.begin, pixels.begin + rows}, memory.image_start, windows.data());
    for (int64_t group = 0; group < shape_.groups; ++group) {
      const int64_t channel = group * shape_.result_channels;
      const int64_t at = pixels.begin * stride + channel - memory.out_start;
      sweeps_[piece].Multiply(
          {.a = memory.image + group * shape_.image_channels,
           .a_rows = std::span(windows).first(rows),
           .matrix = memory.weights + group * matrix_size_,
           .next_matrix = memory.weights + (group + 1) % shape_.groups * matrix_size_,
           .c = memory.out + at,
           .c_stride = stride,
           .epilogue = memory.epilogue.At(at, channel)});
    }
  }
}

Kernel BindDirectLayer(const BoundNode& node) {
  constexpr int64_t kRowUnit = 4;
  const BoundLayer layer(node);
  const ConvolutionShape& shape = layer.shape;
  const int64_t pixels = shape.batch * shape.y.result * shape.x.result;
  // Fetching the weights takes as long as a few more pixels would.
  const double cycles = shape.Cycles(layer.lanes) +
                        0.5 * static_cast<double>(NumElements(node.inputs[Layer::kWeights]));
  const Grid grid(cycles, pixels, kRowUnit, shape.result_channels);
  const int64_t height = BlockHeight(grid.most_rows());
  return {[=, direct = DirectLayer(layer, grid.across())](const Buffers& buffers) {
    grid.Run(CeilDiv(grid.most_rows(), height), height, [&](int /*part*/, Range rows, int piece) {
      direct.Compute(layer.MemoryIn(buffers), rows, piece);
    });
  }};
}

}  // namespace refluid::cpu
