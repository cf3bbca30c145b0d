"""Blocks: a list of ops, and the variables that they use."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

from paddle.fluid.framework.operator import Operator
from paddle.fluid.framework.provenance import current_name_scope, user_location
from paddle.fluid.framework.variable import Parameter, Variable, as_list, wrap_variable

if TYPE_CHECKING:
    from paddle.fluid.framework.program import Program

Slots: TypeAlias = Mapping[str, Variable | str | Sequence[Variable | str] | None]


class Block:
    """A block of a program. Block 0 is the one that runs; control flow adds others."""

    def __init__(self, program: Program, idx: int) -> None:
        self.program = program
        self.desc = program.desc.block(idx)
        self.vars: dict[str, Variable] = {}
        self.ops: list[Operator] = []
        # Of the outer variables that it or its inner blocks write, as they were before that.
        self._outer_shapes: dict[str, tuple[int, ...]] = {}
        self._sync_with_cpp()

    @property
    def idx(self) -> int:
        return self.desc.id

    @property
    def parent_idx(self) -> int:
        return self.desc.parent

    def has_var(self, name: str) -> bool:
        return name in self.vars

    def var(self, name: str) -> Variable:
        """This block's variable of that name."""
        if name not in self.vars:
            raise ValueError(f"Block {self.idx} has no variable named {name!r}.")
        return self.vars[name]

    def _find_var_recursive(self, name: str) -> Variable | None:
        if name in self.vars or self.parent_idx < 0:
            return self.vars.get(name)
        return self.program.block(self.parent_idx)._find_var_recursive(name)

    def _var_recursive(self, name: str) -> Variable:
        var = self._find_var_recursive(name)
        return self.var(name) if var is None else var

    def iter_parameters(self) -> Iterator[Parameter]:
        return (var for var in self.vars.values() if isinstance(var, Parameter))

    def all_parameters(self) -> list[Parameter]:
        return list(self.iter_parameters())

    def create_var(self, *args: Any, **kwargs: Any) -> Variable:
        """Declares a Variable. An `initializer` appends the op that fills it."""
        return self._initialized(Variable(self, *args, **kwargs), kwargs.get("initializer"))

    def create_parameter(self, *args: Any, **kwargs: Any) -> Parameter:
        """Declares a Parameter in block 0. A shared one keeps its first `initializer`."""
        block = self.program.global_block()
        existed = block.has_var(kwargs.get("name", ""))
        parameter = Parameter(block, *args, **kwargs)
        if not (existed and any(parameter.name in op.output_arg_names for op in block.ops)):
            self._initialized(parameter, kwargs.get("initializer"))
        return parameter

    def _initialized(self, var: Variable, initializer: Any) -> Variable:
        if initializer is not None:
            initializer(var, self)
        return var

    def _clone_variable(self, var: Variable, force_persistable: bool = True) -> Variable:
        """Declares a variable like `var`, which may belong to another program."""
        return self.create_var(
            name=var.name,
            type=var.type,
            shape=var.shape,
            dtype=var.dtype,
            lod_level=var.lod_level,
            persistable=force_persistable or var.persistable,
            is_data=var.is_data,
            need_check_feed=var.desc.need_check_feed(),
        )

    def _remove_var(self, name: str) -> None:
        self.desc._remove_var(name)
        del self.vars[name]

    def append_op(
        self,
        type: str,
        inputs: Slots | None = None,
        outputs: Slots | None = None,
        attrs: Mapping[str, Any] | None = None,
        stop_gradient: bool = False,
    ) -> Operator:
        """Appends an op, and infers the shape, dtype and LoD level of its outputs.

        A slot takes a Variable, a name, a list of them, or None. As in Fluid's static graphs,
        `stop_gradient` has no effect: set it on the variables.
        """
        return self._insert_op(len(self.ops), type, inputs, outputs, attrs)

    def _prepend_op(self, *args: Any, **kwargs: Any) -> Operator:
        return self._insert_op(0, *args, **kwargs)

    def _insert_op(
        self,
        index: int,
        type: str,
        inputs: Slots | None = None,
        outputs: Slots | None = None,
        attrs: Mapping[str, Any] | None = None,
    ) -> Operator:
        all_attrs: dict[str, Any] = {
            "op_role": int(self.program._op_role),
            "op_role_var": self.program._op_role_var or None,
            "op_namescope": current_name_scope(),
        }
        for name, value in (attrs or {}).items():
            all_attrs[name] = value.desc if isinstance(value, Block) else value
        reads, writes = _names_by_slot(type, inputs), _names_by_slot(type, outputs)
        if self.program.num_blocks > 1:
            self._require_in_reach(type, chain(*reads.values(), *writes.values()))
            for name in chain(*writes.values()):
                self._note_outer_shape(name)
        desc = self.desc.insert_op(index, type, reads, writes, all_attrs, user_location())
        op = Operator(self, desc)
        self.ops.insert(index, op)
        self._note_writer(op)
        return op

    def _note_outer_shape(self, name: str) -> None:
        if name in self.vars or (var := self._find_var_recursive(name)) is None:
            return
        self._outer_shapes.setdefault(name, var.shape)
        self.program.block(self.parent_idx)._note_outer_shape(name)

    def _require_in_reach(self, op_type: str, names: Iterable[str]) -> None:
        for name in names:
            if self._find_var_recursive(name) is not None:
                continue
            if any(block.has_var(name) for block in self.program.blocks):
                raise ValueError(
                    f"{op_type} uses {name}, which exists only inside another loop or branch. "
                    "Return it from there, or assign it to a variable that was made outside."
                )

    def _remove_op(self, index: int) -> None:
        index = range(len(self.ops))[index]
        self.desc._remove_op(index, index + 1)
        del self.ops[index]

    def _note_writer(self, op: Operator) -> None:
        for name in op.output_arg_names:
            if (var := self.vars.get(name)) is not None:
                var.op = op

    def _sync_with_cpp(self) -> None:
        """Catches up with changes that were made to the descriptor directly."""
        descs = {desc.name(): desc for desc in self.desc.all_vars()}
        for name in self.vars.keys() - descs.keys():
            del self.vars[name]
        for name, desc in descs.items():
            if name not in self.vars:
                wrap_variable(self, desc)
        known = {op.desc.id(): op for op in self.ops}
        op_descs = map(self.desc.op, range(self.desc.op_size()))
        self.ops[:] = [known.get(desc.id()) or Operator(self, desc) for desc in op_descs]
        for op in self.ops:
            self._note_writer(op)

    def _copy_settings_from(self, other: Block) -> None:
        """Takes what only Python knows of each variable, and the order they were made in."""
        shared = {name: self.vars[name] for name in other.vars if name in self.vars}
        self.vars = shared | self.vars
        for name, var in shared.items():
            var._copy_settings_from(other.vars[name])

    def to_string(self, throw_on_error: bool, with_details: bool = False) -> str:
        """The variables and the ops, one a line."""
        lines = [var.to_string(throw_on_error, with_details) for var in self.vars.values()]
        lines += [op.to_string(throw_on_error) for op in self.ops]
        return "\n  ".join([f"block {self.idx}:", *lines])

    def __str__(self) -> str:
        return self.to_string(True)


def _names_by_slot(op_type: str, slots: Slots | None) -> dict[str, list[str]]:
    names: dict[str, list[str]] = {}
    for slot, items in (slots or {}).items():
        for item in as_list(items):
            if not isinstance(item, Variable | str):
                raise TypeError(
                    f"{slot} of {op_type} must be a Variable, but is {type(item).__name__}. "
                    "Feed arrays through fluid.data, or make constants with layers.assign."
                )
            names.setdefault(slot, []).append(item if isinstance(item, str) else item.name)
    return names
