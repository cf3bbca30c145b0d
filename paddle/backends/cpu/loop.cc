#include <algorithm>
#include <cstring>
#include <numeric>

#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/loop_nest.h"
#include "paddle/backends/cpu/loop_program.h"
#include "paddle/backends/cpu/shared_work.h"
#include "paddle/backends/cpu/vector/routines.h"
#include "paddle/backends/cpu/workspace.h"

// Runs a FusedLoop one tile at a time. Its program needs every operand to be contiguous, so a tile
// of a broadcast input is written out first, and a sum has a tile of running totals.

namespace refluid::cpu {
namespace {

// In elements. A tile is longer than usual where that makes it whole strips, or whole rows.
constexpr int64_t kUsualTile = 1024;
constexpr int64_t kLongestTile = 2048;

constexpr int64_t kWidestElement = 8;

// Moving the running sums out this often bounds their rounding error.
constexpr int kTilesPerFlush = 64;

// Whole rows of a slab, or a piece of one row: either way, contiguous in the full shape.
struct Tile {
  int64_t slab;
  int64_t row;
  int64_t column;
  int64_t rows;
  int64_t columns;
  int64_t count() const { return rows * columns; }
};

// Fills `to` with the tile of an operand whose strides may be 0.
template <typename T>
void Expand(const std::byte* from, int64_t row_stride, int64_t column_stride, const Tile& tile,
            std::byte* to) {
  for (int64_t row = 0; row < tile.rows; ++row) {
    const std::byte* source = from + row * row_stride * sizeof(T);
    std::byte* target = to + row * tile.columns * sizeof(T);
    if (column_stride != 0) {
      std::memcpy(target, source, tile.columns * sizeof(T));
      continue;
    }
    // A fixed-size copy compiles to vector stores. There is room for the overshoot.
    std::array<T, kAlignment / sizeof(T)> repeated;
    std::memcpy(repeated.data(), source, sizeof(T));
    repeated.fill(repeated[0]);
    for (int64_t column = 0; column < tile.columns; column += repeated.size()) {
      std::memcpy(target + column * sizeof(T), repeated.data(), kAlignment);
    }
  }
}

class TiledLoop {
 public:
  TiledLoop(const prim::FusedLoop& loop, const Shape& shape, const BoundNode& node)
      : nest_(shape, OperandStrides(shape, node)),
        routines_(CurrentVectorRoutines()),
        add_(FindMapRoutine(MapFunction::kAdd, DType::kFloat32, DType::kFloat32)),
        strip_(kStripVectors * routines_.float32.lanes) {
    std::vector<DType> dtypes;
    for (const Value input : node.node.inputs) dtypes.push_back(input.dtype());
    program_ = CompileLoop(loop, std::move(dtypes));
    ChooseTiles(NumElements(shape), std::ssize(loop.steps) + std::ssize(loop.outputs));
    PlanInputs(node);
    PlanOutputs(loop, node);
    operand_count_ = loop.input_count + static_cast<int>(loop.outputs.size());
    strips_ = layout_.Add<std::byte>(program_.buffer_count * strip_ * kWidestElement, parts_);
    slots_ = layout_.Add<Slot>(operand_count_ + program_.buffer_count, parts_);
    held_ = layout_.Add<Held>(operand_count_, parts_);
  }

  Workspace workspace() const { return layout_.workspace(); }

  void operator()(const Buffers& buffers) const {
    // Sums would round differently if tiles changed hands.
    ShareItems(parts_, tile_count_, sums_.empty() ? cycles_ : 0,
               [&](Share& share) { RunPart(buffers, share); });
    for (const Sum& sum : sums_) {
      float* total = buffers.out<float>(sum.output);
      std::copy_n(sum.partial.In(buffers), sum.count, total);
      for (int part = 1; part < parts_; ++part) {
        add_(total, sum.partial.In(buffers, part), nullptr, total, sum.count);
      }
    }
  }

 private:
  struct Input {
    enum Access { kInPlace, kOneNumber, kExpanded };  // For each tile.
    Access access;
    int64_t element_size;
    decltype(&Expand<uint8_t>) expand;
    WorkspaceLayout::Array<std::byte> expanded;
  };
  struct Store {
    int output;
    int64_t element_size;
  };
  struct Sum {
    int output;
    int64_t count;
    WorkspaceLayout::Array<float> partial;  // The part's own copy of the result.
    WorkspaceLayout::Array<float> running;  // A tile.
  };
  // What an expanded input or a running sum holds. Tiles at the same offset can keep using it.
  struct Held {
    int64_t offset = -1;
    Tile tile = {};
    int tiles = 0;
  };

