"""Arithmetic on two tensors that broadcast."""

from typing import Protocol

from paddle.fluid.framework import Variable
from paddle.fluid.layer_helper import LayerHelper

__all__ = [
    "elementwise_add",
    "elementwise_div",
    "elementwise_floordiv",
    "elementwise_max",
    "elementwise_min",
    "elementwise_mod",
    "elementwise_mul",
    "elementwise_pow",
    "elementwise_sub",
]


class _Binary(Protocol):
    def __call__(
        self,
        x: Variable,
        y: Variable,
        axis: int = -1,
        act: str | None = None,
        name: str | None = None,
    ) -> Variable: ...


def _binary(op_type: str, formula: str) -> _Binary:
    def layer(
        x: Variable, y: Variable, axis: int = -1, act: str | None = None, name: str | None = None
    ) -> Variable:
        helper = LayerHelper(op_type, name=name, act=act)
        return helper.append_activation(helper.apply(op_type, {"X": x, "Y": y}, {"axis": axis}))

    layer.__name__ = layer.__qualname__ = op_type
    layer.__doc__ = f"{formula}. The axes of the lower rank start at `axis`; -1 is NumPy's rule."
    return layer


elementwise_add = _binary("elementwise_add", "x + y")
elementwise_sub = _binary("elementwise_sub", "x - y")
elementwise_mul = _binary("elementwise_mul", "x * y")
elementwise_div = _binary("elementwise_div", "x / y")
elementwise_max = _binary("elementwise_max", "max(x, y)")
elementwise_min = _binary("elementwise_min", "min(x, y)")
elementwise_pow = _binary("elementwise_pow", "x ** y")
elementwise_mod = _binary("elementwise_mod", "The remainder of x / y")
elementwise_floordiv = _binary("elementwise_floordiv", "x / y for integers, truncated")
