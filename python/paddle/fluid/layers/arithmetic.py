"""Scaling, summing, clipping and casting."""

import math
from collections.abc import Sequence

from paddle.fluid.framework import (
    DTypeLike,
    Variable,
    convert_np_dtype_to_dtype_,
)
from paddle.fluid.layer_helper import LayerHelper, apply_op
from paddle.fluid.layers.tensor_arguments import Arguments

__all__ = [
    "cast",
    "clamp",
    "clip",
    "clip_by_norm",
    "get_tensor_from_selected_rows",
    "increment",
    "merge_selected_rows",
    "pow",
    "scale",
    "sum",
    "sums",
]


def scale(
    x: Variable,
    scale: float | Variable = 1.0,
    bias: float = 0.0,
    bias_after_scale: bool = True,
    act: str | None = None,
    name: str | None = None,
) -> Variable:
    """scale * x + bias, or scale * (x + bias)."""
    args = Arguments({"X": x}, {"bias": float(bias), "bias_after_scale": bias_after_scale})
    args.add_number("scale", scale, "ScaleTensor")
    helper = LayerHelper("scale", name=name, act=act)
    return helper.append_activation(helper.apply("scale", args.inputs, args.attrs))


def pow(x: Variable, factor: float | Variable = 1.0, name: str | None = None) -> Variable:
    """x ** factor."""
    args = Arguments({"X": x})
    args.add_number("factor", factor, "FactorTensor")
    return apply_op("pow", args.inputs, args.attrs, name=name)


def sum(x: Variable | Sequence[Variable]) -> Variable:
    """Adds tensors of one shape."""
    return sums(x)


def sums(input: Variable | Sequence[Variable], out: Variable | None = None) -> Variable:
    """Adds tensors of one shape, into `out` if that is given."""
    return apply_op("sum", {"X": input}, out=out)


def increment(x: Variable, value: float = 1.0, in_place: bool = True) -> Variable:
    """Adds `value` to a tensor of one element."""
    return apply_op("increment", {"X": x}, {"step": float(value)}, out=x if in_place else None)


def cast(x: Variable, dtype: DTypeLike) -> Variable:
    """x as another dtype. Floats truncate to integers."""
    attrs = {"in_dtype": x.dtype, "out_dtype": convert_np_dtype_to_dtype_(dtype)}
    return apply_op("cast", {"X": x}, attrs)


def _named(name: str | None) -> Variable | None:
    """Fluid's clipping layers give `name` to the result itself."""
    return None if name is None else LayerHelper("clip", name=name).create_variable(name=name)


def clip(x: Variable, min: float, max: float, name: str | None = None) -> Variable:
    """x limited to [min, max]."""
    return apply_op("clip", {"X": x}, {"min": min, "max": max}, name=name, out=_named(name))


def clamp(
    input: Variable,
    min: float | Variable | None = None,
    max: float | Variable | None = None,
    output: Variable | None = None,
    name: str | None = None,
) -> Variable:
    """`clip` with bounds that may be tensors, or missing."""
    args = Arguments({"X": input}, {"min": -math.inf, "max": math.inf})
    if min is not None:
        args.add_number("min", min, "Min")
    if max is not None:
        args.add_number("max", max, "Max")
    return apply_op("clip", args.inputs, args.attrs, name=name, layer="clamp", out=output)


def clip_by_norm(x: Variable, max_norm: float, name: str | None = None) -> Variable:
    """x scaled down to an L2 norm of at most `max_norm`."""
    return apply_op("clip_by_norm", {"X": x}, {"max_norm": max_norm}, name=name, out=_named(name))


def merge_selected_rows(x: Variable, name: str | None = None) -> Variable:
    """The same selected rows, with the repeated ones added up."""
    return apply_op("merge_selected_rows", {"X": x}, name=name)


def get_tensor_from_selected_rows(x: Variable, name: str | None = None) -> Variable:
    """The rows that x stores, as a dense tensor."""
    return apply_op("get_tensor_from_selected_rows", {"X": x}, name=name)
