"""Pooling of images."""

from typing import Literal, overload

from paddle.fluid.framework import Variable
from paddle.fluid.layer_helper import apply_op
from paddle.fluid.layers.window_arguments import Padding, Pair, as_pair, padding_attrs

__all__ = ["adaptive_pool2d", "pool2d"]


def pool2d(
    input: Variable,
    pool_size: Pair = -1,
    pool_type: str = "max",
    pool_stride: Pair = 1,
    pool_padding: Padding = 0,
    global_pooling: bool = False,
    use_cudnn: bool = True,
    ceil_mode: bool = False,
    name: str | None = None,
    exclusive: bool = True,
    data_format: str = "NCHW",
) -> Variable:
    """The "max" or "avg" of each window. An `exclusive` average does not count the padding.

    `pool_padding` takes the forms of `conv2d`'s padding.
    """
    if pool_size == -1 and not global_pooling:
        raise ValueError("pool2d needs a pool_size, or global_pooling=True.")
    attrs = {
        "pooling_type": pool_type,
        "ksize": as_pair(pool_size, "pool_size"),
        "strides": as_pair(pool_stride, "pool_stride"),
        "global_pooling": global_pooling,
        "ceil_mode": ceil_mode,
        "exclusive": exclusive,
        **padding_attrs(pool_padding, data_format),
    }
    if ceil_mode and attrs["padding_algorithm"] == "VALID":
        raise ValueError("With 'VALID' padding, ceil_mode must be False.")
    return apply_op("pool2d", {"X": input}, attrs, name=name)


@overload
def adaptive_pool2d(
    input: Variable,
    pool_size: Pair,
    pool_type: str = "max",
    require_index: Literal[False] = False,
    name: str | None = None,
) -> Variable: ...
@overload
def adaptive_pool2d(
    input: Variable,
    pool_size: Pair,
    pool_type: str = "max",
    *,
    require_index: Literal[True],
    name: str | None = None,
) -> tuple[Variable, Variable]: ...
def adaptive_pool2d(
    input: Variable,
    pool_size: Pair,
    pool_type: str = "max",
    require_index: bool = False,
    name: str | None = None,
) -> Variable | tuple[Variable, Variable]:
    """Pools NCHW images down to `pool_size`.

    With `require_index`, also returns where each maximum lies, as row * width + column.
    """
    attrs = {"ksize": as_pair(pool_size, "pool_size"), "adaptive": True}
    if pool_type == "max":
        out, index = apply_op(
            "max_pool2d_with_index", {"X": input}, attrs, outputs=("Out", "Mask"), name=name
        )
        return (out, index) if require_index else out
    if require_index:
        raise ValueError(f"require_index needs pool_type 'max', but it is {pool_type!r}.")
    return apply_op("pool2d", {"X": input}, {**attrs, "pooling_type": pool_type}, name=name)
