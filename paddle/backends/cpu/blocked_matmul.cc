#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "paddle/backends/cpu/cache.h"
#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/matmul_shape.h"
#include "paddle/backends/cpu/shared_work.h"
#include "paddle/backends/cpu/vector/routines.h"
#include "paddle/backends/cpu/workspace.h"

// A product is cut into a piece for each thread, and a piece into blocks. A block of B is packed
// and stays in the L2 cache while the rows of A go by it, a few at a time.

namespace refluid::cpu {
namespace {

// The fewest equal blocks of at most about `limit`, in multiples of `unit`.
int64_t BlockSize(int64_t size, int64_t limit, int64_t unit) {
  return size == 0 ? unit : RoundUp(CeilDiv(size, CeilDiv(size, limit)), unit);
}

Range PieceOf(int64_t size, int64_t unit, int piece, int pieces) {
  if (pieces == 1) return {0, size};
  const Range units = PartOf(CeilDiv(size, unit), piece, pieces);
  return {units.begin * unit, std::min(units.end * unit, size)};
}

// It is empty past the end.
Range BlockOf(Range whole, int64_t index, int64_t size) {
  const int64_t begin = std::min(whole.begin + index * size, whole.end);
  return {begin, std::min(begin + size, whole.end)};
}

template <typename T>
Rows<T> Rectangle(const T* matrix, int64_t stride, Range rows, Range columns) {
  return {matrix + rows.begin * stride + columns.begin, stride, rows.size(), columns.size()};
}

template <typename T>
class BlockedMatMul {
 public:
  BlockedMatMul(MatMulShape shape, DType dtype)
      : shape_(std::move(shape)),
        routines_(CurrentVectorRoutines().For<T>()),
        add_(FindMapRoutine(MapFunction::kAdd, dtype, dtype)),
        cycles_(0.5 * static_cast<double>(shape_.count) *
                static_cast<double>(shape_.m + kPackCost) *
                static_cast<double>(CeilDiv(shape_.n, routines_.lanes)) *
                static_cast<double>(shape_.k)),
        // Read in place, a transposed A would need one cache line for each term.
        packs_a_(shape_.transpose_a && shape_.m > kMostRowsInPlace) {
    ChoosePieces();
    ChooseBlocks();
    ListOffsets();
    packed_b_ = layout_.Add<T>(depth_ * width_, parts_);
    packed_a_ = layout_.Add<T>(packs_a_ ? StripSize() * height_ / kRowUnit : 0, parts_);
    bias_ = layout_.Add<T>(shape_.has_bias ? width_ : 0, parts_);
    partials_ = layout_.Add<T>(splits_sum_ ? shape_.m * shape_.n : 0, parts_);
  }

  Workspace workspace() const { return layout_.workspace(); }

  void operator()(const Buffers& buffers) const {
    const int64_t blocks = shape_.count * std::ssize(pieces_) * column_blocks_ * row_blocks_;
    const double cycles = cycles_ / static_cast<double>(stretches_);
    if (IsWorthBalancing(parts_, cycles)) {
      for (int64_t stretch = 0; stretch < stretches_; ++stretch) {
        ShareItems(parts_, blocks, cycles, [&](Share& share) {
          Task task = {buffers, share.part(), stretch};
          for (Range run = share.Next(); run.size() > 0; run = share.Next()) Multiply(task, run);
        });
      }
    } else {
      RunParts(parts_, [&](int part) {
        for (int64_t stretch = 0; stretch < stretches_; ++stretch) {
          Task task = {buffers, part, stretch};
          Multiply(task, PartOf(blocks, part, parts_));
        }
      });
    }
    if (splits_sum_) AddPartials(buffers);
  }

 private:
  static constexpr int64_t kMostRowsInPlace = 72;
  static constexpr int64_t kRowUnit = 4;
  static constexpr int64_t kRowsToFetchB = 192;
  static constexpr int64_t kPackCost = 8;  // In rows of A. It is twice that for a transposed B.

  struct Piece {
    Range rows;
    Range columns;
    Range terms;
  };

  struct Block {
    int piece;
    int64_t matrix;
    Range rows;
    Range columns;
    Range terms;
  };

  // A thread's work on one stretch of the sum.
  struct Task {
    const Buffers& buffers;
    int part;
    int64_t stretch;
    int64_t packed = -1;  // Which block of B it holds.
  };

  // One more cache line keeps the strips from evicting each other.
  int64_t StripSize() const { return kRowUnit * depth_ + 64 / sizeof(T); }

