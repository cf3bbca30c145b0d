#include "paddle/graph/builder/fused.h"

#include <cmath>
#include <iomanip>

#include "paddle/graph/builder.h"
#include "paddle/graph/fused_primitives.h"

namespace refluid {
namespace {

// With every digit, since nodes of equal attributes are merged.
std::string Exact(double number) { return Text(std::setprecision(17), number); }

TensorType LossType(Value x) {
  RequireFloating(x, "The operand of softmax");
  Dims shape = x.shape();
  shape[x.Axis(-1)] = 1;
  return {x.dtype(), shape};
}

Value LogitGradient(Value x, Value labels, Value loss_gradient) {
  return (SoftmaxLastAxis(x).probabilities * Sum(labels, {-1}) - labels) * loss_gradient;
}

}  // namespace

Value RandomMask(Value key, int64_t stream, const Dims& shape, double rate) {
  const auto threshold = static_cast<int>(std::lround(rate * (1 << 16)));
  return Emit(prim::RandomMask(stream, threshold), {key}, {DType::kBool, shape});
}

Value LayerNorm(Value x, Value scale, Value bias, double epsilon) {
  RequireSameDType(x, scale);
  RequireSameDType(x, bias);
  return Emit(prim::LayerNorm(epsilon), {x, scale, bias}, {x.dtype(), x.shape()});
}

Value SoftmaxLoss(Value x, Value classes) {
  return Emit(prim::SoftmaxLoss(1), {x, classes}, LossType(x));
}

Value SoftLabelLoss(Value x, Value labels) {
  return Emit(prim::SoftLabelLoss(), {x, labels}, LossType(x));
}

std::string prim::Attention::Attributes() const {
  return Text(Exact(scale), ' ', Exact(keep_scale), has_bias ? " bias" : "",
              has_keep ? " keep " : " ", Join(interleaved, ""));
}

std::string prim::LayerNorm::Attributes() const {
  return Text(Exact(epsilon), ' ', Exact(keep_scale));
}

std::string prim::LayerNormGradient::Attributes() const { return Exact(epsilon); }

std::string prim::SoftmaxLoss::Attributes() const { return Exact(confidence); }

// Normalizing removes from the gradient its mean, and its part along the normalized x.
Values prim::LayerNorm::Gradient(Node& node, const Values& gradients) const {
  const Value x = node.inputs[0];
  const Value scale = node.inputs[1];
  const auto [mean, variance] = MeanAndVariance(x, {-1});
  const Value inverse_deviation = 1 / Sqrt(variance + epsilon);
  const Value normalized = (x - mean) * inverse_deviation;
  const Value g = gradients[0] * scale;
  return {(g - Mean(g, {-1}) - normalized * Mean(g * normalized, {-1})) * inverse_deviation,
          SumTo(gradients[0] * normalized, scale.shape()), SumTo(gradients[0], scale.shape())};
}

Values prim::SoftLabelLoss::Gradient(Node& node, const Values& gradients) const {
  return {LogitGradient(node.inputs[0], node.inputs[1], gradients[0])};
}

// Only passes add a prior or another confidence, and they come after all gradients.
Values prim::SoftmaxLoss::Gradient(Node& node, const Values& gradients) const {
  const Value x = node.inputs[0];
  return {LogitGradient(x, Cast(Equal(Iota(x.dim(-1)), node.inputs[1]), x.dtype()), gradients[0])};
}

}  // namespace refluid
