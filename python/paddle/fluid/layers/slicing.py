"""Slicing, padding and tiling."""

from collections.abc import Sequence

from paddle.fluid.framework import (
    Variable,
    as_list,
)
from paddle.fluid.layer_helper import LayerHelper, apply_op
from paddle.fluid.layers.tensor_arguments import Arguments, Integers

__all__ = ["expand", "expand_as", "pad", "reverse", "slice", "strided_slice"]


def slice_arguments(
    layer: str, input: Variable, axes: Sequence[int], **bounds: Integers
) -> Arguments:
    """The arguments of a slicing op. `bounds` are its starts, its ends and any strides."""
    args = Arguments({"Input": input}, {"axes": axes}, layer)
    for attr, value in bounds.items():
        args.add_integers(attr, value, f"{attr.title()}Tensor", f"{attr.title()}TensorList")
    # Real Fluid needs these flags to tell the unknown entries of a saved program.
    args.attrs["infer_flags"] = [-1 if len(args.inputs) > 1 else 1] * len(axes)
    return args


def slice(input: Variable, axes: Sequence[int], starts: Integers, ends: Integers) -> Variable:
    """input[start:end] along each of `axes`."""
    args = slice_arguments(LayerHelper("slice").name, input, axes, starts=starts, ends=ends)
    return apply_op("slice", args.inputs, args.attrs, name=args.layer)


def strided_slice(
    input: Variable, axes: Sequence[int], starts: Integers, ends: Integers, strides: Integers
) -> Variable:
    """input[start:end:stride] along each of `axes`. Backwards, an end of -1 includes element 0."""
    name = LayerHelper("strided_slice").name
    args = slice_arguments(name, input, axes, starts=starts, ends=ends, strides=strides)
    return apply_op("strided_slice", args.inputs, args.attrs, name=name)


def reverse(x: Variable, axis: int | Sequence[int]) -> Variable:
    """x backwards along one or more axes."""
    return apply_op("reverse", {"X": x}, {"axis": as_list(axis)})


def pad(
    x: Variable, paddings: Sequence[int], pad_value: float = 0.0, name: str | None = None
) -> Variable:
    """Surrounds x with `pad_value`. `paddings` has (before, after) for each axis in turn."""
    attrs = {"paddings": paddings, "pad_value": float(pad_value)}
    return apply_op("pad", {"X": x}, attrs, name=name)


def expand(x: Variable, expand_times: Integers, name: str | None = None) -> Variable:
    """Tiles x, expand_times[i] times along axis i."""
    args = Arguments({"X": x}, layer=LayerHelper("expand", name=name).name)
    args.add_integers("expand_times", expand_times, "ExpandTimes", "expand_times_tensor")
    return apply_op("expand", args.inputs, args.attrs, name=args.layer)


def expand_as(x: Variable, target_tensor: Variable, name: str | None = None) -> Variable:
    """Tiles x to the shape of `target_tensor`."""
    return apply_op("expand_as", {"X": x, "target_tensor": target_tensor}, name=name)
