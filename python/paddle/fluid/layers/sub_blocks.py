"""What loops and branches share: building a block, and finding the outer variables it uses."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from paddle.fluid.framework import Block, Variable, VarType, convert_dtype, default_main_program
from paddle.fluid.layers.creation import assign
from paddle.fluid.layers.utils import flatten


def require_condition(value: object, what: str) -> Variable:
    """`value`, if it can be one bool."""
    if not isinstance(value, Variable):
        raise TypeError(f"{what} must be a Variable, but is {type(value).__name__}.")
    if value.dtype != VarType.BOOL or any(size not in (1, -1) for size in value.shape):
        raise TypeError(
            f"{what} must be one bool, but {value.name} is {describe(value)}. "
            "Make it with a comparison, reduce_all or reduce_any."
        )
    return value


def require_variables(nest: Any, what: str) -> list[Variable]:
    """The leaves of a nest, if all are Variables."""
    leaves = flatten(nest)
    for leaf in leaves:
        if not isinstance(leaf, Variable):
            raise TypeError(
                f"{what} must hold Variables, but has {type(leaf).__name__}. "
                "Make constants with fill_constant or assign."
            )
    return leaves


def describe(var: Variable) -> str:
    """As in "float32[2, 3]"."""
    tensor = f"{convert_dtype(var.dtype)}{list(var.shape)}"
    return f"an array of {tensor}" if var.type == VarType.LOD_TENSOR_ARRAY else tensor


def copy_of(var: Variable, block: Block | None = None) -> Variable:
    """Assigns a tensor or an array to a new variable of `block`, by default the current one."""
    copy = (block or var.block.program.current_block()).create_var(
        type=var.type, shape=var.shape, dtype=var.dtype, lod_level=var.lod_level
    )
    return assign(var, copy)


@contextmanager
def sub_block() -> Iterator[Block]:
    """Makes layers append to a new block inside the current one."""
    program = default_main_program()
    block = program._create_block()
    try:
        yield block
    finally:
        program._rollback()
    for name, before in block._outer_shapes.items():
        _widen(block._var_recursive(name), before)


@contextmanager
def in_block(block: Block) -> Iterator[None]:
    """Makes layers append to `block` for a while, as to the one around a loop being built."""
    program = block.program
    before, program.current_block_idx = program.current_block_idx, block.idx
    try:
        yield
    finally:
        program.current_block_idx = before


def _widen(var: Variable, before: Sequence[int]) -> None:
    """Declares as unknown the sizes that a block has changed: it may run any number of times."""
    if len(before) != len(var.shape):
        return
    shape = list(var.shape)
    for axis, old in enumerate(before):
        # As in Fluid, a width that only the block knows is kept, since layers such as fc need it.
        is_new_width = old < 0 and axis > 0 and not var.is_data
        if old != shape[axis] and not is_new_width:
            shape[axis] = -1
    var.desc.set_shape(shape)


def outer_reads(block: Block) -> list[str]:
    """The outer variables whose value from before the block it may read."""
    reads: list[str] = []
    replaced: set[str] = set()
    for op in block.ops:
        reads += [name for name in op.input_arg_names if name not in replaced]
        if op.type != "write_to_array" and not op.has_attr("sub_block"):  # These keep old values.
            replaced.update(op.output_arg_names)
    return _outer(block, reads)


def outer_writes(block: Block) -> list[str]:
    """The outer variables that the block may write."""
    return _outer(block, [name for op in block.ops for name in op.output_arg_names])


def _outer(block: Block, names: list[str]) -> list[str]:
    return [name for name in dict.fromkeys(names) if not block.has_var(name)]
