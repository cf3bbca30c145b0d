#include "paddle/operators/families/activations.h"

#include <numbers>
#include <string>
#include <utility>

#include "paddle/graph/builder/softplus.h"
#include "paddle/operators/families/image_attributes.h"
#include "paddle/operators/release.h"

namespace refluid {

// The exponential sees no positive number, whose overflow would spoil the gradient.
Value Elu(Value x, double alpha) { return Relu(x) + (Exp(Where(Greater(x, 0), 0, x)) - 1) * alpha; }

namespace {

Operator Unary(std::string type, std::string summary) {
  return Operator(std::move(type), std::move(summary))
      .Input("X")
      .Output("Out")
      .ShareLod("X", "Out");
}

// Lowerings for a formula of X, and for one of a floating X and the attributes.
auto Map(Value (*formula)(Value)) {
  return [formula](Lowering& op) { op.Set("Out", formula(op.In("X"))); };
}

auto MapFloats(Value (*formula)(Value, const Lowering&)) {
  return [formula](Lowering& op) {
    RequireFloating(op.In("X"), "X");
    op.Set("Out", formula(op.In("X"), op));
  };
}

// Paddle 2.6 has fixed values for some attributes.
double UnlessFixed(const Lowering& op, std::string_view attr, double fixed) {
  return SavedByPaddle2(op, 6) ? fixed : op.Float(attr);
}

Value LeakyRelu(Value x, const Lowering& op) {
  const double alpha = op.Float("alpha");
  return alpha > 1 && SavedByPaddle2(op) ? Where(Greater(x, 0), x, x * alpha)
                                         : Maximum(x, x * alpha);
}

// Only Paddle 2.x has a threshold, above which it takes softplus for its asymptote.
Value ScaledSoftplus(Value x, const Lowering& op) {
  const double beta = op.Float("beta");
  const Value soft = Softplus(x * beta) / beta;
  return SavedByPaddle2(op) ? Where(Greater(x * beta, op.Float("threshold")), x, soft) : soft;
}

Value Gelu(Value x, const Lowering& op) {
  constexpr double kRootTwoOverPi = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
  const Value centred_cdf = op.Bool("approximate")
                                ? Tanh((x + Square(x) * x * 0.044715) * kRootTwoOverPi)
                                : Erf(x * (1 / std::numbers::sqrt2));
  return x * 0.5 * (centred_cdf + 1);
}

Value Mish(Value x, const Lowering& op) {
  Value soft = Softplus(x);
  if (const double threshold = op.Float("threshold"); threshold > 0) {
    soft = Where(Less(x, -threshold), Exp(Minimum(x, 0)), Where(Greater(x, threshold), x, soft));
  }
  return x * Tanh(soft);
}

Value Prelu(Value x, const Lowering& op) {
  const std::string mode = op.String("mode");
  Require(mode == "all" || x.rank() >= 2, "Mode \"", mode, "\" needs an X of rank 2 or more, not ",
          x, ".");
  Dims shape(x.rank(), 1);
  if (mode == "channel") {
    const int axis = x.Axis(ChannelAxis(op));
    shape[axis] = x.dim(axis);
  }
  for (int axis = 1; mode == "element" && axis < x.rank(); ++axis) shape[axis] = x.dim(axis);
  const Value alpha = op.In("Alpha");
  Require(alpha.size() == Product(shape), "Alpha has ", alpha.size(), " elements, but mode \"",
          mode, "\" needs ", Product(shape), ".");
  return Where(Greater(x, 0), x, x * Reshape(alpha, shape));
}

void LowerMaxout(Lowering& op) {
  const Value x = op.In("X");
  const int axis = x.Axis(op.Int("axis"));
  const int64_t groups = op.Int("groups");
  constexpr int64_t kMaxGroups = 4096;
  Require(0 < groups && groups <= kMaxGroups, "groups is ", groups, ", but must be in [1, ",
          kMaxGroups, "].");
  Require(x.dim(axis) % groups == 0, "X has ", x.dim(axis),
          " channels, which is no multiple of groups, ", groups, ".");
  const auto member = [&](int64_t i) { return Slice(x, axis, i, x.dim(axis) / groups, groups); };
  Value best = member(0);
  for (int64_t i = 1; i < groups; ++i) best = Maximum(member(i), best);  // The first wins a tie.
  op.Set("Out", best);
}

const OperatorFamily kFunctions("Element-wise functions", [] {
  Unary("abs", "|x|").Lower(Map(Abs));
  Unary("acos", "The inverse cosine.").Lower(Map(Acos));
  Unary("asin", "The inverse sine.").Lower(Map(Asin));
  Unary("atan", "The inverse tangent.").Lower(Map(Atan));
  Unary("ceil", "Rounds up.").Lower(Map(Ceil));
  Unary("cos", "The cosine.").Lower(Map(Cos));
  Unary("erf", "The error function.").Lower(Map(Erf));
  Unary("exp", "e^x").Lower(Map(Exp));
  Unary("floor", "Rounds down.").Lower(Map(Floor));
  Unary("log", "The natural logarithm.").Lower(Map(Log));
  Unary("log1p", "log(1 + x), accurate near 0.").Lower(Map(Log1p));
  Unary("round", "Rounds to the nearest integer, and halves away from zero.").Lower(Map(Round));
  Unary("sign", "-1, 0 or 1.").Lower(Map(Sign));
  Unary("sin", "The sine.").Lower(Map(Sin));
  Unary("sqrt", "The square root.").Lower(Map(Sqrt));
  Unary("square", "x * x").Lower(Map(Square));
  Unary("rsqrt", "1 / sqrt(x)").Lower(Map([](Value x) { return 1 / Sqrt(x); }));
  Unary("reciprocal", "1 / x").Lower(MapFloats([](Value x, const Lowering&) { return 1 / x; }));

  Unary("pow", "x^factor")
      .Input("FactorTensor", kOptional | kNoGradient)
      .Attr("factor", 1.0F)
      .Lower([](Lowering& op) {
        const Value x = op.In("X");
        // Integers go through float64, since the factor need not be whole.
        const DType dtype = IsInteger(x.dtype()) ? DType::kFloat64 : x.dtype();
        const Value factor = op.Number("factor", "FactorTensor", dtype);
        op.Set("Out", Cast(Pow(Cast(x, dtype), factor), x.dtype()));
      });
});

const OperatorFamily kActivations("Activations", [] {
  Unary("relu", "max(x, 0)").Lower(Map(Relu));
  Unary("sigmoid", "1 / (1 + exp(-x))").Lower(Map(Sigmoid));
  Unary("tanh", "The hyperbolic tangent.").Lower(Map(Tanh));
  Unary("silu", "x * sigmoid(x)").Lower(Map([](Value x) { return x * Sigmoid(x); }));
  Unary("logsigmoid", "log(sigmoid(x))").Lower(Map([](Value x) { return -Softplus(-x); }));
  Unary("tanh_shrink", "x - tanh(x)").Lower(Map([](Value x) { return x - Tanh(x); }));

  Unary("softsign", "x / (1 + |x|)").Lower(MapFloats([](Value x, const Lowering&) {
    return x / (Abs(x) + 1);
  }));

  Unary("brelu", "clip(x, t_min, t_max)")
      .Attr("t_min", 0.0F)
      .Attr("t_max", 24.0F)
      .Lower(MapFloats([](Value x, const Lowering& op) {
        return Clip(x, op.Float("t_min"), op.Float("t_max"));
      }));

  Unary("elu", "x if positive, else alpha * (exp(x) - 1)")
      .Attr("alpha", 1.0F)
      .Lower(MapFloats([](Value x, const Lowering& op) { return Elu(x, op.Float("alpha")); }));

  Unary("gelu", "x times the normal distribution function of x, or its tanh approximation.")
      .Attr("approximate", false)
      .Lower(MapFloats(Gelu));

  Unary("hard_shrink", "x where |x| > threshold, else 0")
      .Attr("threshold", 0.5F)
      .Lower(MapFloats([](Value x, const Lowering& op) {
        return Where(LessEqual(Abs(x), op.Float("threshold")), 0, x);
      }));

  Unary("hard_sigmoid", "clip(slope * x + offset, 0, 1)")
      .Attr("slope", 0.2F)
      .Attr("offset", 0.5F)
      .Lower(MapFloats([](Value x, const Lowering& op) {
        return Clip(x * op.Float("slope") + op.Float("offset"), 0, 1);
      }));

  Unary("hard_swish", "x * clip(x + offset, 0, threshold) / scale")
      .Attr("threshold", 6.0F)
      .Attr("scale", 6.0F)
      .Attr("offset", 3.0F)
      .Lower(MapFloats([](Value x, const Lowering& op) {
        const Value gate =
            Clip(x + UnlessFixed(op, "offset", 3), 0, UnlessFixed(op, "threshold", 6));
        return x * gate / UnlessFixed(op, "scale", 6);
      }));

  Unary("leaky_relu", "max(x, alpha * x)").Attr("alpha", 0.02F).Lower(MapFloats(LeakyRelu));

  Unary("maxout", "The maximum of each run of `groups` channels along `axis`.")
      .RequiredAttr<int>("groups")
      .Attr("axis", 1)
      .Lower(LowerMaxout);

  Unary("mish", "x * tanh(softplus(x)). Beyond a positive threshold, softplus is its asymptote.")
      .Attr("threshold", 20.0F)
      .Lower(MapFloats(Mish));

  Unary("prelu",
        "x if positive, else Alpha * x, with one slope in all, per channel or per element.")
      .Input("Alpha")
      .Choice("mode", {"all", "channel", "element"})
      .Attr("data_format", std::string("NCHW"))
      .Lower(MapFloats(Prelu));

  Unary("relu6", "clip(x, 0, threshold)")
      .Attr("threshold", 6.0F)
      .Lower(MapFloats(
          [](Value x, const Lowering& op) { return Clip(x, 0, UnlessFixed(op, "threshold", 6)); }));

  Unary("selu", "scale * elu(x, alpha)")
      .Attr("scale", 1.0507009873554805F)
      .Attr("alpha", 1.6732632423543772F)
      .Lower(MapFloats([](Value x, const Lowering& op) {
        return Elu(x, op.Float("alpha")) * op.Float("scale");
      }));

  Unary("soft_relu", "softplus(clip(x, -threshold, threshold))")
      .Attr("threshold", 40.0F)
      .Lower(MapFloats([](Value x, const Lowering& op) {
        return Softplus(Clip(x, -op.Float("threshold"), op.Float("threshold")));
      }));

  Unary("softplus", "log(1 + exp(beta * x)) / beta")
      .Attr("beta", 1.0F)
      .Attr("threshold", 20.0F)
      .Lower(MapFloats(ScaledSoftplus));

  Unary("softshrink", "x moved towards 0 by at most lambda.")
      .Attr("lambda", 0.5F)
      .Lower(MapFloats([](Value x, const Lowering& op) {
        const double lambda = op.Float("lambda");
        Require(lambda >= 0, "lambda is ", lambda, ", but must not be negative.");
        return Relu(x - lambda) - Relu(-x - lambda);
      }));

  Unary("stanh", "scale_b * tanh(scale_a * x)")
      .Attr("scale_a", 0.67F)
      .Attr("scale_b", 1.7159F)
      .Lower(MapFloats([](Value x, const Lowering& op) {
        return Tanh(x * op.Float("scale_a")) * op.Float("scale_b");
      }));

  Unary("swish", "x * sigmoid(beta * x)")
      .Attr("beta", 1.0F)
      .Lower(MapFloats(
          [](Value x, const Lowering& op) { return x * Sigmoid(x * UnlessFixed(op, "beta", 1)); }));

  Unary("thresholded_relu", "x where x > threshold, else 0")
      .Attr("threshold", 1.0F)
      .Lower(MapFloats([](Value x, const Lowering& op) {
        return Where(LessEqual(x, op.Float("threshold")), 0, x);
      }));
});

}  // namespace
}  // namespace refluid
