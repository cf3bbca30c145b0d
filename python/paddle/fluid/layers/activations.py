"""Activations, and other functions of each element."""

from typing import Protocol

import numpy as np
import numpy.typing as npt

from paddle.fluid.framework import Variable
from paddle.fluid.initializer import Constant
from paddle.fluid.layer_helper import LayerHelper, apply_op
from paddle.fluid.layers.creation import assign
from paddle.fluid.param_attr import ParamAttrLike

__all__ = [
    "abs",
    "acos",
    "asin",
    "atan",
    "brelu",
    "ceil",
    "cos",
    "elu",
    "erf",
    "exp",
    "floor",
    "gelu",
    "hard_shrink",
    "hard_sigmoid",
    "hard_swish",
    "leaky_relu",
    "log",
    "log1p",
    "logsigmoid",
    "maxout",
    "mish",
    "prelu",
    "reciprocal",
    "relu",
    "relu6",
    "round",
    "rsqrt",
    "selu",
    "sigmoid",
    "sign",
    "sin",
    "soft_relu",
    "softplus",
    "softshrink",
    "softsign",
    "sqrt",
    "square",
    "stanh",
    "swish",
    "tanh",
    "tanh_shrink",
    "thresholded_relu",
]


class _Unary(Protocol):
    def __call__(self, x: Variable, name: str | None = None) -> Variable: ...


def _unary(op_type: str) -> _Unary:
    def layer(x: Variable, name: str | None = None) -> Variable:
        return apply_op(op_type, {"X": x}, name=name)

    layer.__name__ = layer.__qualname__ = op_type
    layer.__doc__ = f"Applies the operator `{op_type}` to each element."
    return layer


abs = _unary("abs")
acos = _unary("acos")
asin = _unary("asin")
atan = _unary("atan")
ceil = _unary("ceil")
cos = _unary("cos")
exp = _unary("exp")
floor = _unary("floor")
log = _unary("log")
logsigmoid = _unary("logsigmoid")
reciprocal = _unary("reciprocal")
relu = _unary("relu")
round = _unary("round")
rsqrt = _unary("rsqrt")
sigmoid = _unary("sigmoid")
sin = _unary("sin")
softplus = _unary("softplus")
softsign = _unary("softsign")
sqrt = _unary("sqrt")
square = _unary("square")
tanh = _unary("tanh")
tanh_shrink = _unary("tanh_shrink")


def brelu(
    x: Variable, t_min: float = 0.0, t_max: float = 24.0, name: str | None = None
) -> Variable:
    """clip(x, t_min, t_max)."""
    return apply_op("brelu", {"X": x}, {"t_min": t_min, "t_max": t_max}, name=name)


def elu(x: Variable, alpha: float = 1.0, name: str | None = None) -> Variable:
    """x if positive, else alpha * (exp(x) - 1)."""
    return apply_op("elu", {"X": x}, {"alpha": alpha}, name=name)


def hard_sigmoid(
    x: Variable, slope: float = 0.2, offset: float = 0.5, name: str | None = None
) -> Variable:
    """clip(slope * x + offset, 0, 1)."""
    return apply_op("hard_sigmoid", {"X": x}, {"slope": slope, "offset": offset}, name=name)


def hard_swish(
    x: Variable,
    threshold: float = 6.0,
    scale: float = 6.0,
    offset: float = 3.0,
    name: str | None = None,
) -> Variable:
    """x * clip(x + offset, 0, threshold) / scale."""
    return apply_op(
        "hard_swish",
        {"X": x},
        {"threshold": threshold, "scale": scale, "offset": offset},
        name=name,
    )


def leaky_relu(x: Variable, alpha: float = 0.02, name: str | None = None) -> Variable:
    """max(x, alpha * x)."""
    return apply_op("leaky_relu", {"X": x}, {"alpha": alpha}, name=name)


def mish(x: Variable, threshold: float = 20, name: str | None = None) -> Variable:
    """x * tanh(softplus(x))."""
    return apply_op("mish", {"X": x}, {"threshold": threshold}, name=name)


def relu6(x: Variable, threshold: float = 6.0, name: str | None = None) -> Variable:
    """clip(x, 0, threshold)."""
    return apply_op("relu6", {"X": x}, {"threshold": threshold}, name=name)


def soft_relu(x: Variable, threshold: float = 40.0, name: str | None = None) -> Variable:
    """softplus(clip(x, -threshold, threshold))."""
    return apply_op("soft_relu", {"X": x}, {"threshold": threshold}, name=name)


def stanh(
    x: Variable, scale_a: float = 0.67, scale_b: float = 1.7159, name: str | None = None
) -> Variable:
    """scale_b * tanh(scale_a * x)."""
    return apply_op("stanh", {"X": x}, {"scale_a": scale_a, "scale_b": scale_b}, name=name)


def swish(x: Variable, beta: float = 1.0, name: str | None = None) -> Variable:
    """x * sigmoid(beta * x)."""
    return apply_op("swish", {"X": x}, {"beta": beta}, name=name)


def selu(
    x: Variable, scale: float | None = None, alpha: float | None = None, name: str | None = None
) -> Variable:
    """scale * elu(x, alpha), by default with the self-normalising constants."""
    return apply_op("selu", {"X": x}, {"scale": scale, "alpha": alpha}, name=name)


def gelu(x: Variable, approximate: bool = False) -> Variable:
    """x times the normal distribution function of x, or its tanh approximation."""
    return apply_op("gelu", {"X": x}, {"approximate": approximate})


def softshrink(x: Variable, alpha: float | None = None) -> Variable:
    """Moves x towards 0 by at most `alpha`, 0.5 by default."""
    return apply_op("softshrink", {"X": x}, {"lambda": alpha})


def hard_shrink(x: Variable, threshold: float | None = None) -> Variable:
    """x where |x| is above `threshold`, 0.5 by default, else 0."""
    return apply_op("hard_shrink", {"X": x}, {"threshold": threshold})


def thresholded_relu(x: Variable, threshold: float | None = None) -> Variable:
    """x where it is above `threshold`, 1 by default, else 0."""
    return apply_op("thresholded_relu", {"X": x}, {"threshold": threshold})


def erf(x: Variable) -> Variable:
    """The error function."""
    return apply_op("erf", {"X": x})


def log1p(x: Variable, out: Variable | None = None, name: str | None = None) -> Variable:
    """log(1 + x), accurate near 0."""
    return apply_op("log1p", {"X": x}, name=name, out=out)


def sign(x: Variable | npt.NDArray[np.generic]) -> Variable:
    """-1, 0 or 1."""
    return apply_op("sign", {"X": assign(x) if isinstance(x, np.ndarray) else x})


def maxout(x: Variable, groups: int, name: str | None = None, axis: int = 1) -> Variable:
    """The maximum of each run of `groups` channels."""
    return apply_op("maxout", {"X": x}, {"groups": groups, "axis": axis}, name=name)


def prelu(
    x: Variable, mode: str, param_attr: ParamAttrLike = None, name: str | None = None
) -> Variable:
    """A leaky ReLU that learns one slope in "all", or one per "channel" or per "element"."""
    shapes = {"all": [1], "channel": [1, *x.shape[1:2], 1, 1], "element": [1, *x.shape[1:]]}
    if mode not in shapes:
        raise ValueError(f"mode is {mode!r}, but must be one of {list(shapes)}.")
    helper = LayerHelper("prelu", name=name)
    alpha = helper.create_parameter(
        param_attr, shapes[mode], x.dtype, default_initializer=Constant(0.25)
    )
    return helper.apply("prelu", {"X": x, "Alpha": alpha}, {"mode": mode})
