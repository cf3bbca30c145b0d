import math

import numpy as np
from op_suite import case, float64s, floats, ints, lod, positives, reference

erf = np.vectorize(math.erf)


def softplus(X):
    return np.logaddexp(0, X)


def sigmoid(X):
    return np.exp(-softplus(-X))


def elu(X, alpha=1.0):
    return np.where(X > 0, X, alpha * np.expm1(X))


def gelu(X, approximate=False):
    if approximate:
        return X / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (X + 0.044715 * X**3)))
    return X / 2 * (1 + erf(X / math.sqrt(2)))


def hard_swish(X, threshold=6.0, scale=6.0, offset=3.0):
    return X * np.clip(X + offset, 0, threshold) / scale


def mish(X, threshold=20.0):
    return X * np.tanh(np.select([threshold < X, -threshold > X], [X, np.exp(X)], softplus(X)))


def softshrink(X, **attrs):  # Python reserves the attribute's name, lambda.
    return np.sign(X) * np.maximum(np.abs(X) - attrs.get("lambda", 0.5), 0)


# Those that are finite for every finite input, with the attributes to try besides the defaults.
EVERYWHERE = {
    "abs": (lambda X: np.abs(X), {}),
    "atan": (lambda X: np.arctan(X), {}),
    "brelu": (
        lambda X, t_min=0.0, t_max=24.0: np.clip(X, t_min, t_max),
        {"t_min": -1.0, "t_max": 2.0},
    ),
    "cos": (lambda X: np.cos(X), {}),
    "elu": (elu, {"alpha": 0.3}),
    "erf": (lambda X: erf(X), {}),
    "gelu": (gelu, {"approximate": True}),
    "hard_shrink": (lambda X, threshold=0.5: X * (np.abs(X) > threshold), {"threshold": 2.0}),
    "hard_sigmoid": (
        lambda X, slope=0.2, offset=0.5: np.clip(slope * X + offset, 0, 1),
        {"slope": 1 / 6, "offset": 0.4},
    ),
    "hard_swish": (hard_swish, {"threshold": 4.0, "scale": 5.0, "offset": 2.0}),
    "leaky_relu": (lambda X, alpha=0.02: np.maximum(X, alpha * X), {"alpha": 1.5}),
    "logsigmoid": (lambda X: -softplus(-X), {}),
    "mish": (mish, {"threshold": 2.0}),
    "relu": (lambda X: np.maximum(X, 0), {}),
    "relu6": (lambda X, threshold=6.0: np.clip(X, 0, threshold), {"threshold": 2.0}),
    "selu": (
        lambda X, scale=1.0507009873554805, alpha=1.6732632423543772: scale * elu(X, alpha),
        {"scale": 1.5, "alpha": 2.0},
    ),
    "sigmoid": (sigmoid, {}),
    "sign": (lambda X: np.sign(X), {}),
    "sin": (lambda X: np.sin(X), {}),
    "soft_relu": (
        lambda X, threshold=40.0: softplus(np.clip(X, -threshold, threshold)),
        {"threshold": 2.0},
    ),
    "silu": (lambda X: X * sigmoid(X), {}),
    "softplus": (lambda X, beta=1.0: softplus(beta * X) / beta, {"beta": 2.5}),
    "softshrink": (softshrink, {"lambda": 2.0}),
    "softsign": (lambda X: X / (1 + np.abs(X)), {}),
    "stanh": (
        lambda X, scale_a=0.67, scale_b=1.7159: scale_b * np.tanh(scale_a * X),
        {"scale_a": 2.0, "scale_b": 0.5},
    ),
    "swish": (lambda X, beta=1.0: X * sigmoid(beta * X), {"beta": 2.3}),
    "tanh": (lambda X: np.tanh(X), {}),
    "tanh_shrink": (lambda X: X - np.tanh(X), {}),
    "thresholded_relu": (lambda X, threshold=1.0: X * (threshold < X), {"threshold": -0.5}),
}
for op_type, (function, attrs) in EVERYWHERE.items():
    reference(op_type)(function)
    case(op_type, X=lod(floats(3, 13, low=-4, high=4), [[2, 1]])).lod(Out=[[2, 1]])
    case(op_type, X=float64s(-200, -90, -30, 30, 90, 200))
    if attrs:
        case(op_type, X=floats(37, low=-4, high=4), **attrs)

# The others, with an interval to try them on.
ON_AN_INTERVAL = {
    "acos": (np.arccos, -0.9, 0.9),
    "asin": (np.arcsin, -0.9, 0.9),
    "ceil": (np.ceil, -4, 4),
    "exp": (np.exp, -4, 4),
    "floor": (np.floor, -4, 4),
    "log": (np.log, 0.1, 9),
    "log1p": (np.log1p, -0.9, 9),
    "reciprocal": (np.reciprocal, -4, -0.2),
    "round": (lambda x: np.trunc(x + np.copysign(0.5, x)), -4, 4),
    "rsqrt": (lambda x: 1 / np.sqrt(x), 0.1, 9),
    "sqrt": (np.sqrt, 0.1, 9),
    "square": (np.square, -4, 4),
}
for op_type, (function, low, high) in ON_AN_INTERVAL.items():
    reference(op_type)(lambda X, function=function: function(X))
    case(op_type, X=floats(3, 13, low=low, high=high))

