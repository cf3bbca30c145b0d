"""The files of `fluid.save`: dicts of arrays, pickled."""

import os
import pickle
import re
from collections.abc import Container, Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np

from paddle.fluid import core
from paddle.fluid.io import record_files
from paddle.fluid.io.atomic_folder import PathLike, snapshot
from paddle.fluid.io.file_kinds import describe_file
from paddle.fluid.io.scope_values import Value
from paddle.fluid.io.tables import RemoteTable
from paddle.utils import array_pickle


def write_pickle(values: Mapping[str, Value], file: IO[bytes]) -> None:
    array_pickle.dump({name: _as_rows(value) for name, value in values.items()}, file)


def read_pickles(model_path: PathLike, spread: Container[str] = ()) -> dict[str, Value] | None:
    """What `save` wrote to `model_path`, which may have a suffix, or None if it wrote nothing."""
    folder, prefix = os.path.split(re.sub(r"\.pd(params|opt|model)$", "", os.fspath(model_path)))
    with snapshot(Path(folder)) as saved:
        if not saved.has(f"{prefix}.pdparams"):
            return None
        values = record_files.read_random_state(saved, prefix)
        for name in filter(saved.has, [f"{prefix}.pdparams", f"{prefix}.pdopt"]):
            values |= _read_pickle(saved.path(name), spread)
        return values


def as_tensor(name: str, array: Any) -> Value:
    tensor = core.LoDTensor()
    try:
        holds_strings = isinstance(array, list) and all(isinstance(x, str | bytes) for x in array)
        if holds_strings or isinstance(array, dict):
            return core.LoDTensor._of_text(array)
        tensor.set(np.atleast_1d(array))  # Paddle 2 has scalars where Fluid has shape [1].
    except (TypeError, ValueError) as error:
        raise core.InvalidTypeError(f"The value of {name} is no tensor: {error}") from None
    return tensor


def as_array(value: Value) -> Any:
    """But a vocabulary is a dict, and strings are a list."""
    if isinstance(value, core.LoDTensor) and value._is_text():
        return value._text()
    return np.asarray(value)


def _as_rows(value: Value) -> object:
    if isinstance(value, RemoteTable):
        return value.rows()
    if not isinstance(array := as_array(value), np.ndarray):
        return array
    return array_pickle.Rows(array.dtype, array.shape, [array])


def _read_pickle(path: Path, spread: Container[str]) -> dict[str, Value]:
    """Tensors, but for the arrays that are `spread`, which may thus stay on disk."""
    try:
        with path.open("rb") as file:
            state = array_pickle.load(file)
        if not isinstance(state, dict):
            raise pickle.UnpicklingError(f"it holds a {type(state).__name__}, not a dict of arrays")
    except pickle.UnpicklingError as error:
        raise core.InvalidArgumentError(
            f"Cannot load {path}: {error}. It has {path.stat().st_size} bytes, "
            f"and looks like {describe_file(path)}."
        ) from None
    state.pop("StructuredToParameterName@@", None)
    # Paddle 2 cuts up an array of over 1 GiB.
    for name, cut in state.pop("UnpackBigParamInfor@@", {}).items():
        pieces = [state.pop(key) for key in cut["slices"]]
        state[name] = np.concatenate(pieces).reshape(cut["OriginShape"])
    arrays = {n: a for n, a in state.items() if n in spread and isinstance(a, np.ndarray)}
    return arrays | {n: as_tensor(n, state.pop(n)) for n in list(state) if n not in arrays}
