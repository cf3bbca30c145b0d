"""Declaring an input."""

from collections.abc import Sequence

from paddle.fluid.framework import DTypeLike, Variable
from paddle.fluid.layers.data import data as unchecked_data

__all__ = ["data"]


def data(
    name: str, shape: Sequence[int | None], dtype: DTypeLike = "float32", lod_level: int = 0
) -> Variable:
    """Declares an input. Each feed must have this dtype and shape; None or -1 fits any size."""
    var = unchecked_data(name, shape, append_batch_size=False, dtype=dtype, lod_level=lod_level)
    var.desc.set_need_check_feed(True)
    return var
