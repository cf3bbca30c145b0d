// Attention, one head and one block of queries at a time, so that the scores stay in the cache.

#include <algorithm>
#include <array>

#include "paddle/backends/cpu/attention_layout.h"
#include "paddle/backends/cpu/dispatch.h"
#include "paddle/backends/cpu/kernels.h"
#include "paddle/backends/cpu/shared_work.h"
#include "paddle/backends/cpu/vector/routines.h"
#include "paddle/backends/cpu/workspace.h"

namespace refluid::cpu {
namespace {

constexpr int64_t kBlockQueries = 48;

template <typename T>
struct Matrix {
  Matrix Transposed() const { return {data, columns, rows, column_stride, row_stride}; }
  T* Row(int64_t row) const { return data + row * row_stride; }
  Rows<T> AsRows() const { return {data, row_stride, rows, columns}; }

  T* data;
  int64_t rows;
  int64_t columns;
  int64_t row_stride;
  int64_t column_stride = 1;
};

template <typename T>
class TiledAttention {
 public:
  TiledAttention(const BoundNode& node, bool is_gradient)
      : attention_(node.primitive<prim::Attention>()),
        routines_(CurrentVectorRoutines().For<T>()),
        operands_(node),
        is_gradient_(is_gradient),
        heads_(node.sizes[1]),
        queries_(node.sizes[2]),
        keys_(node.sizes[3]),
        block_(std::clamp<int64_t>(queries_, 1, kBlockQueries)),
        // The gradient sums over a head's queries, so one task takes them all.
        blocks_(is_gradient ? 1 : CeilDiv(queries_, block_)),
        tasks_(node.sizes[0] * heads_ * blocks_) {
    Require(keys_ > 0 || tasks_ * queries_ == 0,
            "Softmax needs at least one class, but the shape is ", node.sizes, ".");
    const int64_t width = std::max(operands_.inputs[0].width, operands_.inputs[2].width);
    const double scores = static_cast<double>(node.sizes[0] * heads_ * (queries_ + 4) * keys_);
    cycles_ = scores * (static_cast<double>(width) / 8 + 4) * (is_gradient ? 3 : 1);
    parts_ = PartsFor(cycles_, tasks_);
    const auto packed = [&](int64_t rows, int64_t columns) {
      return layout_.Add<T>(RoundUp(rows, routines_.lanes) * RoundUp(columns, routines_.lanes),
                            parts_);
    };
    for (auto& matrix : packed_) matrix = packed(std::max(keys_, block_), width);
    for (auto& matrix : scores_) matrix = packed(block_, keys_);
    repeated_bias_ = layout_.Add<T>(keys_, parts_);
    offsets_ = layout_.Add<int64_t>(2 * std::max(keys_, block_), parts_);
  }

  Workspace workspace() const { return layout_.workspace(); }

  void operator()(const Buffers& buffers) const {
    ShareItems(parts_, tasks_, cycles_, [&](Share& share) {
      int64_t packed_head = -1;
      for (Range run = share.Next(); run.size() > 0; run = share.Next()) {
        for (int64_t index = run.begin; index < run.end; ++index)
          RunTask(buffers, share.part(), index, packed_head);
      }
    });
  }

 private:
  struct Task {
    const Buffers& buffers;
    int part;
    int64_t batch;
    int64_t head;
  };

  // The slots of the workspace.
  enum Packed { kKeyColumns, kValues, kKeys, kBlock, kPackedCount };
  enum Scores { kProbabilities, kWeights, kGradient, kScoresCount };

  template <typename Element>
  static Matrix<Element> HeadOf(const Task& task, std::byte* data, const Heads& heads, Range rows) {
    const auto& [batch, head, position] = heads.strides;
    return {reinterpret_cast<Element*>(data) + task.batch * batch + task.head * head +
                rows.begin * position,
            rows.size(), heads.width, position};
  }

  template <typename Element = T>
  Matrix<Element> In(const Task& task, int index, Range rows) const {
    return HeadOf<Element>(task, task.buffers.inputs[index], operands_.inputs[index], rows);
  }

  Matrix<T> Out(const Task& task, int index, Range rows) const {
    return HeadOf<T>(task, task.buffers.outputs[index], operands_.outputs[index], rows);
  }

  Matrix<T> Scratch(const Task& task, Scores which, Range queries) const {
    return {scores_[which].In(task.buffers, task.part), queries.size(), keys_,
            RoundUp(keys_, routines_.lanes)};
  }

  void RunTask(const Buffers& buffers, int part, int64_t index, int64_t& packed_head) const {
    const int64_t head = index / blocks_;
    const Task task = {buffers, part, head / heads_, head % heads_};
    if (queries_ < kBlockQueries / 2 && index + 1 < tasks_) {
      // A few queries do little with each key, so the time would go on waiting for memory.
      const Task next = {buffers, part, (head + 1) / heads_, (head + 1) % heads_};
      Prefetch(In(next, 1, AllKeys()).AsRows());
      Prefetch(In(next, 2, AllKeys()).AsRows());
    }
    if (is_gradient_) return Differentiate(task);
    if (queries_ == 1) return AttendOnce(task);
    if (std::exchange(packed_head, head) != head) PackKeysAndValues(task);
    Attend(task, BlockFrom(index % blocks_ * block_));
  }

  Range BlockFrom(int64_t query) const { return {query, std::min(query + block_, queries_)}; }
  Range AllKeys() const { return {0, keys_}; }

  void Pack(const Task& task, const Matrix<T>& b, Packed slot) const {
    routines_.pack({b.data, b.row_stride, b.column_stride, b.rows, b.columns,
                    packed_[slot].In(task.buffers, task.part), 0, b.rows});
  }

