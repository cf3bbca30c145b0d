"""Gives Variable its arithmetic, its comparisons and `astype`."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from paddle.fluid import unique_name
from paddle.fluid.framework import (
    DTypeLike,
    Slots,
    Variable,
    convert_np_dtype_to_dtype_,
    dtype_is_floating,
)
from paddle.fluid.layers.creation import constant_attrs

# For the operators that one `scale` op can do with a number: its scale and bias.
_AS_SCALE: dict[str, Callable[[float], tuple[float, float]]] = {
    "__add__": lambda number: (1, number),
    "__radd__": lambda number: (1, number),
    "__sub__": lambda number: (1, -number),
    "__rsub__": lambda number: (-1, number),
    "__mul__": lambda number: (number, 0),
    "__rmul__": lambda number: (number, 0),
}

_OP_TYPES = {
    "__add__": "elementwise_add",
    "__sub__": "elementwise_sub",
    "__mul__": "elementwise_mul",
    "__truediv__": "elementwise_div",
    "__floordiv__": "elementwise_floordiv",
    "__mod__": "elementwise_mod",
    "__pow__": "elementwise_pow",
    "__eq__": "equal",
    "__ne__": "not_equal",
    "__lt__": "less_than",
    "__le__": "less_equal",
    "__gt__": "greater_than",
    "__ge__": "greater_equal",
}


def append_beside(
    var: Variable, op_type: str, inputs: Slots, attrs: dict[str, Any], prefix: str = "tmp"
) -> Variable:
    """Appends an op to the program of `var`, which need not be the default one."""
    block = var.block.program.current_block()
    out = block.create_var(name=unique_name.generate(prefix))
    block.append_op(op_type, inputs, {"Out": out}, attrs)
    return out


def astype(self: Variable, dtype: DTypeLike) -> Variable:
    """The variable as another dtype."""
    attrs = {"in_dtype": self.dtype, "out_dtype": convert_np_dtype_to_dtype_(dtype)}
    return append_beside(self, "cast", {"X": self}, attrs)


def _scaled(x: Variable, scale: float, bias: float = 0) -> Variable:
    return append_beside(x, "scale", {"X": x}, {"scale": float(scale), "bias": float(bias)})


def _fits_float_attribute(x: Variable, number: Any) -> bool:
    """Fluid rounds the number to float32 for floats; integers must stay exact."""
    return dtype_is_floating(x.dtype) or float(np.float32(number)) == number


def _constant(x: Variable, number: Any, full_size: bool) -> Variable:
    if full_size and _fits_float_attribute(x, number):
        constant = append_beside(x, "fill_any_like", {"X": x}, {"value": float(number)})
    else:
        attrs = {"shape": [1], **constant_attrs(x.dtype, number)}
        constant = append_beside(x, "fill_constant", {}, attrs)
    constant.stop_gradient = True
    return constant


def _with_number(x: Variable, method: str, number: Any) -> Variable | None:
    """The result, if `scale` can give it."""
    if dtype_is_floating(x.dtype):
        if method == "__truediv__" and number != 0:
            return _scaled(x, 1 / number)
    elif method in _AS_SCALE:
        if number != int(number):
            raise TypeError(f"{x.name} holds integers, so cast it before using it with {number}.")
        if not _fits_float_attribute(x, number):
            return None
    return _scaled(x, *_AS_SCALE[method](float(number))) if method in _AS_SCALE else None


def _install(method: str, op_type: str, reflected: bool) -> None:
    def apply(self: Variable, other: object) -> Any:
        if isinstance(other, np.ndarray) and other.size == 1:
            other = other.item()
        if isinstance(other, Real):
            if (result := _with_number(self, method, other)) is not None:
                return result
            # The left operand gives the result its LoD.
            other = _constant(self, other, full_size=reflected)
        if not isinstance(other, Variable):
            return NotImplemented
        if other.dtype != self.dtype:
            other = astype(other, self.dtype)
        x, y = (other, self) if reflected else (self, other)
        axis = 0 if y.shape[:1] == (-1,) else -1  # Fluid lines up batches, not last axes.
        return append_beside(self, op_type, {"X": x, "Y": y}, {"axis": axis})

    apply.__name__ = method
    setattr(Variable, method, apply)


def install_operators() -> None:
    for method, op_type in _OP_TYPES.items():
        _install(method, op_type, reflected=False)
        if op_type.startswith("elementwise_"):
            _install(f"__r{method[2:]}", op_type, reflected=True)
    Variable.__neg__ = lambda self: _scaled(self, -1)  # type: ignore[method-assign]
    Variable.astype = astype  # type: ignore[method-assign]
