#include "paddle/backends/cpu/attention_layout.h"
#include "paddle/backends/cpu/loop_nest.h"
#include "paddle/backends/cpu/workspace.h"
#include "paddle/backends/cuda/kernels/binders.h"
#include "paddle/backends/cuda/kernels/element_types.h"
#include "paddle/backends/cuda/kernels/launch.h"
#include "paddle/backends/cuda/kernels/portable/divisor.h"
#include "paddle/backends/cuda/kernels/product.h"
#include "paddle/backends/cuda/kernels/row_softmax.h"

// Products that read the heads where they lie, round one row kernel. The scores are in the
// workspace.

namespace refluid::cuda {
namespace {

// A tensor that broadcasts to the scores, or none.
template <typename T>
struct ByScore {
  ByScore() = default;
  explicit ByScore(const Shape& shape) {
    std::ranges::copy(cpu::BroadcastStrides(shape, shape.size()), strides);
  }

  const T* data = nullptr;
  int64_t strides[4] = {};
};

template <typename T>
struct WeighScores {
  template <typename Element>
  REFLUID_DEVICE Element Read(const ByScore<Element>& tensor, const Cell& cell) const {
    int64_t batch = cell.row;
    const int64_t query = queries.Peel(batch);
    const int64_t head = heads.Peel(batch);
    return tensor.data[batch * tensor.strides[0] + head * tensor.strides[1] +
                       query * tensor.strides[2] + cell.column * tensor.strides[3]];
  }

  REFLUID_DEVICE T Drop(const Cell& cell, T x) const {
    if (keep.data == nullptr) return x;
    return Read(keep, cell) ? x * keep_scale : 0;
  }

  REFLUID_DEVICE void operator()(const Block& block) const {
    // The logits are stored, so that every pass sees them rounded alike.
    rows.ForEachCell(block, [&](const Cell& cell) {
      T& score = scores[cell.index];
      score = score * scale + (bias.data == nullptr ? 0 : Read(bias, cell));
    });
    const RowSoftmax<T> softmax(block, rows, [&](const Cell& cell) { return scores[cell.index]; });
    const auto p = [&](const Cell& cell) { return softmax.Probability(cell, scores[cell.index]); };
    if (gradients != nullptr) {
      const auto g = [&](const Cell& cell) { return Drop(cell, gradients[cell.index]); };
      const PerThread<T> mean =
          rows.Sum<T>(block, [&](const Cell& cell) { return p(cell) * g(cell); });
      rows.ForEachCell(block, [&](const Cell& cell) {
        gradients[cell.index] = p(cell) * (g(cell) - mean[cell.thread]) * scale;
      });
    }
    rows.ForEachCell(block, [&](const Cell& cell) { scores[cell.index] = Drop(cell, p(cell)); });
  }

  Rows rows;
  Divisor heads;
  Divisor queries;
  T scale;
  T keep_scale;
  ByScore<T> bias;
  ByScore<bool> keep;
  T* scores;     // q k^T, which become the weights of v.
  T* gradients;  // Of those weights, which become those of q k^T. Null in the forward pass.
};

using Weigher = std::function<void(const Buffers&, std::byte* scores, std::byte* gradients)>;

Weigher WeigherOf(const BoundNode& node) {
  const auto& attention = node.primitive<prim::Attention>();
  const int bias = attention.has_bias ? 3 : 0;
  const int keep = attention.has_keep ? 3 + attention.has_bias : 0;
  return VisitFloatType(node.input_dtype(), [&]<typename T>(T) -> Weigher {
    WeighScores<T> bound = {RowsOfLogits(node.sizes), Divisor(node.sizes[1]),
                            Divisor(node.sizes[2]), static_cast<T>(attention.scale),
                            static_cast<T>(attention.keep_scale)};
    if (bias != 0) bound.bias = ByScore<T>(node.inputs[bias]);
    if (keep != 0) bound.keep = ByScore<bool>(node.inputs[keep]);
    return [=](const Buffers& buffers, std::byte* scores, std::byte* gradients) {
      WeighScores<T> body = bound;
      if (bias != 0) body.bias.data = buffers.in<T>(bias);
      if (keep != 0) body.keep.data = buffers.in<bool>(keep);
      body.scores = reinterpret_cast<T*>(scores);
      body.gradients = reinterpret_cast<T*>(gradients);
      Launch(QueueOf(buffers), body.rows.blocks(), body);
    };
  });
}

// Plans the products of one node, and the workspace: theirs, and then tensors of the scores' shape.
class Products {
 public:
  explicit Products(const BoundNode& node) : node_(node), scores_(node.sizes, false) {}

