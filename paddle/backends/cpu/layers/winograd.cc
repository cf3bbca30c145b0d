#include <algorithm>

#include "paddle/backends/cpu/layers/panels.h"
#include "paddle/backends/cpu/layers/partial_sums.h"
#include "paddle/backends/cpu/layers/primitives.h"

// 3 x 3 layers with a quarter of the multiplications. A block of patches is turned into planes,
// each plane is multiplied by a matrix of its own, and the results are turned into tiles of pixels.

namespace refluid::cpu {
namespace {

using winograd::kPatch;
using winograd::kPlanes;
using winograd::kTile;

// An odd number of cache lines, so that the planes do not evict each other.
int64_t PlaneStride(int64_t elements) { return RoundUp(elements, 32) + 16; }

// The tiles that cover a convolution's results.
class Tiling {
 public:
  struct Corner {
    int64_t image;
    int64_t y;
    int64_t x;
  };

  explicit Tiling(const ConvolutionShape& shape)
      : shape_(shape),
        down_(CeilDiv(shape.y.result, kTile)),
        across_(CeilDiv(shape.x.result, kTile)),
        zeros_(std::max(shape.image_channels, shape.result_channels)) {}

  int64_t count() const { return shape_.batch * down_ * across_; }

  Corner CornerOf(int64_t tile) const {
    return {tile / across_ / down_, tile / across_ % down_ * kTile, tile % across_ * kTile};
  }

  winograd::Pixels PatchIn(const float* images, int64_t tile) const {
    const auto [image, y, x] = CornerOf(tile);
    return Square<kPatch>(images, {shape_.y.image, shape_.x.image, shape_.image_channels},
                          {image, y - shape_.y.padding, x - shape_.x.padding});
  }

  winograd::Pixels TileIn(const float* results, int64_t tile) const {
    return Square<kTile>(results, {shape_.y.result, shape_.x.result, shape_.result_channels},
                         CornerOf(tile));
  }

 private:
  template <int kSide>
  winograd::Pixels Square(const float* images, std::array<int64_t, 3> shape, Corner corner) const {
    const auto [height, width, channels] = shape;
    winograd::Pixels pixels;
    auto pixel = pixels.begin();
    for (int64_t y = corner.y; y < corner.y + kSide; ++y) {
      const int64_t line = (corner.image * height + y) * width;
      const int64_t end = 0 <= y && y < height ? width : 0;
#pragma GCC unroll 6
      for (int i = 0; i < kSide; ++i) {
        const int64_t x = corner.x + i;
        *pixel++ = 0 <= x && x < end ? images + (line + x) * channels : zeros_.data();
      }
    }
    return pixels;
  }

  ConvolutionShape shape_;
  int64_t down_;
  int64_t across_;
  std::vector<float> zeros_;
};

class WinogradLayer {
 public:
  explicit WinogradLayer(const BoundNode& node)
      : layer_(node),
        tiling_(layer_.shape),
        in_(layer_.shape.image_channels),
        out_(layer_.shape.result_channels),
        matrix_size_(node.inputs[Layer::kWeights][1]),
        patch_stride_(PlaneStride(kMaxTiles * in_)),
        tile_stride_(PlaneStride(kMaxTiles * out_)),
        grid_(layer_.shape.Cycles(layer_.lanes) / 3, tiling_.count(), 1, out_) {
    const Segment all = {0, 0, in_};
    for (int piece = 0; piece < grid_.across(); ++piece) {
      sweeps_.emplace_back(layer_.routines, std::span(&all, 1), out_, piece, grid_.across());
    }
    for (int64_t tile = 0; tile < kMaxTiles; ++tile) rows_.push_back(tile * in_);
    patch_planes_ = layout_.Add<float>(kPlanes * patch_stride_, grid_.parts());
    tile_planes_ = layout_.Add<float>(kPlanes * tile_stride_, grid_.parts());
  }

  Workspace workspace() const { return layout_.workspace(); }

  void operator()(const Buffers& buffers) const {
    const int64_t blocks =
        1 + CeilDiv(std::max<int64_t>(grid_.most_rows() - kMaxTiles, 0), kUsualTiles);
    grid_.Run(blocks, kUsualTiles, [&](int part, Range tiles, int piece) {
      ConvolveBlock(buffers, part, tiles, sweeps_[piece]);
    });
  }

 private:
  // The last block may be larger, since a small one would read all the weights for little.
  static constexpr int64_t kUsualTiles = 24;
  static constexpr int64_t kMaxTiles = 36;

  void WriteTile(const Buffers& buffers, int64_t tile, const float* planes, Range channels) const {
    const auto [image, y, x] = tiling_.CornerOf(tile);
    const int64_t height = layer_.shape.y.result;
    const int64_t width = layer_.shape.x.result;
    const int64_t at = ((image * height + y) * width + x) * out_ + channels.begin;
    layer_.routines.planes_to_tile(
        {.planes = planes + channels.begin,
         .plane_stride = tile_stride_,
         .channels = channels.size(),
         .out = buffers.out<float>() + at,
         .row_stride = width * out_,
         .pixel_stride = out_,
         .rows = std::min<int64_t>(kTile, height - y),
         .columns = std::min<int64_t>(kTile, width - x),
         .epilogue = layer_.MemoryIn(buffers).epilogue.At(at, channels.begin)});
  }

