"""The older way to declare an input."""

from collections.abc import Sequence

from paddle.fluid.framework import DTypeLike, Variable, VarType, default_main_program
from paddle.fluid.framework.variable import declared_shape

__all__ = ["data"]


def data(
    name: str,
    shape: Sequence[int | None],
    append_batch_size: bool = True,
    dtype: DTypeLike = "float32",
    lod_level: int = 0,
    type: VarType = VarType.LOD_TENSOR,
    stop_gradient: bool = True,
) -> Variable:
    """Declares an input, with a batch dimension in front unless `shape` has an unknown size.

    A feed of another shape only warns. Prefer `fluid.data`, which raises.
    """
    shape = declared_shape(name, shape)
    if append_batch_size and -1 not in shape:
        shape = [-1, *shape]
    block = default_main_program().global_block()
    return block.create_var(
        name=name,
        shape=shape,
        dtype=dtype,
        type=type,
        lod_level=lod_level,
        stop_gradient=stop_gradient,
        is_data=True,
    )
