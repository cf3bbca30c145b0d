"""Joining and splitting tensors."""

from collections.abc import Sequence

import numpy as np

from paddle.fluid.framework import (
    Variable,
)
from paddle.fluid.layer_helper import LayerHelper, apply_op
from paddle.fluid.layers.tensor_arguments import Arguments

__all__ = ["concat", "split", "stack", "unstack"]


def concat(
    input: Variable | Sequence[Variable], axis: int | Variable = 0, name: str | None = None
) -> Variable:
    """Joins tensors along an axis that they have."""
    args = Arguments({"X": input})
    args.add_number("axis", axis, "AxisTensor")
    return apply_op("concat", args.inputs, args.attrs, name=name)


def stack(x: Variable | Sequence[Variable], axis: int = 0) -> Variable:
    """Joins tensors of one shape along a new axis."""
    return apply_op("stack", {"X": x}, {"axis": axis}, outputs="Y")


def _cut(op_type: str, args: Arguments, slot: str, count: int) -> list[Variable]:
    if count < 1:
        raise ValueError(f"{op_type} must give at least one part, but was asked for {count}.")
    helper = LayerHelper(op_type, name=args.layer)
    parts = [helper.create_variable_for_type_inference() for _ in range(count)]
    helper.append_op(op_type, args.inputs, {slot: parts}, args.attrs)
    return parts


def split(
    input: Variable,
    num_or_sections: int | Sequence[int | Variable],
    dim: int | Variable = -1,
    name: str | None = None,
) -> list[Variable]:
    """Cuts a tensor into a number of equal parts, or into given sizes, of which one may be -1."""
    args = Arguments({"X": input}, layer=LayerHelper("split", name=name).name)
    if not isinstance(dim, Variable) and -len(input.shape) <= dim < 0:
        dim += len(input.shape)  # Real Fluid's op takes no negative axis.
    args.add_number("axis", dim, "AxisTensor")
    if isinstance(num_or_sections, int | np.integer):
        count = args.attrs["num"] = int(num_or_sections)
    else:
        args.add_integers("sections", num_or_sections, None, "SectionsTensorList")
        count = len(num_or_sections)
    return _cut("split", args, "Out", count)


def unstack(x: Variable, axis: int = 0, num: int | None = None) -> list[Variable]:
    """The slices along `axis`. Give their number if the size is unknown until the program runs."""
    if num is None:
        if not -len(x.shape) <= axis < len(x.shape):
            raise ValueError(f"axis is {axis}, but x has shape {x.shape}.")
        num = x.shape[axis]
        if num < 0:
            raise ValueError(f"Axis {axis} of shape {x.shape} has no known size, so give `num`.")
    return _cut("unstack", Arguments({"X": x}, {"axis": axis, "num": num}), "Y", num)