  void ConvolveBlock(const Buffers& buffers, int part, Range tiles, const PanelSweep& sweep) const {
    float* const patch_planes = patch_planes_.In(buffers, part);
    float* const tile_planes = tile_planes_.In(buffers, part);
    const float* const weights = buffers.in<float>(Layer::kWeights);
    for (int64_t i = 0; i < tiles.size(); ++i) {
      layer_.routines.patch_to_planes(
          tiling_.PatchIn(buffers.in<float>(Layer::kImage), tiles.begin + i), {0, in_},
          patch_planes + i * in_, patch_stride_);
    }
    for (int plane = 0; plane < kPlanes; ++plane) {
      sweep.Multiply({.a = patch_planes + plane * patch_stride_,
                      .a_rows = std::span(rows_).first(tiles.size()),
                      .matrix = weights + plane * matrix_size_,
                      .next_matrix = weights + (plane + 1) % kPlanes * matrix_size_,
                      .c = tile_planes + plane * tile_stride_,
                      .c_stride = out_});
    }
    for (int64_t i = 0; i < tiles.size(); ++i) {
      WriteTile(buffers, tiles.begin + i, tile_planes + i * out_, sweep.columns());
    }
  }

  BoundLayer layer_;
  Tiling tiling_;
  int64_t in_;  // Channels.
  int64_t out_;
  int64_t matrix_size_;
  int64_t patch_stride_;
  int64_t tile_stride_;
  Grid grid_;
  std::vector<PanelSweep> sweeps_;
  std::vector<int64_t> rows_;
  WorkspaceLayout layout_;
  WorkspaceLayout::Array<float> patch_planes_;
  WorkspaceLayout::Array<float> tile_planes_;
};

// The gradient of each plane's matrix is a sum over the tiles: the patch times the tile's gradient.
class WinogradWeightGradient {
 public:
  explicit WinogradWeightGradient(const ConvolutionShape& shape)
      : routines_(CurrentVectorRoutines()),
        tiling_(shape),
        in_(shape.image_channels),
        out_(shape.result_channels),
        panel_edges_(PanelEdges(*routines_.layers, out_)),
        patch_stride_(PlaneStride(kBlockTiles * in_)),
        tile_stride_(PlaneStride(kBlockTiles * panel_edges_.back())),
        sums_(layout_, kPlanes * in_ * out_,
              PartsFor(shape.Cycles(routines_.float32.lanes) / 3, tiling_.count())),
        patch_planes_(layout_.Add<float>(kPlanes * patch_stride_, sums_.parts())),
        tile_planes_(layout_.Add<float>(kPlanes * tile_stride_, sums_.parts())) {
    for (int64_t channel = 0; channel < in_; ++channel) {
      a_rows_.push_back(channel);
      c_rows_.push_back(channel * out_);
    }
  }

  Workspace workspace() const { return layout_.workspace(); }

  void operator()(const Buffers& buffers) const {
    sums_.Compute(buffers, [&](int part, float* sums) {
      const Range mine = PartOf(tiling_.count(), part, sums_.parts());
      for (int64_t tile = mine.begin; tile < mine.end; tile += kBlockTiles) {
        AddBlock(buffers, part, {tile, std::min(tile + kBlockTiles, mine.end)}, sums);
      }
    });
  }

 private:
  static constexpr int64_t kBlockTiles = 48;

  void AddBlock(const Buffers& buffers, int part, Range tiles, float* sums) const {
    float* const patch_planes = patch_planes_.In(buffers, part);
    float* const tile_planes = tile_planes_.In(buffers, part);
    for (int64_t i = 0; i < tiles.size(); ++i) {
      routines_.layers->patch_to_planes(tiling_.PatchIn(buffers.in<float>(0), tiles.begin + i),
                                        {0, in_}, patch_planes + i * in_, patch_stride_);
      // Straight into panels.
      const winograd::Pixels tile = tiling_.TileIn(buffers.in<float>(1), tiles.begin + i);
      for (auto edge = panel_edges_.begin(); edge + 1 != panel_edges_.end(); ++edge) {
        routines_.layers->tile_to_planes(
            tile, {edge[0], std::min(edge[1], out_)},
            tile_planes + edge[0] * kBlockTiles + i * (edge[1] - edge[0]), tile_stride_);
      }
    }
    const Segment all = {0, 0, tiles.size()};
    for (int plane = 0; plane < kPlanes; ++plane) {
      routines_.float32.multiply({.a = patch_planes + plane * patch_stride_,
                                  .a_rows = a_rows_.data(),
                                  .a_step = in_,
                                  .segments = {&all, 1},
                                  .packed_b = tile_planes + plane * tile_stride_,
                                  .depth = kBlockTiles,
                                  .c = sums + plane * in_ * out_,
                                  .c_rows = c_rows_.data(),
                                  .rows = in_,
                                  .columns = out_,
                                  .accumulate = true});
    }
  }

  VectorRoutines routines_;
  Tiling tiling_;
  int64_t in_;  // Channels.
  int64_t out_;
  std::vector<int64_t> panel_edges_;
  int64_t patch_stride_;
  int64_t tile_stride_;
  WorkspaceLayout layout_;
  PartialSums sums_;
  WorkspaceLayout::Array<float> patch_planes_;
  WorkspaceLayout::Array<float> tile_planes_;
  std::vector<int64_t> a_rows_;
  std::vector<int64_t> c_rows_;
};

}  // namespace

Kernel BindWinogradLayer(const BoundNode& node) { return KernelOf(WinogradLayer(node)); }

Kernel BindWinogradWeightGradient(const BoundNode& node) {
  return KernelOf(WinogradWeightGradient(WeightGradient::ShapeOf(node)));
}

}  // namespace refluid::cpu