for op_type in (
    "exp",
    "log",
    "log1p",
    "sqrt",
    "rsqrt",
    "relu",
    "sigmoid",
    "tanh",
    "softplus",
    "elu",
):
    case(op_type, X=float64s(-np.inf, -200, -1, 0, np.inf, np.nan)).no_gradient()
for op_type in ("abs", "relu", "sign", "square"):
    case(op_type, X=ints(7, low=-5))
for op_type in ("exp", "hard_sigmoid", "reciprocal", "softplus"):
    case(op_type, X=ints(2)).raises(TypeError, "int64")
case("round", X=float64s(-2.5, -0.5, 0.5, 1.5, 2.5)).no_gradient()
case("softplus", X=float64s(0))
case("logsigmoid", X=float64s(0))
case("softsign", X=float64s(0)).gradients(X=[1])
case("softshrink", X=floats(2), **{"lambda": -1.0}).raises(ValueError, "lambda is -1")

# At kinks, the gradients that Fluid 1.8.5 gives.
case("abs", X=float64s(0)).gradients(X=[0])
case("brelu", X=float64s(0, 24)).gradients(X=[0, 0])
case("elu", X=float64s(0), alpha=0.5).gradients(X=[0.5])
case("hard_shrink", X=float64s(-0.5, 0.5)).gradients(X=[0, 0])
case("hard_sigmoid", X=float64s(-2, 2), slope=0.25).gradients(X=[0, 0])
case("hard_swish", X=float64s(-3, 3)).gradients(X=[0, 1])
case("leaky_relu", X=float64s(0), alpha=0.5).gradients(X=[0.5])
case("relu", X=float64s(0)).gradients(X=[0])
case("relu6", X=float64s(0, 6)).gradients(X=[0, 0])
case("softshrink", X=float64s(-0.5, 0.5)).gradients(X=[0, 0])
case("thresholded_relu", X=float64s(1)).gradients(X=[0])


@reference("pow")
def power(X, FactorTensor=None, factor=1.0):
    return (X ** (factor if FactorTensor is None else FactorTensor)).astype(X.dtype)


case("pow", X=positives(3, 7), factor=-1.7)
case("pow", X=float64s(-2, 0, 3), factor=3.0)
case("pow", X=float64s(-2, 0, 3), factor=2.0)
case("pow", X=float64s(-2, 0, 3))
case("pow", X=positives(4), FactorTensor=np.float32([0.5]), factor=3.0)
case("pow", X=ints(5, low=-5), factor=3.0)


@reference("prelu")
def prelu(X, Alpha, mode="all", data_format="NCHW"):
    if data_format == "NHWC":
        return np.where(X > 0, X, Alpha * X)
    shapes = {"all": [], "channel": [-1] + [1] * (X.ndim - 2), "element": X.shape[1:]}
    return np.where(X > 0, X, Alpha.reshape(shapes[mode]) * X)


case("prelu", X=floats(2, 5), Alpha=floats(1))
case("prelu", X=floats(2, 3, 3, 3), Alpha=floats(1, 3, 1, 1), mode="channel")
case("prelu", X=floats(2, 3), Alpha=floats(3), mode="channel")
case("prelu", X=floats(2, 3, 3, 4), Alpha=floats(4), mode="channel", data_format="NHWC")
case("prelu", X=floats(2, 3, 4), Alpha=floats(1, 3, 4), mode="element")
case("prelu", X=floats(2, 3), Alpha=floats(2), mode="channel").raises(ValueError, "2 elem.*needs 3")
case("prelu", X=floats(3), Alpha=floats(3), mode="channel").raises(ValueError, "rank 2")


@reference("maxout")
def maxout(X, groups, axis=1):
    last = np.moveaxis(X, axis, -1)
    return np.moveaxis(last.reshape(*last.shape[:-1], -1, groups).max(-1), -1, axis)


case("maxout", X=floats(2, 6, 2, 1), groups=3)
case("maxout", X=floats(2, 1, 2, 4), groups=2, axis=-1)
case("maxout", X=np.zeros([2, 0]), groups=2**31 - 1).raises(ValueError, r"in \[1, 4096\]")
case("maxout", X=np.ones((1, 2)), groups=2).gradients(X=[[1, 0]])
case("maxout", X=floats(2, 5), groups=2).raises(ValueError, "5 channels")
case("maxout", X=floats(2, 5), groups=0).raises(ValueError, "groups is 0")