  void ChoosePieces() {
    const auto& [transpose_a, transpose_b, m, n, k, batch, count, has_bias] = shape_;
    parts_ = PartsFor(cycles_, count * CeilDiv(m, kRowUnit) * CeilDiv(n, 2 * routines_.lanes));
    // When B is much larger than C, the parts split the sum instead. Each then reads the rows of B
    // that it also writes in an element-wise update, so weights never move between cores' caches.
    // For a transposed B that holds if they split the columns, unless it has very few.
    splits_sum_ = parts_ > 1 && count == 1 && m * parts_ <= k && (!transpose_b || 8 * n <= k) &&
                  m * n * sizeof(T) <= 2 * CacheBytes();
    const int pieces = count < 4 * parts_ && count % parts_ != 0 ? parts_ : 1;
    const int across = splits_sum_ ? 1 : PiecesAcross(pieces);
    for (int i = 0; i < pieces; ++i) {
      pieces_.push_back(splits_sum_ ? Piece{{0, m}, {0, n}, PartOf(k, i, pieces)}
                                    : Piece{PieceOf(m, kRowUnit, i / across, pieces / across),
                                            PieceOf(n, routines_.lanes, i % across, across),
                                            {0, k}});
    }
  }

  // Of the grid of `pieces` that has the least work in the largest.
  int PiecesAcross(int pieces) const {
    std::pair<int64_t, int> best = {INT64_MAX, 1};
    for (int across = 1; across <= pieces; ++across) {
      if (pieces % across != 0) continue;
      const int64_t rows = RoundUp(CeilDiv(shape_.m, pieces / across), kRowUnit);
      const int64_t columns = RoundUp(CeilDiv(shape_.n, across), routines_.lanes);
      const int64_t work = (rows + kPackCost * (shape_.transpose_b ? 2 : 1)) *
                           (columns + kPackCost * (packs_a_ ? 2 : 1));
      best = std::min(best, {work, across});
    }
    return best.second;
  }

  void ChooseBlocks() {
    const auto longest = [&](Range Piece::*side) {
      int64_t size = 0;
      for (const Piece& piece : pieces_) size = std::max(size, (piece.*side).size());
      return size;
    };
    // Another thread may share the cache. With a smaller block still, the rows of A and C would be
    // read more often than is saved on B.
    const int64_t cached = std::max<int64_t>(CacheBytes() / 3, 384 << 10) / sizeof(T);
    // So that the rows of A under a few tiles stay in the L1 cache.
    const int64_t most_terms = (packs_a_ ? 1024 : 1536) / sizeof(T);
    depth_ = BlockSize(longest(&Piece::terms), most_terms, 1);
    width_ = BlockSize(longest(&Piece::columns), cached / depth_, 3 * routines_.lanes);
    // Whole tiles and, for a transposed A, whole cache lines.
    height_ = shape_.transpose_a ? 48 : 24;
    stretches_ = std::max<int64_t>(CeilDiv(longest(&Piece::terms), depth_), 1);
    column_blocks_ = CeilDiv(longest(&Piece::columns), width_);
    row_blocks_ = CeilDiv(longest(&Piece::rows), height_);
  }

  void ListOffsets() {
    const auto& [transpose_a, transpose_b, m, n, k, batch, count, has_bias] = shape_;
    for (int64_t row = 0; row < std::min(height_, m); ++row) {
      const int64_t packed_row = row / kRowUnit * StripSize() + row % kRowUnit;
      a_rows_.push_back(packs_a_ ? packed_row : transpose_a ? row : row * k);
      c_rows_.push_back(row * n);
    }
  }

  // Lays a transposed A out in strips of kRowUnit of its rows, each strip term by term.
  void PackRowsOfA(const Rows<T>& terms, T* packed) const {
    constexpr int64_t kAhead = 8;
    const int64_t strips = terms.width / kRowUnit;
    const int64_t strip_size = StripSize();
    for (int64_t term = 0; term < terms.count; ++term) {
      const T* from = terms.first + term * terms.stride;
      if (term + kAhead < terms.count)
        Prefetch(Rows<T>{from + kAhead * terms.stride, 0, 1, terms.width});
      T* to = packed + term * kRowUnit;
      for (int64_t strip = 0; strip < strips; ++strip, from += kRowUnit, to += strip_size) {
        std::memcpy(to, from, kRowUnit * sizeof(T));
      }
      for (int64_t i = 0; i < terms.width % kRowUnit; ++i) to[i] = from[i];
    }
  }

  // As they lie in memory.
  Rows<T> BlockOfA(const Task& task, const Block& block) const {
    const T* const a = task.buffers.template in<T>() + shape_.Offset(0, block.matrix);
    return shape_.transpose_a ? Rectangle(a, shape_.m, block.terms, block.rows)
                              : Rectangle(a, shape_.k, block.rows, block.terms);
  }

  Rows<T> BlockOfB(const Task& task, const Block& block) const {
    const T* const b = task.buffers.template in<T>(1) + shape_.Offset(1, block.matrix);
    return shape_.transpose_b ? Rectangle(b, shape_.k, block.columns, block.terms)
                              : Rectangle(b, shape_.n, block.terms, block.columns);
  }

  void PackB(const Task& task, const Block& block) const {
    const Rows<T> b = BlockOfB(task, block);
    const int64_t columns = block.columns.size();
    routines_.pack({b.first, shape_.transpose_b ? 1 : b.stride, shape_.transpose_b ? b.stride : 1,
                    block.terms.size(), columns, packed_b_.In(task.buffers, task.part), 0,
                    block.terms.size()});
    if (!shape_.has_bias) return;
    T* const bias = bias_.In(task.buffers, task.part);
    std::fill(std::copy_n(task.buffers.template in<T>(2) + block.columns.begin, columns, bias),
              bias + RoundUp(columns, routines_.lanes), 0);
  }

