#include <algorithm>
#include <cstring>
#include <numeric>

#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/loop_nest.h"
#include "paddle/backends/cpu/loop_routines.h"
#include "paddle/backends/cpu/vector/routines.h"
#include "paddle/backends/cpu/workspace.h"

// Runs a FusedLoop one cache-sized tile at a time. Each step is a call to a vector routine, and its
// result stays in a register, which here is a tile of the workspace.

namespace refluid::cpu {
namespace {

constexpr int64_t kTileElements = 1024;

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
    // A fixed-size copy compiles to vector stores. Registers have room for the overshoot.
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
        add_(FindMapRoutine(MapFunction::kAdd, DType::kFloat32, DType::kFloat32)),
        sum_(CurrentVectorRoutines().sum),
        slot_count_(loop.input_count + static_cast<int>(loop.steps.size())) {
    ChooseTiles(NumElements(shape), std::ssize(loop.steps) + std::ssize(loop.outputs));
    std::vector<DType> dtypes;
    for (const Value input : node.node.inputs) dtypes.push_back(input.dtype());
    for (const auto& step : loop.steps) dtypes.push_back(step.dtype);
    const size_t widest = SizeOf(std::ranges::max(dtypes, {}, SizeOf));
    register_bytes_ = RoundUp(tile_rows_ * tile_columns_ * widest, kAlignment) + kAlignment;

    PlanInputs(node);
    PlanOutputs(loop, node);
    PlanSteps(loop, dtypes);
    registers_ = layout_.Add<std::byte>(register_count_ * register_bytes_, parts_);
    slots_ = layout_.Add<std::byte*>(slot_count_, parts_);
    held_ = layout_.Add<Held>(std::ssize(inputs_) + std::ssize(sums_), parts_);
  }

  Workspace workspace() const { return layout_.workspace(); }

  void operator()(const Buffers& buffers) const {
    RunParts(parts_, [&](int part) { RunPart(buffers, part); });
    for (const Sum& sum : sums_) {
      float* total = buffers.out<float>(sum.output);
      std::copy_n(sum.partial.In(buffers), sum.count, total);
      for (int part = 1; part < parts_; ++part) {
        add_(total, sum.partial.In(buffers, part), nullptr, total, sum.count);
      }
    }
  }

 private:
  // A slot is where the current tile of an input or a step's result is.
  struct Input {
    int64_t element_size;
    int expanded_in;  // A register, or -1 if tiles are read in place.
    decltype(&Expand<uint8_t>) expand;
  };
  struct Step {
    MapRoutine routine;
    std::array<int, 3> operands;
    int slot;
    int held_in;  // A register, or -1 if the result is stored.
  };
  struct Store {
    int slot;
    int output;
    int64_t element_size;
  };
  struct Sum {
    int slot;
    int output;
    int64_t count;
    int held_in;
    WorkspaceLayout::Array<float> partial;
  };
  // What the register of an input or a sum holds. Tiles at the same offset can keep using it.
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
    tile_columns_ = std::clamp<int64_t>(nest_.columns(), 1, kTileElements);
    tile_rows_ = kTileElements / tile_columns_;
    const int64_t rows_for_whole_vectors = 16 / std::gcd<int64_t>(16, tile_columns_);
    if (tile_rows_ > rows_for_whole_vectors) tile_rows_ -= tile_rows_ % rows_for_whole_vectors;
    tile_rows_ = std::clamp<int64_t>(nest_.rows(), 1, tile_rows_);
    across_ = CeilDiv(nest_.columns(), tile_columns_);
    down_ = CeilDiv(nest_.rows(), tile_rows_);
    tile_count_ = nest_.slabs() * down_ * across_;
    parts_ = PartsFor(0.3 * static_cast<double>(elements * (passes + 1)), tile_count_);
  }

  void PlanInputs(const BoundNode& node) {
    for (int i = 0; i < node.inputs.size(); ++i) {
      const bool in_place = nest_.column_stride(i) == 1 &&
                            (tile_rows_ == 1 || nest_.row_stride(i) == nest_.columns());
      inputs_.push_back(
          {static_cast<int64_t>(SizeOf(node.input_dtype(i))), in_place ? -1 : register_count_++,
           VisitWidth(node.input_dtype(i), []<typename T>(T) { return &Expand<T>; })});
    }
  }

  void PlanOutputs(const prim::FusedLoop& loop, const BoundNode& node) {
    for (int i = 0; i < loop.outputs.size(); ++i) {
      const int slot = loop.outputs[i].operand;
      if (loop.outputs[i].summed) {
        const int64_t count = NumElements(node.outputs[i]);
        sums_.push_back({slot, i, count, register_count_++, layout_.Add<float>(count, parts_)});
      } else {
        stores_.push_back({slot, i, static_cast<int64_t>(SizeOf(node.output_dtype(i)))});
      }
    }
  }

