"""A program as pseudo-code, with a line for each variable and op."""

from collections.abc import Callable, Sequence

from paddle.fluid import _core, core
from paddle.fluid.framework import Block, Operator, Parameter, Program, Variable, VarType
from paddle.fluid.framework.dtypes import describe_dtype

_MOST_ITEMS = 16  # Of an attribute, which may hold a whole array.


def pprint_program_codes(program_desc: Program) -> str:
    """The listings of all blocks, without the backward pass."""
    return "\n".join(map(pprint_block_codes, program_desc.blocks))


def pprint_block_codes(block_desc: Block, show_backward: bool = False) -> str:
    """A block's variables and ops. Those that hold or touch gradients need `show_backward`."""

    def is_shown(*names: str) -> bool:
        return show_backward or not any(core.grad_var_suffix() in name for name in names)

    variables = [var for var in block_desc.vars.values() if is_shown(var.name)]
    ops = [op for op in block_desc.ops if is_shown(*op.input_arg_names, *op.output_arg_names)]
    lines = [
        f"// block-{block_desc.idx}  parent-{block_desc.parent_idx}",
        "// variables",
        *map(_declaration, variables),
        "",
        "// operators",
        *map(_statement, ops),
    ]
    return "".join(f"{_core.printable(line)}\n" for line in lines)


def type_of(var: Variable) -> str:
    """As in "int64[-1, 1], lod_level 1"."""
    if var.type != VarType.LOD_TENSOR:
        return var.type.name.lower()
    lod = f", lod_level {var.lod_level}" if var.lod_level else ""
    return f"{describe_dtype(var.dtype)}{list(var.shape)}{lod}"


def _declaration(var: Variable) -> str:
    kind = "param" if isinstance(var, Parameter) else "state" if var.persistable else "var"
    return f"{kind} {var.name}: {type_of(var)}"


def _statement(op: Operator) -> str:
    outputs = ", ".join(op.output_arg_names)
    settings = [
        f"{name}={_abridged(value)}"
        for name, value in op.all_attrs().items()
        if not name.startswith("op_")
    ]
    call = f"{op.type}({_arguments(op.input_names, op.input)})"
    return f"{outputs} = " * bool(outputs) + call + f" [{', '.join(settings)}]" * bool(settings)


def _arguments(slots: Sequence[str], names_in: Callable[[str], list[str]]) -> str:
    return ", ".join(
        f"{slot}={names[0]}" if len(names) == 1 else f"{slot}=[{', '.join(names)}]"
        for slot in slots
        if (names := names_in(slot))
    )


def _abridged(value: object) -> str:
    if not isinstance(value, list):
        return f"{value:.7g}" if isinstance(value, float) else repr(value)
    more = [f"and {len(value) - _MOST_ITEMS} more"] if len(value) > _MOST_ITEMS else []
    return f"[{', '.join([*map(_abridged, value[:_MOST_ITEMS]), *more])}]"