  static std::vector<Shape> OperandStrides(const Shape& shape, const BoundNode& node) {
    std::vector<Shape> strides;
    for (const auto* shapes : {&node.inputs, &node.outputs}) {
      for (const Shape& operand : *shapes) {
        strides.push_back(BroadcastStrides(operand, shape.size()));
      }
    }
    return strides;
  }

  void ChooseTiles(int64_t elements, int64_t passes) {
    tile_columns_ = std::clamp<int64_t>(nest_.columns(), 1, kLongestTile);
    for (const int64_t whole : {int64_t{1}, routines_.float32.lanes, strip_}) {
      const int64_t unit = whole / std::gcd(whole, tile_columns_);
      if (unit * tile_columns_ > kLongestTile) break;
      tile_rows_ = unit * std::max<int64_t>(kUsualTile / (unit * tile_columns_), 1);
    }
    tile_rows_ = std::clamp<int64_t>(nest_.rows(), 1, tile_rows_);
    across_ = CeilDiv(nest_.columns(), tile_columns_);
    down_ = CeilDiv(nest_.rows(), tile_rows_);
    tile_count_ = nest_.slabs() * down_ * across_;
    cycles_ = 0.3 * static_cast<double>(elements * (passes + 1));
    parts_ = PartsFor(cycles_, tile_count_);
  }

  void PlanInputs(const BoundNode& node) {
    for (int i = 0; i < node.inputs.size(); ++i) {
      const int64_t step = nest_.column_stride(i);
      const bool is_even = tile_rows_ == 1 || nest_.row_stride(i) == step * tile_columns_;
      const auto access = !is_even    ? Input::kExpanded
                          : step == 0 ? Input::kOneNumber
                                      : Input::kInPlace;
      const auto size = static_cast<int64_t>(SizeOf(node.input_dtype(i)));
      const int64_t count = access == Input::kOneNumber ? strip_ : tile_rows_ * tile_columns_;
      inputs_.push_back({access, size,
                         VisitWidth(node.input_dtype(i), []<typename T>(T) { return &Expand<T>; }),
                         layout_.Add<std::byte>(
                             access == Input::kInPlace ? 0 : count * size + kAlignment, parts_)});
    }
  }

  void PlanOutputs(const prim::FusedLoop& loop, const BoundNode& node) {
    for (int i = 0; i < loop.outputs.size(); ++i) {
      if (loop.outputs[i].summed) {
        const int64_t count = NumElements(node.outputs[i]);
        sums_.push_back({i, count, layout_.Add<float>(count, parts_),
                         layout_.Add<float>(tile_rows_ * tile_columns_, parts_)});
      } else {
        stores_.push_back({i, static_cast<int64_t>(SizeOf(node.output_dtype(i)))});
      }
    }
  }

  int OperandOf(int output) const { return static_cast<int>(inputs_.size()) + output; }

  int64_t OffsetOf(int operand, const Tile& tile) const {
    return nest_.SlabOffset(operand, tile.slab) + tile.row * nest_.row_stride(operand) +
           tile.column * nest_.column_stride(operand);
  }

  Tile TileAt(int64_t index) const {
    Tile tile = {0, 0, 0, tile_rows_, tile_columns_};
    if (index == 0) return tile;
    tile.slab = index / across_ / down_;
    tile.row = index / across_ % down_ * tile_rows_;
    tile.column = index % across_ * tile_columns_;
    tile.rows = std::min(tile_rows_, nest_.rows() - tile.row);
    tile.columns = std::min(tile_columns_, nest_.columns() - tile.column);
    return tile;
  }

  Slot InputSlot(const Buffers& buffers, int part, int index, Tile tile) const {
    const Input& input = inputs_[index];
    const int64_t offset = OffsetOf(index, tile);
    std::byte* const source = buffers.inputs[index] + offset * input.element_size;
    if (input.access == Input::kInPlace) return {source, input.element_size};
    if (input.access == Input::kOneNumber) {
      tile = {.rows = 1, .columns = std::min(strip_, tile.count())};
    }
    std::byte* const expanded = input.expanded.In(buffers, part);
    Held& held = held_.In(buffers, part)[index];
    if (held.offset != offset || held.tile.count() < tile.count()) {
      input.expand(source, nest_.row_stride(index), nest_.column_stride(index), tile, expanded);
      held = {offset, tile};
    }
    return {expanded, input.access == Input::kOneNumber ? 0 : input.element_size};
  }

