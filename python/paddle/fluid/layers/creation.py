"""Constant tensors, sequences of numbers, and copies."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from paddle.fluid.framework import (
    DTypeLike,
    Variable,
    as_list,
    convert_dtype,
    convert_np_dtype_to_dtype_,
    dtype_is_floating,
)
from paddle.fluid.layer_helper import LayerHelper, apply_op
from paddle.fluid.layers.arithmetic import cast
from paddle.fluid.layers.joining import stack
from paddle.fluid.layers.tensor_arguments import Arguments, Integers

__all__ = [
    "arange",
    "assign",
    "diag",
    "eye",
    "fill_constant",
    "fill_constant_batch_size_like",
    "full",
    "full_like",
    "linspace",
    "ones",
    "ones_like",
    "range",
    "zeros",
    "zeros_like",
]


def constant_attrs(dtype: DTypeLike, value: float) -> dict[str, Any]:
    """The attributes of `fill_constant`. The text keeps the digits that a float32 drops."""
    is_integer = not dtype_is_floating(dtype) and "int" in convert_dtype(dtype)
    exact = int(value) if is_integer else float(value)
    return {
        "dtype": convert_np_dtype_to_dtype_(dtype),
        "value": float(value),
        "str_value": str(exact) if math.isfinite(value) else "",  # Real Fluid reads "inf" as 0.
    }


def _fill_arguments(shape: Integers, dtype: DTypeLike, value: float | Variable) -> Arguments:
    if isinstance(value, Variable):
        args = Arguments({"ValueTensor": value}, constant_attrs(dtype, 0))
    else:
        args = Arguments({}, constant_attrs(dtype, value))
    args.add_integers("shape", shape, "ShapeTensor", "ShapeTensorList")
    return args


def fill_constant(
    shape: Integers,
    dtype: DTypeLike,
    value: float | Variable,
    force_cpu: bool = False,
    out: Variable | None = None,
) -> Variable:
    """A tensor whose every element is `value`."""
    name = LayerHelper("fill_constant").name  # Before those of any constants in the shape.
    args = _fill_arguments(shape, dtype, value)
    out = apply_op("fill_constant", args.inputs, args.attrs, name=name, out=out)
    out.stop_gradient = True
    return out


def full(
    shape: Integers,
    fill_value: float | Variable,
    out: Variable | None = None,
    dtype: DTypeLike | None = None,
    device: str | None = None,
    stop_gradient: bool = True,
    name: str | None = None,
) -> Variable:
    """`fill_constant`, in float32 by default."""
    args = _fill_arguments(shape, "float32" if dtype is None else dtype, fill_value)
    return apply_op(
        "fill_constant",
        args.inputs,
        args.attrs,
        name=name,
        layer="full",
        out=out,
        stop_gradient=stop_gradient,
    )


def zeros(shape: Integers, dtype: DTypeLike, force_cpu: bool = False) -> Variable:
    """A tensor of zeros."""
    return fill_constant(shape, dtype, 0)


def ones(shape: Integers, dtype: DTypeLike, force_cpu: bool = False) -> Variable:
    """A tensor of ones."""
    return fill_constant(shape, dtype, 1)


def fill_constant_batch_size_like(
    input: Variable,
    shape: Sequence[int],
    dtype: DTypeLike,
    value: float,
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    force_cpu: bool = False,
) -> Variable:
    """`fill_constant` with one size taken from `input`, whose rows count by sequence."""
    attrs = {"shape": shape, "input_dim_idx": input_dim_idx, "output_dim_idx": output_dim_idx}
    attrs |= constant_attrs(dtype, value)
    return apply_op("fill_constant_batch_size_like", {"Input": input}, attrs, stop_gradient=True)


def zeros_like(x: Variable, out: Variable | None = None) -> Variable:
    """Zeros with the shape and dtype of x."""
    return apply_op("fill_zeros_like", {"X": x}, layer="zeros_like", out=out, stop_gradient=True)


def ones_like(x: Variable, out: Variable | None = None) -> Variable:
    """Ones with the shape and dtype of x."""
    return apply_op("fill_any_like", {"X": x}, {"value": 1.0}, layer="ones_like", out=out)


def full_like(
    input: Variable,
    fill_value: float,
    out: Variable | None = None,
    dtype: DTypeLike | None = None,
    device: str | None = None,
    stop_gradient: bool = True,
    name: str | None = None,
) -> Variable:
    """`fill_value` in the shape of `input`, in float32 by default."""
    attrs = {
        "value": float(fill_value),
        "dtype": convert_np_dtype_to_dtype_("float32" if dtype is None else dtype),
    }
    return apply_op(
        "fill_any_like",
        {"X": input},
        attrs,
        name=name,
        layer="full_like",
        out=out,
        stop_gradient=stop_gradient,
    )


_VALUES_ATTRS = {
    "bool": "bool_values",
    "int32": "int32_values",
    "int64": "int64_values",
    "float32": "fp32_values",
    "float64": "fp64_values",
}


def _float32_terms(array: npt.NDArray[Any]) -> list[npt.NDArray[Any]]:
    """Arrays whose sum in float64 is exactly `array`, or none if it exceeds float32's range."""
    terms: list[npt.NDArray[Any]] = []
    rest = array
    with np.errstate(over="ignore", invalid="ignore"):
        while len(terms) < 3:  # Each holds 24 of the 53 bits.
            terms.append(np.asarray(rest, np.float32))
            rest = np.where(np.isfinite(array), rest - terms[-1], 0)
            if not rest.any():
                return terms
    return []


