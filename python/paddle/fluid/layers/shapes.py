"""Changing and reading a tensor's shape."""

from collections.abc import Sequence

import numpy as np

from paddle.fluid.framework import (
    Variable,
    as_list,
)
from paddle.fluid.layer_helper import LayerHelper, apply_op
from paddle.fluid.layers.creation import assign
from paddle.fluid.layers.tensor_arguments import Arguments, Integers

__all__ = ["flatten", "rank", "reshape", "shape", "size", "squeeze", "transpose", "unsqueeze"]


def _rearrange(
    op_type: str, helper: LayerHelper, args: Arguments, out: Variable | None = None
) -> Variable:
    if out is None:
        out = helper.create_variable_for_type_inference()
    outputs = {"Out": out, "XShape": helper.create_variable_for_type_inference()}
    helper.append_op(op_type, args.inputs, outputs, args.attrs)
    return out


def reshape(
    x: Variable,
    shape: Integers,
    actual_shape: Variable | None = None,
    act: str | None = None,
    inplace: bool = False,
    name: str | None = None,
) -> Variable:
    """x in a new shape, where 0 copies the size at that position and -1 takes what is left.

    `actual_shape` overrides a `shape` of plain numbers when the program runs. With `inplace`, x
    itself gets the new shape.
    """
    helper = LayerHelper("reshape2", name=name, act=act)
    args = Arguments({"X": x, "Shape": actual_shape}, layer=helper.name)
    args.add_integers("shape", shape, "Shape", "ShapeTensor")
    return helper.append_activation(_rearrange("reshape2", helper, args, x if inplace else None))


def squeeze(input: Variable, axes: Sequence[int], name: str | None = None) -> Variable:
    """Removes `axes`, or all axes of size 1 if the list is empty."""
    args = Arguments({"X": input}, {"axes": axes})
    return _rearrange("squeeze2", LayerHelper("squeeze", name=name), args)


def unsqueeze(input: Variable, axes: int | Integers, name: str | None = None) -> Variable:
    """Inserts an axis of size 1 at each of `axes` in turn."""
    helper = LayerHelper("unsqueeze2", name=name)
    args = Arguments({"X": input}, layer=helper.name)
    listed = axes if isinstance(axes, Variable) else as_list(axes)
    args.add_integers("axes", listed, "AxesTensor", "AxesTensorList")
    if "AxesTensorList" in args.inputs:
        del args.attrs["axes"]  # Real Fluid would prefer it to the tensors.
    return _rearrange("unsqueeze2", helper, args)


def flatten(x: Variable, axis: int = 1, name: str | None = None) -> Variable:
    """x as a matrix, whose rows are the axes before `axis`."""
    args = Arguments({"X": x}, {"axis": axis})
    return _rearrange("flatten2", LayerHelper("flatten", name=name), args)


def transpose(x: Variable, perm: Sequence[int], name: str | None = None) -> Variable:
    """Axis i of the result is axis perm[i] of x."""
    args = Arguments({"X": x}, {"axis": perm})
    return _rearrange("transpose2", LayerHelper("transpose", name=name), args)


def shape(input: Variable) -> Variable:
    """The sizes when the program runs, as int32."""
    return apply_op("shape", {"Input": input})


def size(input: Variable) -> Variable:
    """The number of elements, as int64."""
    return apply_op("size", {"Input": input})


def rank(input: Variable) -> Variable:
    """The number of axes, as int32."""
    return assign(np.array(len(input.shape), np.int32))
