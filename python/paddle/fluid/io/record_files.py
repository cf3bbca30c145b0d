"""Paddle's two layouts of saved variables: a file for each, or one combined file.

Reading returns values that fit the program, or raises. It never touches a scope.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import IO

from paddle.fluid import _core, core
from paddle.fluid.framework import Variable, VarType
from paddle.fluid.io.atomic_folder import Snapshot, Writer
from paddle.fluid.io.file_kinds import head_of
from paddle.fluid.io.mismatches import check_fit
from paddle.fluid.io.scope_values import Value, random_state
from paddle.fluid.io.tables import RemoteTable, map_records

__all__ = [
    "random_state_file",
    "read_combined",
    "read_random_state",
    "read_variables",
    "read_whole_folder",
    "saved_names",
    "variable_files",
    "write_combined",
]

_RANDOM_STATE_SUFFIX = "__random_state__"


def variable_files(values: Mapping[str, Value], filename: str | None) -> dict[str, Writer]:
    """The files that hold `values`: one called `filename`, or else one for each."""
    if filename is None:
        if taken := [name for name in values if name.endswith(_RANDOM_STATE_SUFFIX)]:
            raise core.InvalidArgumentError(
                f"Cannot save {taken}, since such file names are for the random state. Rename the "
                "variable, or keep all variables in one file by giving a file name."
            )
        return {name: partial(_write_record, value) for name, value in values.items()}
    return {filename: partial(write_combined, values)}


def write_combined(values: Mapping[str, Value], file: IO[bytes]) -> None:
    for name in sorted(values):
        if isinstance(values[name], core.SelectedRows):
            raise core.InvalidTypeError(
                f"{name} is SelectedRows, which a combined file cannot hold. Give no file name."
            )
        _write_record(values[name], file)


def read_variables(
    saved: Snapshot, variables: Sequence[Variable], filename: str | None
) -> dict[str, Value]:
    """The values of `variables`, from the file `filename` or else from one file each."""
    if filename is not None:
        path = saved.path(filename)
        ordered = sorted(variables, key=lambda var: var.name)
        if mapped := map_records(path, ordered):
            return {var.name: value for var, value in zip(ordered, mapped)}
        return read_combined(_core.RecordReader(path), variables, path)
    values, faults, readable = {}, [], []
    for var in variables:
        try:
            if saved.has(var.name):
                values[var.name] = _read_variable(saved.path(var.name), var)
            readable.append(var)
        except core.EnforceNotMet as error:
            faults.append(str(error))
    wanted = {var.name for var in variables}
    unused = (name for name in saved_names(saved) if name not in wanted)
    check_fit(readable, values, saved.folder, unused, faults)
    return values


def read_combined(
    reader: _core.RecordReader, variables: Sequence[Variable], source: object
) -> dict[str, Value]:
    dtypes = {var.name: var.dtype for var in variables}
    names = sorted(dtypes)
    tensors = [reader.read(dtypes[name]) for name in names if not reader.at_end()]
    while not reader.at_end():
        tensors.append(reader.read_tensor())
    if len(tensors) != len(names):
        asked = ", ".join(f"{var.name} {list(var.shape)}" for var in variables)
        raise core.InvalidArgumentError(
            f"Nothing was loaded from {source}. It holds {len(tensors)} tensors, but "
            f"{len(names)} variables were asked for.\n"
            f"  Saved shapes: {', '.join(str(tensor.shape()) for tensor in tensors) or 'none'}.\n"
            f"  Asked for: {_core.printable(asked)}.\n"
            "  A combined file has no names, so load exactly the variables that were saved."
            + " If those are the ones, it was cut short."
            * (len(tensors) < len(names))
        )
    values: dict[str, Value] = dict(zip(names, tensors))
    check_fit(variables, values, source)
    return values


def read_whole_folder(saved: Snapshot) -> dict[str, Value]:
    """Every tensor file of a folder, by name. Warns of the files that are something else."""
    values = {name: _read_record(saved.path(name)) for name in saved_names(saved)}
    if not values:
        raise core.FileError(f"{saved.folder} holds no saved variables.")
    if skipped := sorted(set(saved.names()) - {*values, "__model__", _RANDOM_STATE_SUFFIX}):
        warnings.warn(f"Skipped in {saved.folder}, as no tensor files: {skipped}", stacklevel=3)
    return values


def saved_names(saved: Snapshot) -> Iterator[str]:
    """The files of a folder that start as a variable's does."""
    for name in saved.names():
        is_candidate = saved.has(name) and not name.endswith(_RANDOM_STATE_SUFFIX)
        if is_candidate and head_of(saved.path(name)).startswith(bytes(4)):
            yield name


def random_state_file(beside: str | None) -> dict[str, Writer]:
    """The side file of the checkpoint `beside`, or of the folder; none if nothing random ran."""
    state = random_state()
    return {} if state is None else {_random_state_name(beside): partial(_write_record, state)}


def read_random_state(saved: Snapshot, beside: str | None) -> dict[str, Value]:
    """The random state under its name in a scope, if the checkpoint has one."""
    name = _random_state_name(beside)
    if not saved.has(name):
        return {}
    state = _read_record(saved.path(name))
    check_fit([], {core.RANDOM_STATE: state}, saved.path(name))
    return {core.RANDOM_STATE: state}


def _write_record(value: Value, file: IO[bytes]) -> None:
    if isinstance(value, RemoteTable):
        value.write_record(file)
    else:
        assert isinstance(value, core.LoDTensor | core.SelectedRows)
        _core.write_record(value, file)


def _read_variable(path: Path, var: Variable) -> Value:
    mapped = map_records(path, [var])
    return mapped[0] if mapped else _read_record(path, var)


def _read_record(path: Path, var: Variable | None = None) -> Value:
    reader = _core.RecordReader(path)
    if var is not None and var.type == VarType.SELECTED_ROWS:
        value: Value = reader.read_selected_rows()
    else:
        value = reader.read_tensor() if var is None else reader.read(var.dtype)
    reader.require_end()
    return value


def _random_state_name(beside: str | None) -> str:
    return f"{beside}.{_RANDOM_STATE_SUFFIX}" if beside else _RANDOM_STATE_SUFFIX
