"""Saving and loading chosen variables of the global scope, as a file each or as one `filename`.

A save replaces all of its files or none. A load that fails changes nothing.
"""

import io
import os
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

from paddle.fluid import _core, core
from paddle.fluid.framework import Variable
from paddle.fluid.io import record_files
from paddle.fluid.io.atomic_folder import PathLike, snapshot, write_files
from paddle.fluid.io.scope_values import assign, values_of
from paddle.fluid.io.selection import AnyProgram, Predicate, is_parameter, is_persistable, select
from paddle.fluid.io.servers import whole_variables

__all__ = [
    "load_params",
    "load_persistables",
    "load_selected",
    "load_vars",
    "save_params",
    "save_persistables",
    "save_vars",
]


def save_vars(
    executor: object,
    dirname: PathLike | None,
    main_program: AnyProgram | None = None,
    vars: Iterable[Variable] | None = None,
    predicate: Predicate | None = None,
    filename: PathLike | None = None,
) -> bytes | None:
    """Saves `vars`, or else the program's variables that `predicate` accepts.

    With neither `dirname` nor `filename`, returns the bytes of the combined file.
    """
    return _save_selected(select(main_program, predicate, vars), dirname, filename)


def save_params(
    executor: object,
    dirname: PathLike | None,
    main_program: AnyProgram | None = None,
    filename: PathLike | None = None,
) -> bytes | None:
    """Saves the parameters. To resume training, use `save_persistables`."""
    return _save_selected(select(main_program, is_parameter), dirname, filename)


def save_persistables(
    executor: object,
    dirname: PathLike | None,
    main_program: AnyProgram | None = None,
    filename: PathLike | None = None,
) -> bytes | None:
    """Saves all that training needs to resume: parameters, optimizer state and random state."""
    return _save_selected(select(main_program, is_persistable), dirname, filename, resumable=True)


def load_vars(
    executor: object,
    dirname: PathLike | None,
    main_program: AnyProgram | None = None,
    vars: Iterable[Variable] | None = None,
    predicate: Predicate | None = None,
    filename: PathLike | bytes | None = None,
) -> None:
    """Loads `vars`, or else the program's variables that `predicate` accepts.

    With no `dirname`, `filename` may be the bytes of a combined file.
    """
    load_selected(select(main_program, predicate, vars), dirname, filename)


def load_params(
    executor: object,
    dirname: PathLike | None,
    main_program: AnyProgram | None = None,
    filename: PathLike | bytes | None = None,
) -> None:
    """Loads the parameters."""
    load_selected(select(main_program, is_parameter), dirname, filename)


def load_persistables(
    executor: object,
    dirname: PathLike | None,
    main_program: AnyProgram | None = None,
    filename: PathLike | bytes | None = None,
) -> None:
    """Loads what `save_persistables` saved."""
    load_selected(select(main_program, is_persistable), dirname, filename, resumable=True)


def _save_selected(
    variables: Sequence[Variable],
    dirname: PathLike | None,
    filename: PathLike | None,
    resumable: bool = False,
) -> bytes | None:
    if not variables:
        warnings.warn("Nothing was saved: no variable of the program was chosen.", stacklevel=3)
        return None
    values = values_of(variables)
    if dirname is None and filename is None:
        buffer = io.BytesIO()
        record_files.write_combined(values, buffer)
        return buffer.getvalue()
    folder, name = _locate(dirname, filename)
    if dirname and not folder.resolve().is_relative_to(Path(dirname).resolve()):
        raise core.InvalidArgumentError(f"The file name {filename} leads outside {dirname}.")
    side_files = record_files.random_state_file(name) if resumable else {}
    write_files(folder, record_files.variable_files(values, name) | side_files)
    return None


def load_selected(
    variables: Sequence[Variable],
    dirname: PathLike | None,
    filename: PathLike | bytes | None,
    resumable: bool = False,
) -> None:
    whole = whole_variables(variables)
    if not variables:
        warnings.warn("Nothing was loaded: no variable of the program was chosen.", stacklevel=3)
    elif isinstance(filename, bytes):
        assign(record_files.read_combined(_core.RecordReader(filename), whole, "memory"), variables)
    elif dirname is None and filename is None:
        raise core.InvalidArgumentError("Loading needs a dirname or a filename, but both are None.")
    else:
        folder, name = _locate(dirname, filename)
        with snapshot(folder) as saved:
            values = record_files.read_variables(saved, whole, name)
            side_values = record_files.read_random_state(saved, name) if resumable else {}
        assign(values | side_values, variables)


def _locate(dirname: PathLike | None, filename: PathLike | None) -> tuple[Path, str | None]:
    """The folder that holds the files, and the combined file's name in it."""
    if filename is None:
        return Path(dirname or ""), None
    folder, name = os.path.split(os.path.join(dirname or "", filename))
    return Path(folder), name