  // What to fetch during a block: the next rows of A or, towards the last, a share of the next B.
  Rows<T> Upcoming(const Task& task, Block block, int64_t row_block, int64_t column_block) const {
    const Piece& piece = pieces_[block.piece];
    const int shares = static_cast<int>(std::min(row_blocks_, kRowsToFetchB / height_));
    const int64_t share = row_block - (row_blocks_ - shares);
    if (share < 0) {
      block.rows = BlockOf(piece.rows, row_block + 1, height_);
      return BlockOfA(task, block);
    }
    block.columns = BlockOf(piece.columns, (column_block + 1) % column_blocks_, width_);
    if (column_block + 1 == column_blocks_)
      block.terms = BlockOf(piece.terms, task.stretch + 1, depth_);
    const Rows<T> b = BlockOfB(task, block);
    return Rectangle(b.first, b.stride, PartOf(b.count, static_cast<int>(share), shares),
                     {0, b.width});
  }

  // Blocks are numbered by piece, matrix, columns and then rows.
  void Multiply(Task& task, Range blocks) const {
    for (int64_t index = blocks.begin; index < blocks.end; ++index) {
      const auto [of_b, row_block] = std::div(index, row_blocks_);
      const auto [of_matrix, column_block] = std::div(of_b, column_blocks_);
      const auto [piece, matrix] = std::div(of_matrix, shape_.count);
      const Block block = {static_cast<int>(piece), matrix,
                           BlockOf(pieces_[piece].rows, row_block, height_),
                           BlockOf(pieces_[piece].columns, column_block, width_),
                           BlockOf(pieces_[piece].terms, task.stretch, depth_)};
      if (block.rows.size() == 0 || block.columns.size() == 0) continue;
      if (std::exchange(task.packed, of_b) != of_b) PackB(task, block);
      MultiplyBlock(task, block, Upcoming(task, block, row_block, column_block));
    }
  }

  void MultiplyBlock(const Task& task, const Block& block, const Rows<T>& upcoming) const {
    const Buffers& buffers = task.buffers;
    const Rows<T> a = BlockOfA(task, block);
    T* const c = splits_sum_ && block.piece > 0
                     ? partials_.In(buffers, block.piece)
                     : buffers.out<T>() + block.matrix * shape_.m * shape_.n;
    const bool adds_bias = shape_.has_bias && block.terms.begin == 0;
    if (packs_a_) PackRowsOfA(a, packed_a_.In(buffers, task.part));
    const Segment all = {0, 0, block.terms.size()};
    routines_.multiply({.a = packs_a_ ? packed_a_.In(buffers, task.part) : a.first,
                        .a_rows = a_rows_.data(),
                        .a_step = packs_a_             ? kRowUnit
                                  : shape_.transpose_a ? a.stride
                                                       : 1,
                        .segments = {&all, 1},
                        .packed_b = packed_b_.In(buffers, task.part),
                        .depth = block.terms.size(),
                        .c = c + block.rows.begin * shape_.n + block.columns.begin,
                        .c_rows = c_rows_.data(),
                        .rows = block.rows.size(),
                        .columns = block.columns.size(),
                        .accumulate = task.stretch > 0,
                        .bias = adds_bias ? bias_.In(buffers, task.part) : nullptr,
                        .upcoming = upcoming});
  }

  void AddPartials(const Buffers& buffers) const {
    T* const c = buffers.out<T>();
    ParallelFor(shape_.m * shape_.n, 0.5 * parts_, [&](Range range) {
      for (int part = 1; part < parts_; ++part) {
        add_(c + range.begin, partials_.In(buffers, part) + range.begin, nullptr, c + range.begin,
             range.size());
      }
    });
  }

  MatMulShape shape_;
  const TypedRoutines<T>& routines_;
  MapRoutine add_;
  double cycles_;

  bool packs_a_;

  int parts_ = 1;
  bool splits_sum_ = false;
  std::vector<Piece> pieces_;

  // A block's sides, and how many blocks a piece has along each.
  int64_t depth_ = 0;
  int64_t width_ = 0;
  int64_t height_ = 0;
  int64_t stretches_ = 0;
  int64_t column_blocks_ = 0;
  int64_t row_blocks_ = 0;

  std::vector<int64_t> a_rows_;
  std::vector<int64_t> c_rows_;

  WorkspaceLayout layout_;
  WorkspaceLayout::Array<T> packed_b_;
  WorkspaceLayout::Array<T> packed_a_;
  WorkspaceLayout::Array<T> bias_;
  WorkspaceLayout::Array<T> partials_;
};

}  // namespace

Kernel BindBlockedMatMul(const MatMulShape& shape, DType dtype) {
  return VisitFloatType(dtype,
                        [&]<typename T>(T) { return KernelOf(BlockedMatMul<T>(shape, dtype)); });
}

}  // namespace refluid::cpu