  // a b^T, for a with a row for each query and b with one for each key.
  Product IntoScores(const cpu::Heads& a, const cpu::Heads& b) {
    return Plan(queries(), keys(), a.width, {Of(a), Of(b).Transposed(), Of(scores_)});
  }
  // c = scores b
  Product ByQuery(const cpu::Heads& b, const cpu::Heads& c) {
    return Plan(queries(), b.width, keys(), {Of(scores_), Of(b), Of(c)});
  }
  // c = scores^T b
  Product ByKey(const cpu::Heads& b, const cpu::Heads& c) {
    return Plan(keys(), b.width, queries(), {Of(scores_).Transposed(), Of(b), Of(c)});
  }

  // Call this after planning every product.
  cpu::WorkspaceLayout::Array<std::byte> AddScores() {
    if (layout_.workspace().bytes == 0) layout_.Add<std::byte>(product_bytes_);
    return layout_.Add<std::byte>(NumElements(node_.sizes) * SizeOf(node_.input_dtype()));
  }
  Workspace workspace() const { return layout_.workspace(); }

 private:
  int64_t queries() const { return node_.sizes[2]; }
  int64_t keys() const { return node_.sizes[3]; }

  static Matrices Of(const cpu::Heads& heads) {
    return {{heads.strides[0], heads.strides[1]}, heads.strides[2]};
  }

  Product Plan(int64_t m, int64_t n, int64_t k, const std::array<Matrices, 3>& operands) {
    Product product =
        PlanProduct({node_.input_dtype(), {node_.sizes[0], node_.sizes[1]}, m, n, k, operands});
    product_bytes_ = std::max(product_bytes_, product.workspace_bytes);
    return product;
  }

  const BoundNode& node_;
  cpu::Heads scores_;
  size_t product_bytes_ = 0;
  cpu::WorkspaceLayout layout_;
};

enum Operand { kQ, kK, kV };

}  // namespace

Kernel BindAttention(const BoundNode& node) {
  const Weigher weigh = WeigherOf(node);
  const cpu::AttentionLayout heads(node);
  Products products(node);
  const Product score = products.IntoScores(heads.inputs[kQ], heads.inputs[kK]);
  const Product attend = products.ByQuery(heads.inputs[kV], heads.outputs[0]);
  const auto run = [=, in_workspace = products.AddScores()](const Buffers& buffers) {
    std::byte* const scores = in_workspace.In(buffers);
    score.run(QueueOf(buffers), buffers.in(kQ), buffers.in(kK), scores, buffers.workspace);
    weigh(buffers, scores, nullptr);
    attend.run(QueueOf(buffers), scores, buffers.in(kV), buffers.out(), buffers.workspace);
  };
  return {run, products.workspace()};
}

Kernel BindAttentionGradient(const BoundNode& node) {
  const Weigher weigh = WeigherOf(node);
  const cpu::AttentionLayout heads(node);
  const int g = static_cast<int>(node.inputs.size()) - 1;
  Products products(node);
  const Product score = products.IntoScores(heads.inputs[kQ], heads.inputs[kK]);
  const Product to_weights = products.IntoScores(heads.inputs[g], heads.inputs[kV]);
  const Product to_q = products.ByQuery(heads.inputs[kK], heads.outputs[kQ]);
  const Product to_k = products.ByKey(heads.inputs[kQ], heads.outputs[kK]);
  const Product to_v = products.ByKey(heads.inputs[g], heads.outputs[kV]);
  const std::array in_workspace = {products.AddScores(), products.AddScores()};
  const auto run = [=](const Buffers& buffers) {
    const auto multiply = [&](const Product& product, const std::byte* a, int b, std::byte* c) {
      product.run(QueueOf(buffers), a, buffers.in(b), c, buffers.workspace);
    };
    std::byte* const scores = in_workspace[0].In(buffers);
    std::byte* const gradients = in_workspace[1].In(buffers);
    multiply(score, buffers.in(kQ), kK, scores);
    multiply(to_weights, buffers.in(g), kV, gradients);
    weigh(buffers, scores, gradients);
    multiply(to_q, gradients, kK, buffers.out(kQ));
    multiply(to_k, gradients, kQ, buffers.out(kK));
    multiply(to_v, scores, g, buffers.out(kV));
  };
  return {run, products.workspace()};
}

}  // namespace refluid::cuda
