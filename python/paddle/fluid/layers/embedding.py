"""Tables of vectors, looked up by id."""

from collections.abc import Sequence

from paddle.fluid.framework import DTypeLike, Variable
from paddle.fluid.layer_helper import LayerHelper
from paddle.fluid.param_attr import ParamAttrLike

__all__ = ["embedding"]


def embedding(
    input: Variable,
    size: Sequence[int],
    is_sparse: bool = False,
    is_distributed: bool = False,
    padding_idx: int | None = None,
    param_attr: ParamAttrLike = None,
    dtype: DTypeLike = "float32",
) -> Variable:
    """Looks up ids in a table of `size`. A row replaces the last axis of `input`, of size 1.

    The id `padding_idx` gives zeros, and its row gets no gradient. With `is_sparse`, the gradient
    holds only the rows that the batch used.
    """
    return look_up(
        "lookup_table", input, size, is_sparse, is_distributed, padding_idx, param_attr, dtype
    )


def look_up(
    op_type: str,
    ids: Variable,
    size: Sequence[int],
    is_sparse: bool,
    is_distributed: bool,
    padding_idx: int | None,
    param_attr: ParamAttrLike,
    dtype: DTypeLike,
) -> Variable:
    """What `layers.embedding` and `fluid.embedding` do, but for the operator."""
    if len(size) != 2:
        raise ValueError(f"An embedding's size must be [ids, width], but is {list(size)}.")
    rows = size[0]
    if padding_idx is not None and not -rows <= padding_idx < rows:
        raise ValueError(f"padding_idx is {padding_idx}, but the table has only {rows} rows.")
    helper = LayerHelper("embedding")
    attrs = {
        "is_sparse": is_sparse,
        "is_distributed": is_distributed,
        "padding_idx": -1 if padding_idx is None else padding_idx % rows,
    }
    table = helper.create_parameter(param_attr, size, dtype)
    return helper.apply(op_type, {"W": table, "Ids": ids}, attrs)
