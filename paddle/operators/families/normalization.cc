#include "paddle/graph/builder/vector_norm.h"
#include "paddle/operators/families/unused_axis.h"
#include "paddle/operators/lowering.h"

namespace refluid {
namespace {

void LowerLayerNorm(Lowering& op) {
  const Value input = op.In("X");
  RequireFloating(input, "X");
  const int64_t begin = op.Int("begin_norm_axis");
  Require(0 <= begin && begin < input.rank(), "begin_norm_axis is ", begin,
          ", but must be at least 0 and below the rank of X, ", input.rank(), ".");
  Dims shape(input.shape().begin(), input.shape().begin() + begin);
  shape.push_back(Product(input.shape(), static_cast<int>(begin), input.rank()));
  const Value x = Reshape(input, shape);
  const auto weights = [&](std::string_view slot, double absent) {
    if (!op.Has(slot)) return Full({x.dim(-1)}, absent, x.dtype());
    const Value numbers = op.In(slot);
    Require(numbers.size() == x.dim(-1), slot, " has ", numbers.size(), " elements, but X has ",
            x.dim(-1), " features to normalize.");
    return Reshape(numbers, {numbers.size()});
  };
  const Value y = LayerNorm(x, weights("Scale", 1), weights("Bias", 0), op.Float("epsilon"));
  const auto [mean, variance] = MeanAndVariance(x, {-1});
  op.Set("Y", Reshape(y, input.shape()));
  op.Set("Mean", Reshape(mean, {mean.size()}));
  op.Set("Variance", Reshape(variance, {variance.size()}));
}

void LowerNorm(Lowering& op) {
  const Value x = op.In("X");
  const Value norm = Sqrt(Sum(Square(x), {op.Int("axis")}) + op.Float("epsilon"));
  op.Set("Out", x / norm);
  op.Set("Norm", norm);
}

void LowerPNorm(Lowering& op) {
  const Value x = op.In("X");
  RequireFloating(x, "X");
  const bool of_all = op.Bool("asvector");
  CheckUnusedAxis(x, op.Int("axis"));
  const Value norm = VectorNorm(x, of_all ? AllAxes(x) : Axes{op.Int("axis")}, op.Float("porder"));
  if (op.Bool("keepdim")) return op.Set("Out", norm);
  op.Set("Out", of_all ? Reshape(norm, {}) : Squeeze(norm, op.Int("axis")));
}

void LowerSpectralNorm(Lowering& op) {
  constexpr int64_t kMaxIterations = 1000;
  const Value weight = op.In("Weight");
  RequireFloating(weight, "Weight");
  const int64_t iterations = op.Int("power_iters");
  Require(0 <= iterations && iterations <= kMaxIterations, "power_iters is ", iterations,
          ", but must be in [0, ", kMaxIterations, "].");
  const Value matrix = Flatten2D(MoveAxis(weight, op.Int("dim"), 0), 1);
  const auto column = [&](std::string_view slot, Dim size) {
    Require(op.In(slot).size() == size, slot, " has ", op.In(slot).size(),
            " elements, but Weight as a matrix of ", matrix.shape(), " needs ", size, ".");
    return Reshape(op.In(slot), {size, 1});
  };
  const auto unit = [&](Value x) { return x / (Sqrt(Sum(Square(x), {0})) + op.Float("eps")); };
  Value u = column("U", matrix.dim(0));
  Value v = column("V", matrix.dim(1));
  for (int64_t i = 0; i < iterations; ++i) {
    v = unit(MatMul(matrix, u, /*transpose_a=*/true));
    u = unit(MatMul(matrix, v));
  }
  const Value sigma = Sum(StopGradient(u) * MatMul(matrix, StopGradient(v)), {0, 1});
  op.Set("Out", weight / Reshape(sigma, {}));
}

const OperatorFamily kNormalization("Normalization", [] {
  Operator("layer_norm",
           "Normalizes over all axes from begin_norm_axis on. Scale and Bias are flat.")
      .Input("X")
      .Input("Scale", kOptional)
      .Input("Bias", kOptional)
      .Output("Y")
      .Output("Mean", kIntermediate | kNoGradient)
      .Output("Variance", kIntermediate | kNoGradient)
      .Attr("epsilon", 1e-5F)
      .Attr("begin_norm_axis", 1)
      .ShareLod("X", "Y")
      .Lower(LowerLayerNorm);

  Operator("norm", "X / sqrt(sum(X^2) + epsilon), the sum running along axis.")
      .Input("X")
      .Output("Out")
      .Output("Norm", kIntermediate | kNoGradient)
      .RequiredAttr<int>("axis")
      .Attr("epsilon", 1e-10F)
      .Lower(LowerNorm);

  Operator("p_norm", "The norm of order `porder` along `axis`, or of all of X.")
      .Input("X")
      .Output("Out")
      .Attr("porder", 2.0F)
      .Attr("axis", -1)
      .Attr("keepdim", false)
      .Attr("asvector", false)
      .Lower(LowerPNorm);

  Operator("spectral_norm",
           "Weight over its largest singular value, as a matrix whose rows are axis `dim`. Power "
           "iteration finds that from U and V, which stay as they are.")
      .Input("Weight")
      .Input("U", kNoGradient)
      .Input("V", kNoGradient)
      .Output("Out")
      .Attr("dim", 0)
      .Attr("power_iters", 1)
      .Attr("eps", 1e-12F)
      .ShareLod("Weight", "Out")
      .Lower(LowerSpectralNorm);
});

}  // namespace
}  // namespace refluid