def assign(input: Variable | npt.NDArray[Any], output: Variable | None = None) -> Variable:
    """Copies a tensor or a NumPy array, into `output` if that is given."""
    if isinstance(input, Variable):
        return apply_op("assign", {"X": input}, out=output)
    if not isinstance(input, np.ndarray) or input.dtype.name not in _VALUES_ATTRS:
        raise TypeError(
            f"assign takes a Variable or a NumPy array of {', '.join(_VALUES_ATTRS)}, "
            f"but got {getattr(input, 'dtype', type(input).__name__)}."
        )
    if input.dtype == np.float64 and (terms := _float32_terms(input)):
        # Real Fluid cannot parse a program that has a float64 attribute.
        parts = [cast(assign(term), "float64") for term in terms]
        return apply_op("sum", {"X": parts}, layer="assign", out=output)
    values = input.astype(np.int32) if input.dtype == bool else input
    attrs = {
        "shape": input.shape or [1],
        "dtype": convert_np_dtype_to_dtype_(input.dtype),
        _VALUES_ATTRS[input.dtype.name]: values.ravel().tolist(),
    }
    return apply_op("assign_value", {}, attrs, layer="assign", out=output)


def _one_number(value: float | Variable, dtype: DTypeLike) -> Variable:
    if not isinstance(value, Variable):
        return fill_constant([1], dtype, value)
    return value if value.dtype == convert_np_dtype_to_dtype_(dtype) else cast(value, dtype)


def arange(
    start: float | Variable,
    end: float | Variable,
    step: float | Variable = 1,
    dtype: DTypeLike | None = None,
    name: str | None = None,
) -> Variable:
    """`range`, in float32 by default."""
    bounds = {"Start": start, "End": end, "Step": step}
    inputs = {
        slot: _one_number(value, "float32" if dtype is None else dtype)
        for slot, value in bounds.items()
    }
    return apply_op("range", inputs, name=name, stop_gradient=True)


def range(
    start: float | Variable, end: float | Variable, step: float | Variable, dtype: DTypeLike
) -> Variable:
    """start, start + step, ... up to but without `end`."""
    return arange(start, end, step, dtype)


def linspace(
    start: float | Variable, stop: float | Variable, num: int | Variable, dtype: DTypeLike
) -> Variable:
    """`num` evenly spaced numbers from `start` to `stop`, both included."""
    inputs = {
        "Start": _one_number(start, dtype),
        "Stop": _one_number(stop, dtype),
        "Num": num if isinstance(num, Variable) else fill_constant([1], "int32", num),
    }
    return apply_op("linspace", inputs)


def eye(
    num_rows: int,
    num_columns: int | None = None,
    batch_shape: Sequence[int] | None = None,
    dtype: DTypeLike = "float32",
) -> Variable:
    """Ones on the diagonal and zeros elsewhere, repeated over `batch_shape`."""
    attrs = {
        "num_rows": num_rows,
        "num_columns": num_columns,
        "dtype": convert_np_dtype_to_dtype_(dtype),
    }
    result = apply_op("eye", {}, attrs, stop_gradient=True)
    for count in reversed(as_list(batch_shape)):
        if count < 1:
            raise ValueError(f"batch_shape is {batch_shape}, but its sizes must be positive.")
        result = stack([result] * count)
    return result


def diag(diagonal: Variable | npt.NDArray[Any]) -> Variable:
    """The square matrix with a vector on its diagonal."""
    vector = diagonal if isinstance(diagonal, Variable) else assign(diagonal)
    return apply_op("diag", {"Diagonal": vector}, stop_gradient=True)
