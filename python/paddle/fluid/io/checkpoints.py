"""`fluid.save` and `fluid.load`, and a program's state as a dict of arrays."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy.typing as npt

from paddle.fluid import core
from paddle.fluid.framework import Variable, VarType
from paddle.fluid.io import record_files
from paddle.fluid.io.atomic_folder import PathLike, Writer, snapshot, write_files
from paddle.fluid.io.file_kinds import describe_file
from paddle.fluid.io.mismatches import check_fit, describe_names
from paddle.fluid.io.pickle_files import as_array, as_tensor, read_pickles, write_pickle
from paddle.fluid.io.scope_values import Value, assign, values_of
from paddle.fluid.io.selection import (
    AnyProgram,
    is_belong_to_optimizer,
    is_parameter,
    is_persistable,
    program_or_default,
    select,
)
from paddle.fluid.io.servers import whole_variables
from paddle.fluid.io.tables import SpreadVariable

__all__ = ["load", "load_program_state", "save", "set_program_state"]

State: TypeAlias = dict[str, npt.NDArray[Any]]


def save(program: AnyProgram, model_path: PathLike) -> None:
    """Writes `model_path` + .pdparams, .pdopt and .pdmodel: all three, or none."""
    folder, prefix = os.path.split(model_path)
    if not prefix:
        raise core.InvalidArgumentError(
            f"model_path must end in a name for the files, as in {folder}/model, "
            f"but it is {str(model_path)!r}."
        )
    program = program_or_default(program)
    parameters = select(program, lambda var: is_parameter(var) or var.type == VarType.VOCAB)
    values = values_of(parameters + select(program, is_belong_to_optimizer))
    if sparse := [name for name, value in values.items() if isinstance(value, core.SelectedRows)]:
        raise core.InvalidTypeError(f"Only save_persistables can save the SelectedRows {sparse}.")
    weights = {var.name: values.pop(var.name) for var in parameters}
    files: dict[str, Writer] = {
        f"{prefix}.pdparams": partial(write_pickle, weights),
        f"{prefix}.pdopt": partial(write_pickle, values),
        f"{prefix}.pdmodel": lambda file: file.write(program.desc.serialize_to_string()),
    }
    write_files(Path(folder), files | record_files.random_state_file(prefix))


def load(
    program: AnyProgram,
    model_path: PathLike,
    executor: object = None,
    var_list: Iterable[Variable] | None = None,
) -> None:
    """Loads a program's parameters and optimizer state. If that fails, nothing changes.

    `model_path` is what `save` was given; or a combined file that holds `var_list`; or a folder of
    variable files, of which it loads those that it finds, and names the rest in a warning.
    """
    variables = select(program, lambda var: is_parameter(var) or is_belong_to_optimizer(var))
    whole = whole_variables(variables)
    spread = {var.name for var in whole if isinstance(var, SpreadVariable)}
    if (values := read_pickles(model_path, spread)) is not None:
        wanted = {var.name for var in whole} | {core.RANDOM_STATE}
        check_fit(whole, values, model_path, sorted(values.keys() - wanted))
        values = {name: value for name, value in values.items() if name in wanted}
    elif os.path.isdir(model_path):
        variables = select(program, is_persistable)
        values = _read_found(whole_variables(variables), Path(model_path))
    else:
        listed = None if var_list is None else whole_variables(select(None, None, var_list))
        values = _read_combined(model_path, listed)
    assign(values, variables)


def load_program_state(model_path: PathLike, var_list: Iterable[Variable] | None = None) -> State:
    """The saved arrays by name, from any path that `load` takes. No scope changes.

    Of a folder or a combined file, it reads the variables of `var_list`.
    """
    if (values := read_pickles(model_path)) is not None:
        return _as_arrays(values)
    if not os.path.isdir(model_path):
        return _as_arrays(_read_combined(model_path, var_list))
    with snapshot(Path(model_path)) as saved:
        if var_list is not None:
            variables = select(None, None, var_list)
            return _as_arrays(record_files.read_variables(saved, variables, None))
        values = record_files.read_whole_folder(saved)
        return _as_arrays(values | record_files.read_random_state(saved, None))


def set_program_state(program: AnyProgram, state_dict: Mapping[str, npt.ArrayLike]) -> None:
    """Sets the program's variables that `state_dict` names, and warns of its other names."""
    persistables = select(program, is_persistable)
    whole = whole_variables(persistables)
    variables = [var for var in whole if var.name in state_dict]
    wanted = {var.name for var in variables} | {core.RANDOM_STATE}
    values = {name: as_tensor(name, state_dict[name]) for name in wanted & state_dict.keys()}
    check_fit(variables, values, "the state")
    if unused := sorted(state_dict.keys() - wanted):
        missing = [var.name for var in whole if var.name not in wanted]
        _warn_of_names("The state", missing, unused, stacklevel=3)
    assign(values, persistables)


def _read_found(variables: Sequence[Variable], folder: Path) -> dict[str, Value]:
    with snapshot(folder) as saved:
        found = [var for var in variables if saved.has(var.name)]
        # With none found, asking for all of them gives the error that explains it.
        values = record_files.read_variables(saved, found or variables, None)
        missing = [var.name for var in variables if var.name not in values]
        unused = [name for name in record_files.saved_names(saved) if name not in values]
        if missing or unused:
            _warn_of_names(folder, missing, unused, stacklevel=4)
        if not missing:  # Else this is a new run from pretrained weights.
            values |= record_files.read_random_state(saved, None)
    return values


def _warn_of_names(source: object, missing: list[str], unused: list[str], stacklevel: int) -> None:
    lines = [f"{source} fits the program only in part.", *describe_names(missing, unused)]
    warnings.warn("\n  ".join(lines), stacklevel=stacklevel)


def _read_combined(path: PathLike, var_list: Iterable[Variable] | None) -> dict[str, Value]:
    folder, name = os.path.split(path)
    with snapshot(Path(folder)) as saved:
        if not saved.has(name):
            raise core.FileError(f"There is no {path}.pdparams, and no file or folder {path}.")
        if var_list is None:
            raise core.InvalidArgumentError(
                f"{path} looks like {describe_file(saved.path(name))}. A combined "
                "file needs var_list, and a pickle needs a name that ends in .pdparams."
            )
        values = record_files.read_variables(saved, select(None, None, var_list), name)
        return values | record_files.read_random_state(saved, name)


def _as_arrays(values: Mapping[str, Value]) -> State:
    return {name: as_array(value) for name, value in values.items()}
