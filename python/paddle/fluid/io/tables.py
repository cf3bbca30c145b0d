"""Moving a table between its file and the parameter servers, without holding it whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
import numpy.typing as npt

from paddle.fluid import _core
from paddle.fluid.framework import Variable, convert_dtype

__all__ = ["Array", "RemoteTable", "SpreadVariable", "load_table"]

Array: TypeAlias = npt.NDArray[Any]

_RUN_ELEMENTS = 1 << 22


class SpreadVariable(Variable):
    """A variable of which this process keeps some rows at most."""

    def map_file(self, path: Path) -> Array | None:
        """The elements, still on disk, or None if the file is not just this variable's record."""
        header, dtype = _header(self), np.dtype(convert_dtype(self.dtype))
        size = len(header) + dtype.itemsize * int(np.prod(self.shape))
        with path.open("rb") as file:
            if file.read(len(header)) != header or path.stat().st_size != size:
                return None
            return np.memmap(file, dtype, "r", len(header), self.shape)


@dataclass
class RemoteTable:
    """A table's value, which is fetched from the servers as it is used."""

    var: Variable

    def write_record(self, file: IO[bytes]) -> None:
        file.write(_header(self.var))
        for run in self._runs():
            file.write(run.data)

    def __array__(self, dtype: npt.DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.concatenate(list(self._runs()), dtype=dtype)

    def _runs(self) -> Iterator[Array]:
        height, width = self.var.shape
        for rows in _runs_of_rows(height, width):
            run = np.zeros((len(rows), width), convert_dtype(self.var.dtype))
            _core.receive_from_servers([(self.var.name, run, rows)])
            yield run


def load_table(name: str, table: Array) -> bool:
    """Sends the servers a table's rows. False if they skip them."""
    runs = _runs_of_rows(*table.shape)
    return all(_core.load_on_servers([(name, np.array(table[rows]), rows)]) for rows in runs)


def _runs_of_rows(height: int, width: int) -> Iterator[Array]:
    length = max(1, _RUN_ELEMENTS // width)
    for first in range(0, height, length):
        yield np.arange(first, min(first + length, height), dtype="int64")


def _header(var: Variable) -> bytes:
    return _core.tensor_record_header(int(var.dtype), var.shape)
