#include "paddle/graph/builder.h"
#include "paddle/graph/fused_primitives.h"
#include "paddle/graph/primitives.h"
#include "paddle/passes/passes.h"
#include "paddle/passes/patterns.h"
#include "paddle/passes/rewrite.h"

namespace refluid {
namespace {

const std::vector<int64_t> kSwapHeadsAndPositions = {0, 2, 1, 3};

struct Match {
  Chain chain;  // From the result back to the queries.
  prim::Attention attention;
  Node* scores = nullptr;  // The first product.
  Value bias;
  Value keep;
};

bool IsBatchedProduct(const Node& node) {
  const auto* product = node.As<prim::MatMul>();
  return product != nullptr && !product->transpose_a && node.outputs[0].shape.size() >= 3 &&
         node.outputs[0].shape.size() <= 4;
}

bool ReachesScores(Chain chain) {
  chain.SkipFactors();
  return IsBatchedProduct(chain.node());
}

std::optional<Match> MatchAttention(Node& last) {
  if (!IsBatchedProduct(last) || last.As<prim::MatMul>()->transpose_b) return std::nullopt;
  Match match = {Chain(last.output())};
  Chain& chain = match.chain;
  chain.Follow(0);
  match.keep = chain.SkipMask();
  match.attention.keep_scale = chain.SkipFactors();
  if (chain.node().As<prim::Softmax>() == nullptr || chain.value().index() != 0) {
    return std::nullopt;
  }
  chain.Follow(0);
  if (const Node* sum = prim::AsMap(chain.value(), MapFunction::kAdd)) {
    const int side = ReachesScores(Chain(sum->inputs[0])) ? 0 : 1;
    match.bias = sum->inputs[1 - side];
    chain.Follow(side);
  }
  if (!ReachesScores(chain)) return std::nullopt;
  match.attention.scale = chain.SkipFactors();
  match.attention.has_bias = static_cast<bool>(match.bias);
  match.attention.has_keep = static_cast<bool>(match.keep);
  match.scores = &chain.node();
  chain.Follow(0);
  return match;
}

Value AtRank4(Value x) {
  while (x.rank() < 4) x = Unsqueeze(x, 0);
  return x;
}

Value SwapLastAxes(Value x) { return Transpose(x, {0, 1, 3, 2}); }

bool Broadcasts(const Values& inputs, const Dims& sizes) {
  for (int i = 0; i < 3; ++i) {
    const Dims whole = {sizes[0], sizes[1], sizes[i == 0 ? 2 : 3], inputs[i].dim(3)};
    if (!Known(SameShape(inputs[i].shape(), whole))) return true;
  }
  return false;
}

void Fuse(Node& last, const Match& match) {
  const bool keys_are_rows = match.scores->As<prim::MatMul>()->transpose_b;
  const auto as_rows = [&](Value keys) { return keys_are_rows ? keys : SwapLastAxes(keys); };
  Values inputs = {AtRank4(match.scores->inputs[0]), as_rows(AtRank4(match.scores->inputs[1])),
                   AtRank4(last.inputs[1])};
  if (match.bias) inputs.push_back(AtRank4(match.bias));
  if (match.keep) inputs.push_back(AtRank4(match.keep));
  const TensorType type = {last.output().dtype(), AtRank4(last.output()).shape()};
  const Dims sizes = {type.shape[0], type.shape[1], type.shape[2], last.inputs[0].dim(-1)};

  const bool differentiated = !last.derivations.empty();
  if (differentiated && (!match.chain.HasOneGradient() || Broadcasts(inputs, sizes))) return;
  Redirect(last.output(), Emit(match.attention, inputs, type, sizes));
  if (!differentiated) return;

  const Derivation& of_result = last.derivations[0];
  const Derivation& of_scores = match.scores->derivations[0];
  Graph& graph = Graph::Current();
  graph.set_origin(of_result.input_gradients[1].node()->origin);
  std::vector<TensorType> types;
  for (int i = 0; i < 3; ++i) types.push_back({type.dtype, inputs[i].shape()});
  inputs.push_back(AtRank4(of_result.output_gradients[0]));
  Node& gradient =
      graph.Add(std::make_shared<prim::AttentionGradient>(match.attention), inputs, types, sizes);
  RedirectGradient(of_scores, 0, gradient.output(0));
  RedirectGradient(of_scores, 1, as_rows(gradient.output(1)));
  RedirectGradient(of_result, 1, gradient.output(2));
}

// What `x` is the first positions of, or x itself.
Value WholeOf(Value x) {
  const Node& node = *x.node();
  const auto* slice = node.As<prim::Slice>();
  const bool is_prefix = slice != nullptr && !slice->into_zeros && slice->axis == 2 &&
                         Known(node.sizes[0] == 0 && node.sizes[1] == 1);
  return is_prefix ? node.inputs[0] : x;
}

Values AbsorbInto(Node& node) {
  const auto* original = node.As<prim::Attention>();
  if (original == nullptr) return {};
  const bool is_gradient = node.As<prim::AttentionGradient>() != nullptr;
  if (!is_gradient && Known(node.inputs[1].dim(2) == node.inputs[2].dim(2))) {
    for (const int i : {1, 2}) node.inputs[i] = WholeOf(node.inputs[i]);
  }

  prim::Attention attention = *original;
  for (int i = 0; i < 3; ++i) {
    const auto* transpose = node.inputs[i].node()->As<prim::Transpose>();
    attention.interleaved[i] =
        transpose != nullptr && transpose->permutation == kSwapHeadsAndPositions;
  }
  const auto swapped_like = [&](int operand, Value x) {
    return attention.interleaved[operand] ? Transpose(x, kSwapHeadsAndPositions) : x;
  };

  Values inputs = node.inputs;
  for (int i = 0; i < 3; ++i) inputs[i] = swapped_like(i, inputs[i]);
  std::vector<TensorType> types;
  for (const Value output : node.AllOutputs()) {
    types.push_back({output.dtype(), swapped_like(output.index(), output).shape()});
  }
  std::shared_ptr<const Primitive> primitive = std::make_shared<prim::Attention>(attention);
  if (is_gradient) {
    primitive = std::make_shared<prim::AttentionGradient>(attention);
    inputs.back() = swapped_like(0, inputs.back());
  }
  Values outputs = Graph::Current().Add(primitive, inputs, types, node.sizes).AllOutputs();
  for (Value& output : outputs) output = swapped_like(output.index(), output);
  return outputs;
}

}  // namespace

void FuseAttention(Graph& graph) {
  for (Node* node : graph.Sorted()) {
    graph.set_origin(node->origin);
    if (const auto match = MatchAttention(*node)) Fuse(*node, *match);
  }
}

void AbsorbAttentionCopies(Graph& graph) { Rewrite(graph, &AbsorbInto); }

}  // namespace refluid
