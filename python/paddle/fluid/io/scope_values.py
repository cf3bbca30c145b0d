"""Taking values from the global scope, and putting them into it."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from paddle.fluid import _core, core
from paddle.fluid.executor import global_scope
from paddle.fluid.framework import Program, Variable, VarType
from paddle.fluid.io.selection import program_or_default
from paddle.fluid.io.servers import Value, gather, scatter

__all__ = [
    "Value",
    "assign",
    "get_parameter_value",
    "get_parameter_value_by_name",
    "random_state",
    "values_of",
]


def get_parameter_value(para: Variable, executor: object) -> npt.NDArray[Any]:
    """A copy of a parameter's value in the global scope."""
    return np.array(values_of([para])[para.name])


def get_parameter_value_by_name(
    name: str, executor: object, program: Program | None = None
) -> npt.NDArray[Any]:
    """A copy of the value of the parameter called `name`."""
    return get_parameter_value(program_or_default(program).global_block().var(name), executor)


def values_of(variables: Sequence[Variable]) -> dict[str, Value]:
    """The variables' values by name, from the scope or its servers. Raises if any has none."""
    values = gather(variables)
    empty = []
    for var in [var for var in variables if var.name not in values]:
        slot = global_scope().find_var(var.name)
        if slot is None or not slot._is_initialized():
            empty.append(var.name)
        elif var.type == VarType.SELECTED_ROWS:
            values[var.name] = slot.get_selected_rows()
        else:
            values[var.name] = slot.get_tensor()
    if empty:
        names = _core.printable(", ".join(empty))
        raise core.PreconditionNotMetError(
            f"These variables hold no value in the global scope: {names}.\n"
            "Run the startup program that was the default when their layers were made (under "
            "program_guard, its second argument), or load them. If they are in a scope of your "
            "own, call this under fluid.scope_guard."
        )
    return values


def random_state() -> core.LoDTensor | None:
    """What random ops draw from, once one has run."""
    slot = global_scope().find_var(core.RANDOM_STATE)
    return slot.get_tensor() if slot is not None and slot._is_initialized() else None


def assign(values: Mapping[str, Value], variables: Sequence[Variable]) -> None:
    """Hands `values`, which were read for the `whole_variables` of these, to the global scope."""
    values = scatter(values, variables)
    # Finding a target can fail, so all are found before any changes.
    pairs = [(_target_of(name, value), value) for name, value in values.items()]
    for target, value in pairs:
        if isinstance(value, core.SelectedRows):
            target.set_rows(value.rows())
            target.set_height(value.height())
            target.get_tensor()._share_data_with(value.get_tensor())
        else:
            target._share_data_with(value)


def _target_of(name: str, value: Value) -> Any:
    slot = global_scope().find_var(name) or global_scope().var(name)
    return slot.get_selected_rows() if isinstance(value, core.SelectedRows) else slot.get_tensor()
