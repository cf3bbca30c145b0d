#pragma once

#include <array>
#include <string>

#include "paddle/graph/graph.h"

// The primitives that do a Transformer's work in few passes over memory. Each can be written with
// plain primitives, and its gradient is; a pass then puts the fused gradient in that one's place.
// Their floating operands are all float32 or all float64.
namespace refluid::prim {

// (key) -> bool. Element i is true if the (i % 4)th 16 bits, from the lowest, of the number that
// RandomUniform draws at i / 4 are at least `threshold`, which is in [0, 65536].
struct RandomMask : Primitive {
  RandomMask(int64_t stream_id, int lowest_kept) : stream(stream_id), threshold(lowest_kept) {}
  std::string_view name() const override { return "random_mask"; }
  std::string Attributes() const override { return Text(stream, ' ', threshold); }

  int64_t stream;
  int threshold;
};

// (q, k, v, bias?, keep?) -> where(keep, softmax(scale * q k^T + bias) * keep_scale, 0) v
//
// Its sizes are the shape of the scores: (batch, heads, queries, keys). bias and the bool keep have
// rank 4 and broadcast to that, keep on its first three axes only. q, k and v are [batch, heads,
// positions, width], and their first three axes broadcast too. One that is `interleaved` has its
// positions before its heads, and the result is laid out as q is. Any positions of k and v after
// the keys are not read. There is at least one key unless there are no scores.
struct Attention : Primitive {
  std::string_view name() const override { return "attention"; }
  std::string Attributes() const override;

  double scale = 1;
  double keep_scale = 1;
  bool has_bias = false;
  bool has_keep = false;
  std::array<bool, 3> interleaved = {};
};

// (an Attention's inputs..., its result's gradient) -> the gradients of (q, k, v), laid out as
// those are. Here q, k and v neither broadcast nor have unread positions.
struct AttentionGradient : Attention {
  explicit AttentionGradient(const Attention& forward) : Attention(forward) {}
  std::string_view name() const override { return "attention_gradient"; }
};

// (x, scale[n], bias[n]) -> (x - mean) / sqrt(variance + epsilon) * scale + bias, along the last
// axis, of size n.
//
// With the further inputs (residual, keep?), of x's shape, it normalizes the sum
// residual + where(keep, x * keep_scale, 0) instead, and gives that sum as a second output.
struct LayerNorm : Primitive {
  explicit LayerNorm(double added) : epsilon(added) {}
  std::string_view name() const override { return "layer_norm"; }
  std::string Attributes() const override;
  Values Gradient(Node& node, const Values& gradients) const override;
  bool MayOverwrite(int input, int /*output*/) const override { return input == 0 || input == 3; }

  double epsilon;
  double keep_scale = 1;
};

// (what was normalized, scale, the result's gradient) -> the gradients of (that, scale, bias)
struct LayerNormGradient : Primitive {
  explicit LayerNormGradient(double added) : epsilon(added) {}
  std::string_view name() const override { return "layer_norm_gradient"; }
  std::string Attributes() const override;
  bool MayOverwrite(int input, int output) const override { return input != 1 && output == 0; }

  double epsilon;
};

// (x, labels) -> [..., 1]: the cross entropy of softmax(x) along the last axis, to which a label of
// 0 adds nothing, even at a logit of -inf. It has no kernel: a pass expands it.
struct SoftLabelLoss : Primitive {
  std::string_view name() const override { return "soft_label_loss"; }
  Values Gradient(Node& node, const Values& gradients) const override;
};

// (x[..., n], int64 classes[..., 1], prior[n]?) -> [..., 1]: the same for the labels
// prior + confidence * one_hot(classes). A class outside [0, n) has a one-hot row of zeros, and
// without a prior its loss and its gradient are 0. n is at least 1 unless there are no rows.
struct SoftmaxLoss : Primitive {
  explicit SoftmaxLoss(double weight) : confidence(weight) {}
  std::string_view name() const override { return "softmax_loss"; }
  std::string Attributes() const override;
  Values Gradient(Node& node, const Values& gradients) const override;

  double confidence;
};

// (a SoftmaxLoss's inputs..., its result's gradient) -> the gradient of x
struct SoftmaxLossGradient : SoftmaxLoss {
  using SoftmaxLoss::SoftmaxLoss;
  std::string_view name() const override { return "softmax_loss_gradient"; }
  Values Gradient(Node& /*node*/, const Values& /*gradients*/) const override { return {}; }
  bool MayOverwrite(int input, int /*output*/) const override { return input == 0; }
};

}  // namespace refluid::prim
