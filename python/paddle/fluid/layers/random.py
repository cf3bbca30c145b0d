"""Random tensors. A `seed` other than 0 gives the same numbers on every run."""

from collections.abc import Sequence
from typing import Any

from paddle.fluid.framework import (
    DTypeLike,
    Variable,
    convert_np_dtype_to_dtype_,
)
from paddle.fluid.layer_helper import LayerHelper, apply_op
from paddle.fluid.layers.tensor_arguments import Arguments, Integers

__all__ = [
    "gaussian_random",
    "gaussian_random_batch_size_like",
    "randn",
    "uniform_random",
    "uniform_random_batch_size_like",
]


def _arguments(
    shape: Integers, dtype: DTypeLike, layer: str | None = None, **attrs: Any
) -> Arguments:
    args = Arguments({}, {"dtype": convert_np_dtype_to_dtype_(dtype), **attrs}, layer)
    args.add_integers("shape", shape, "ShapeTensor", "ShapeTensorList")
    return args


def uniform_random(
    shape: Integers,
    dtype: DTypeLike = "float32",
    min: float = -1.0,
    max: float = 1.0,
    seed: int = 0,
) -> Variable:
    """Uniform numbers between `min` and `max`."""
    args = _arguments(shape, dtype, LayerHelper("uniform_random").name, min=min, max=max, seed=seed)
    return apply_op("uniform_random", args.inputs, args.attrs, name=args.layer)


def gaussian_random(
    shape: Integers,
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: DTypeLike = "float32",
) -> Variable:
    """Normally distributed numbers."""
    args = _arguments(shape, dtype, mean=mean, std=std, seed=seed)
    return apply_op("gaussian_random", args.inputs, args.attrs)


def randn(
    shape: Integers,
    out: Variable | None = None,
    dtype: DTypeLike | None = None,
    device: str | None = None,
    stop_gradient: bool = True,
    name: str | None = None,
) -> Variable:
    """Numbers from the standard normal distribution, in float32 by default."""
    args = _arguments(shape, "float32" if dtype is None else dtype)
    return apply_op(
        "gaussian_random",
        args.inputs,
        args.attrs,
        name=name,
        layer="randn",
        out=out,
        stop_gradient=stop_gradient,
    )


def uniform_random_batch_size_like(
    input: Variable,
    shape: Sequence[int],
    dtype: DTypeLike = "float32",
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    min: float = -1.0,
    max: float = 1.0,
    seed: int = 0,
) -> Variable:
    """`uniform_random`, with one size taken from `input`."""
    axes = {"input_dim_idx": input_dim_idx, "output_dim_idx": output_dim_idx}
    args = _arguments(shape, dtype, None, min=min, max=max, seed=seed, **axes)
    return apply_op("uniform_random_batch_size_like", {"Input": input}, args.attrs)


def gaussian_random_batch_size_like(
    input: Variable,
    shape: Sequence[int],
    input_dim_idx: int = 0,
    output_dim_idx: int = 0,
    mean: float = 0.0,
    std: float = 1.0,
    seed: int = 0,
    dtype: DTypeLike = "float32",
) -> Variable:
    """`gaussian_random`, with one size taken from `input`."""
    axes = {"input_dim_idx": input_dim_idx, "output_dim_idx": output_dim_idx}
    args = _arguments(shape, dtype, None, mean=mean, std=std, seed=seed, **axes)
    return apply_op("gaussian_random_batch_size_like", {"Input": input}, args.attrs)