  // c = a b, or c += a b.
  void Multiply(const Task& task, const Matrix<T>& a, Packed b, const Matrix<T>& c,
                bool accumulate = false) const {
    int64_t* const a_rows = offsets_.In(task.buffers, task.part);
    int64_t* const c_rows = a_rows + c.rows;
    for (int64_t row = 0; row < c.rows; ++row) {
      a_rows[row] = row * a.row_stride;
      c_rows[row] = row * c.row_stride;
    }
    const Segment all = {0, 0, a.columns};
    routines_.multiply({a.data,
                        a_rows,
                        a.column_stride,
                        {&all, 1},
                        packed_[b].In(task.buffers, task.part),
                        a.columns,
                        c.data,
                        c_rows,
                        c.rows,
                        c.columns,
                        accumulate});
  }

  ScoreRow<T> RowOf(const Task& task, int64_t query, T* p, T* weights) const {
    ScoreRow<T> row = {p,
                       weights,
                       nullptr,
                       nullptr,
                       keys_,
                       static_cast<T>(attention_.scale),
                       static_cast<T>(attention_.keep_scale)};
    const Range one = {query, query + 1};
    if (attention_.has_keep) row.keep = In<bool>(task, attention_.has_bias ? 4 : 3, one).data;
    if (attention_.has_bias) row.bias = In(task, 3, one).data;
    if (attention_.has_bias && operands_.inputs[3].width != keys_) {
      T* const repeated = repeated_bias_.In(task.buffers, task.part);
      std::fill_n(repeated, keys_, *row.bias);
      row.bias = repeated;
    }
    return row;
  }

  // A decoder's step: packing would cost more than the products.
  void AttendOnce(const Task& task) const {
    T* const p = Scratch(task, kProbabilities, {0, 1}).data;
    routines_.rows.dot_rows(In(task, 0, {0, 1}).data, In(task, 1, AllKeys()).AsRows(), p);
    routines_.rows.weigh_scores(RowOf(task, 0, p, p));
    routines_.rows.combine_rows(p, In(task, 2, AllKeys()).AsRows(), Out(task, 0, {0, 1}).data);
  }

  void PackKeysAndValues(const Task& task) const {
    Pack(task, In(task, 1, AllKeys()).Transposed(), kKeyColumns);
    Pack(task, In(task, 2, AllKeys()), kValues);
  }

  void Attend(const Task& task, Range queries) const {
    const Matrix<T> p = Scratch(task, kProbabilities, queries);
    Multiply(task, In(task, 0, queries), kKeyColumns, p);
    for (int64_t i = 0; i < p.rows; ++i) {
      routines_.rows.weigh_scores(RowOf(task, queries.begin + i, p.Row(i), p.Row(i)));
    }
    Multiply(task, p, kValues, Out(task, 0, queries));
  }

  void Differentiate(const Task& task) const {
    Pack(task, In(task, 1, AllKeys()).Transposed(), kKeyColumns);
    Pack(task, In(task, 2, AllKeys()).Transposed(), kValues);
    Pack(task, In(task, 1, AllKeys()), kKeys);
    // Once at least, so that having no queries gives zeros.
    for (int64_t first = 0; first == 0 || first < queries_; first += block_) {
      const Range queries = BlockFrom(first);
      const Matrix<T> q = In(task, 0, queries);
      const Matrix<T> g = In(task, static_cast<int>(operands_.inputs.size()) - 1, queries);
      const Matrix<T> p = Scratch(task, kProbabilities, queries);
      const Matrix<T> weights = Scratch(task, kWeights, queries);
      const Matrix<T> gradient = Scratch(task, kGradient, queries);
      Multiply(task, q, kKeyColumns, p);
      Multiply(task, g, kValues, gradient);
      for (int64_t i = 0; i < p.rows; ++i) {
        const ScoreRow<T> row = RowOf(task, first + i, p.Row(i), weights.Row(i));
        routines_.rows.weigh_scores(row);
        routines_.rows.score_gradient(row, gradient.Row(i));
      }
      Multiply(task, gradient, kKeys, Out(task, 0, queries));
      Pack(task, q, kBlock);
      Multiply(task, gradient.Transposed(), kBlock, Out(task, 1, AllKeys()), first > 0);
      Pack(task, g, kBlock);
      Multiply(task, weights.Transposed(), kBlock, Out(task, 2, AllKeys()), first > 0);
    }
  }

  const prim::Attention& attention_;
  const TypedRoutines<T>& routines_;
  AttentionLayout operands_;
  bool is_gradient_;
  int64_t heads_;
  int64_t queries_;
  int64_t keys_;
  int64_t block_;
  int64_t blocks_;  // Tasks for each head.
  int64_t tasks_;
  double cycles_ = 0;
  int parts_ = 1;

  WorkspaceLayout layout_;
  std::array<WorkspaceLayout::Array<T>, kPackedCount> packed_;
  std::array<WorkspaceLayout::Array<T>, kScoresCount> scores_;
  WorkspaceLayout::Array<T> repeated_bias_;
  WorkspaceLayout::Array<int64_t> offsets_;
};

Kernel Bind(const BoundNode& node, bool is_gradient) {
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) {
    return KernelOf(TiledAttention<T>(node, is_gradient));
  });
}

}  // namespace

Kernel BindAttention(const BoundNode& node) { return Bind(node, false); }
Kernel BindAttentionGradient(const BoundNode& node) { return Bind(node, true); }

}  // namespace refluid::cpu
