"""Operators: the steps of a program."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from paddle.fluid import _core, core

if TYPE_CHECKING:
    from paddle.fluid.framework.block import Block


class Operator:
    """An op of a block. `Block.append_op` makes one."""

    def __init__(self, block: Block, desc: core.OpDesc) -> None:
        self.block = block
        self.desc = desc

    @property
    def type(self) -> str:
        return self.desc.type()

    @property
    def idx(self) -> int:
        """The position in the block."""
        return self.block.ops.index(self)

    def input(self, name: str) -> list[str]:
        """The names of the variables in an input slot."""
        return self.desc.input(name)

    def output(self, name: str) -> list[str]:
        """The names of the variables in an output slot."""
        return self.desc.output(name)

    @property
    def input_names(self) -> list[str]:
        """The input slots."""
        return self.desc.input_names()

    @property
    def output_names(self) -> list[str]:
        """The output slots."""
        return self.desc.output_names()

    @property
    def input_arg_names(self) -> list[str]:
        """The variables in all input slots."""
        return self.desc.input_arg_names()

    @property
    def output_arg_names(self) -> list[str]:
        """The variables in all output slots."""
        return self.desc.output_arg_names()

    def _rename_input(self, old_name: str, new_name: str) -> None:
        for slot in self.input_names:
            self.desc.set_input(slot, _replaced(self.input(slot), old_name, new_name))

    def _rename_output(self, old_name: str, new_name: str) -> None:
        for slot in self.output_names:
            self.desc.set_output(slot, _replaced(self.output(slot), old_name, new_name))

    @property
    def attr_names(self) -> list[str]:
        return self.desc.attr_names()

    def has_attr(self, name: str) -> bool:
        return self.desc.has_attr(name)

    def attr(self, name: str) -> Any:
        return self.desc.attr(name)

    def all_attrs(self) -> dict[str, Any]:
        return {name: self.attr(name) for name in self.attr_names}

    def _set_attr(self, name: str, val: object) -> None:
        self.desc._set_attr(name, val)

    def _remove_attr(self, name: str) -> None:
        self.desc.remove_attr(name)

    def _has_role(self, role: core.OpRole) -> bool:
        return self.has_attr("op_role") and bool(self.attr("op_role") & int(role))

    def _is_optimize_op(self) -> bool:
        return self._has_role(core.OpRole.Optimize)

    def to_string(self, throw_on_error: bool) -> str:
        """A line that describes the op."""
        inputs = {slot: self.input(slot) for slot in self.input_names}
        outputs = {slot: self.output(slot) for slot in self.output_names}
        arguments = f"inputs={inputs}, outputs={outputs}, attrs={self.all_attrs()}"
        return f"{_core.printable(self.type)}({arguments})"

    def __repr__(self) -> str:
        return self.to_string(True)


def _replaced(names: list[str], old: str, new: str) -> list[str]:
    return [new if name == old else name for name in names]
