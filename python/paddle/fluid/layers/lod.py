"""Regrouping the rows of a tensor into sequences."""

from collections.abc import Sequence

from paddle.fluid.framework import Variable
from paddle.fluid.layer_helper import apply_op

__all__ = ["lod_append", "lod_reset"]


def lod_reset(
    x: Variable, y: Variable | None = None, target_lod: Sequence[int] | None = None
) -> Variable:
    """`x` with the LoD of `y`. If there is none, `y` or `target_lod` holds one level of offsets."""
    if y is None and target_lod is None:
        raise ValueError("lod_reset needs y or target_lod, but both are None.")
    return apply_op("lod_reset", {"X": x, "Y": y}, {"target_lod": target_lod})


def lod_append(x: Variable, level: Variable | Sequence[int]) -> Variable:
    """`x` with one more level of offsets, below those that it has."""
    y, offsets = (level, None) if isinstance(level, Variable) else (None, level)
    attrs = {"target_lod": offsets, "append": True}
    return apply_op("lod_reset", {"X": x, "Y": y}, attrs, layer="lod_append")