  // Registers are reused as soon as their value is dead, to keep the working set in the L1 cache.
  void PlanSteps(const prim::FusedLoop& loop, const std::vector<DType>& dtypes) {
    std::vector<int> readers_left = CountReaders(loop);
    std::vector<int> register_of(slot_count_, -1);
    std::vector<int> free;
    for (const RoutineCall& call : ChooseRoutines(loop, dtypes)) {
      if (std::ranges::count(stores_, call.result, &Store::slot) == 0) {
        if (free.empty()) free.push_back(register_count_++);
        register_of[call.result] = free.back();
        free.pop_back();
      }
      Step step = {call.routine, {}, call.result, register_of[call.result]};
      for (size_t i = 0; i < call.operands.size(); ++i) {
        const int operand = call.operands[i];
        if (operand == RoutineCall::kUnused) continue;
        step.operands[i] = operand;
        if (--readers_left[operand] == 0 && register_of[operand] >= 0) {
          free.push_back(register_of[operand]);
        }
      }
      steps_.push_back(step);
    }
  }

  int64_t OffsetOf(int operand, const Tile& tile) const {
    return nest_.SlabOffset(operand, tile.slab) + tile.row * nest_.row_stride(operand) +
           tile.column * nest_.column_stride(operand);
  }

  // Adds a sum's register to the part's own copy of the result.
  void Flush(const Sum& sum, const Held& held, const float* running, float* partial) const {
    const int operand = static_cast<int>(inputs_.size()) + sum.output;
    for (int64_t row = 0; row < held.tile.rows; ++row, running += held.tile.columns) {
      float* target = partial + held.offset + row * nest_.row_stride(operand);
      if (nest_.column_stride(operand) == 0) {
        *target += sum_(running, held.tile.columns);
      } else {
        add_(target, running, nullptr, target, held.tile.columns);
      }
    }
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

  void RunPart(const Buffers& buffers, int part) const {
    std::byte** const slots = slots_.In(buffers, part);
    Held* const held_inputs = held_.In(buffers, part);
    Held* const held_sums = held_inputs + inputs_.size();
    const auto register_at = [&](int index) {
      return registers_.In(buffers, part) + index * register_bytes_;
    };
    const auto flush = [&](size_t i) {
      Flush(sums_[i], held_sums[i], reinterpret_cast<float*>(register_at(sums_[i].held_in)),
            sums_[i].partial.In(buffers, part));
    };
    std::fill_n(held_inputs, inputs_.size() + sums_.size(), Held());
    for (const Sum& sum : sums_) std::fill_n(sum.partial.In(buffers, part), sum.count, 0);
    for (const Step& step : steps_) {
      if (step.held_in >= 0) slots[step.slot] = register_at(step.held_in);
    }

    const Range tiles = PartOf(tile_count_, part, parts_);
    for (int64_t index = tiles.begin; index < tiles.end; ++index) {
      const Tile tile = TileAt(index);
      const int64_t count = tile.count();
      for (int i = 0; i < inputs_.size(); ++i) {
        const Input& input = inputs_[i];
        const int64_t offset = OffsetOf(i, tile);
        slots[i] = buffers.inputs[i] + offset * input.element_size;
        if (input.expanded_in < 0) continue;
        std::byte* const source = std::exchange(slots[i], register_at(input.expanded_in));
        if (held_inputs[i].offset != offset || held_inputs[i].tile.count() < count) {
          input.expand(source, nest_.row_stride(i), nest_.column_stride(i), tile, slots[i]);
          held_inputs[i] = {offset, tile};
        }
      }
      const int64_t position =
          (tile.slab * nest_.rows() + tile.row) * nest_.columns() + tile.column;
      for (const Store& store : stores_) {
        slots[store.slot] = buffers.outputs[store.output] + position * store.element_size;
      }

      for (const Step& step : steps_) {
        const auto [a, b, c] = step.operands;
        step.routine(slots[a], slots[b], slots[c], slots[step.slot], count);
      }

      for (size_t i = 0; i < sums_.size(); ++i) {
        Held& held = held_sums[i];
        std::byte* const running = register_at(sums_[i].held_in);
        const int64_t offset = OffsetOf(static_cast<int>(inputs_.size()) + sums_[i].output, tile);
        if (held.offset == offset && count <= held.tile.count() && ++held.tiles < kTilesPerFlush) {
          add_(running, slots[sums_[i].slot], nullptr, running, count);
        } else {
          flush(i);
          std::memcpy(running, slots[sums_[i].slot], count * sizeof(float));
          held = {offset, tile};
        }
      }
    }
    for (size_t i = 0; i < sums_.size(); ++i) flush(i);
  }

  LoopNest nest_;
  MapRoutine add_;
  float (*sum_)(const float*, int64_t);
  int slot_count_;

  int64_t tile_rows_ = 0;
  int64_t tile_columns_ = 0;
  int64_t across_ = 0;
  int64_t down_ = 0;
  int64_t tile_count_ = 0;
  int parts_ = 1;

  std::vector<Input> inputs_;
  std::vector<Step> steps_;
  std::vector<Store> stores_;
  std::vector<Sum> sums_;

  int register_count_ = 0;
  int64_t register_bytes_ = 0;
  WorkspaceLayout layout_;
  WorkspaceLayout::Array<std::byte> registers_;
  WorkspaceLayout::Array<std::byte*> slots_;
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