  float* SumsFor(const Buffers& buffers, int part, const Sum& sum, const Tile& tile) const {
    const int operand = OperandOf(sum.output);
    const int64_t offset = OffsetOf(operand, tile);
    if (across_ > 1 && nest_.column_stride(operand) == 1)
      return sum.partial.In(buffers, part) + offset;
    Held& held = held_.In(buffers, part)[operand];
    if (held.offset != offset || held.tile.count() < tile.count() ||
        ++held.tiles == kTilesPerFlush) {
      Flush(buffers, part, sum);
      std::fill_n(sum.running.In(buffers, part), tile.count(), 0);
      held = {offset, tile};
    }
    return sum.running.In(buffers, part);
  }

  // Adds the running sums to the partial ones.
  void Flush(const Buffers& buffers, int part, const Sum& sum) const {
    const int operand = OperandOf(sum.output);
    const auto& [offset, tile, tiles] = held_.In(buffers, part)[operand];
    const float* running = sum.running.In(buffers, part);
    for (int64_t row = 0; row < tile.rows; ++row, running += tile.columns) {
      float* target = sum.partial.In(buffers, part) + offset + row * nest_.row_stride(operand);
      if (nest_.column_stride(operand) == 0) {
        *target += routines_.sum(running, tile.columns);
      } else {
        add_(target, running, nullptr, target, tile.columns);
      }
    }
  }

  void RunTile(const Buffers& buffers, int part, const Tile& tile) const {
    Slot* const slots = slots_.In(buffers, part);
    for (int i = 0; i < inputs_.size(); ++i) slots[i] = InputSlot(buffers, part, i, tile);
    const int64_t position = (tile.slab * nest_.rows() + tile.row) * nest_.columns() + tile.column;
    for (const auto& [output, size] : stores_) {
      slots[OperandOf(output)] = {buffers.outputs[output] + position * size, size};
    }
    for (const Sum& sum : sums_) {
      slots[OperandOf(sum.output)] = {
          reinterpret_cast<std::byte*>(SumsFor(buffers, part, sum, tile)), sizeof(float)};
    }
    routines_.run_loop(program_.instructions, slots, tile.count());
  }

  void RunPart(const Buffers& buffers, Share& share) const {
    const int part = share.part();
    Slot* const slots = slots_.In(buffers, part);
    std::fill_n(held_.In(buffers, part), operand_count_, Held());
    for (const Sum& sum : sums_) std::fill_n(sum.partial.In(buffers, part), sum.count, 0);
    for (int i = 0; i < program_.buffer_count; ++i) {
      slots[operand_count_ + i] = {strips_.In(buffers, part) + i * strip_ * kWidestElement, 0};
    }

    for (Range run = share.Next(); run.size() > 0; run = share.Next()) {
      for (int64_t index = run.begin; index < run.end; ++index)
        RunTile(buffers, part, TileAt(index));
    }
    for (const Sum& sum : sums_) Flush(buffers, part, sum);
  }

  LoopNest nest_;
  const VectorRoutines& routines_;
  MapRoutine add_;
  int64_t strip_;  // In elements.
  LoopProgram program_;

  int64_t tile_rows_ = 0;
  int64_t tile_columns_ = 0;
  int64_t across_ = 0;
  int64_t down_ = 0;
  int64_t tile_count_ = 0;
  double cycles_ = 0;
  int parts_ = 1;

  std::vector<Input> inputs_;
  std::vector<Store> stores_;
  std::vector<Sum> sums_;
  int operand_count_ = 0;

  WorkspaceLayout layout_;
  WorkspaceLayout::Array<std::byte> strips_;
  WorkspaceLayout::Array<Slot> slots_;
  WorkspaceLayout::Array<Held> held_;
};

}  // namespace

Kernel BindLoop(const prim::FusedLoop& loop, const Shape& shape, const BoundNode& node) {
  return KernelOf(TiledLoop(loop, shape, node));
}

Kernel BindFusedLoop(const BoundNode& node) {
  return BindLoop(node.primitive<prim::FusedLoop>(), node.sizes, node);
}

Kernel BindMap(const BoundNode& node) {
  prim::FusedLoop loop;
  loop.input_count = static_cast<int>(node.inputs.size());
  std::vector<int> operands(loop.input_count);
  std::iota(operands.begin(), operands.end(), 0);
  loop.steps = {{node.primitive<prim::Map>().function, node.output_dtype(), operands}};
  loop.outputs = {{loop.input_count, false}};
  return BindLoop(loop, node.outputs[0], node);
}

}  // namespace refluid::cpu
