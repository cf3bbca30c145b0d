"""Layers that turn ids into vectors along a new last axis."""

from collections.abc import Sequence

from paddle.fluid.framework import DTypeLike, Variable
from paddle.fluid.layers.embedding import look_up
from paddle.fluid.layers.indexing import append_one_hot
from paddle.fluid.param_attr import ParamAttrLike

__all__ = ["embedding", "one_hot"]


def one_hot(input: Variable, depth: int | Variable, allow_out_of_range: bool = False) -> Variable:
    """A float32 row of `depth` elements for each id. `layers.one_hot` replaces the last axis."""
    return append_one_hot("one_hot_v2", input, depth, allow_out_of_range)


def embedding(
    input: Variable,
    size: Sequence[int],
    is_sparse: bool = False,
    is_distributed: bool = False,
    padding_idx: int | None = None,
    param_attr: ParamAttrLike = None,
    dtype: DTypeLike = "float32",
) -> Variable:
    """Each id's row of a learned table of `size`. `layers.embedding` replaces the last axis."""
    return look_up(
        "lookup_table_v2", input, size, is_sparse, is_distributed, padding_idx, param_attr, dtype
    )
