"""Pickles of plain containers and numeric arrays: safe to read, and readable by any NumPy."""

import pickle
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from math import prod
from typing import IO, Any, ClassVar, NamedTuple

import numpy as np
import numpy.typing as npt

__all__ = ["Rows", "dump", "load"]


class Rows(NamedTuple):
    """An array that comes as runs of rows, and need never be whole."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    runs: Iterable[npt.NDArray[Any]]


def dump(values: Mapping[str, object], file: IO[bytes]) -> None:
    """Pickles a dict of Rows and plain values, naming nothing that differs between NumPy 1 and 2.

    Python's pickler would want each array's bytes as one object, so this writes the opcodes.
    """
    file.write(pickle.PROTO + b"\x04" + pickle.EMPTY_DICT)
    for name, value in values.items():
        if not isinstance(value, Rows):
            file.write(_pushing(name, value) + pickle.SETITEM)
            continue
        dtype, shape, runs = value
        file.write(_pushing(name, np.ndarray, ((0,),)) + pickle.REDUCE)
        file.write(pickle.MARK + _pushing(1, shape, dtype, False))
        file.write(pickle.BINBYTES8 + (dtype.itemsize * prod(shape)).to_bytes(8, "little"))
        file.writelines(run.data for run in runs)
        file.write(pickle.TUPLE + pickle.BUILD + pickle.SETITEM)
    file.write(pickle.STOP)


def load(file: IO[bytes]) -> Any:
    """Unpickles containers, text, numbers and arrays. Anything else is an UnpicklingError.

    Arrays are read-only, and those that `dump` wrote stay on disk until they are used.
    """
    try:
        return _finish(_Unpickler(file).load())
    except (pickle.UnpicklingError, OSError):
        raise
    except EOFError:
        raise pickle.UnpicklingError("it ends too soon") from None
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise pickle.UnpicklingError(f"{type(error).__name__}: {error}") from error


def _pushing(*values: object) -> bytes:
    """The opcodes that push these values. Protocol 3 has no frames, so its pickles join."""
    return b"".join(pickle.dumps(value, protocol=3)[2:-1] for value in values)


# NumPy's own constructors trust a pickle enough to take its bytes for pointers, so it is given
# these stand-ins instead.


class _Dtype:
    def __init__(self, code: str, *_: object) -> None:
        self.dtype = np.dtype(code)
        if self.dtype.kind not in "biuf":
            raise pickle.UnpicklingError(f"it holds an array of {self.dtype}, not of numbers")

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.dtype = self.dtype.newbyteorder(state[1])


class _Array:
    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        _, shape, dtype, is_fortran, data = state
        self.array = _from_buffer(data, dtype, shape, "F" if is_fortran else "C")


def _from_buffer(data: bytes | str, dtype: _Dtype, shape: Any, order: Any) -> npt.NDArray[Any]:
    data = data.encode("latin1") if isinstance(data, str) else data
    elements = np.frombuffer(data, dtype.dtype).reshape(shape, order=order)
    return elements.astype(elements.dtype.newbyteorder("="), copy=False)


_STAND_INS: dict[str, Callable[..., Any]] = {
    "numpy.dtype": _Dtype,
    "numpy.ndarray": _Array,
    "numpy.core.multiarray._reconstruct": _Array,
    "numpy.core.multiarray.scalar": lambda dtype, data: _from_buffer(data, dtype, (), "C")[()],
    "numpy.core.numeric._frombuffer": _from_buffer,
    "collections.OrderedDict": dict,
    # How protocol 2 spells bytes, and empty bytes.
    "_codecs.encode": lambda text, _: text.encode("latin1"),
    "__builtin__.bytes": lambda: b"",
}


class _Unpickler(pickle._Unpickler):  # The one in Python, whose opcodes can be replaced.
    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, encoding="latin1")  # Python 2's text is bytes.
        self._file, self._contents = file, cache(lambda: np.memmap(file, mode="r"))

    def _map_bytes(self: Any) -> None:
        size = int.from_bytes(self.read(8), "little")
        start = self._file.tell()
        self.append(self._contents()[start : start + size].data)
        self._file.seek(min(start + size, len(self._contents())))

    dispatch: ClassVar[Any] = pickle._Unpickler.dispatch | {pickle.BINBYTES8[0]: _map_bytes}

    def find_class(self: Any, module: str, name: str) -> Any:
        stand_in = _STAND_INS.get(f"{module}.{name}".replace("numpy._core", "numpy.core"))
        if stand_in is None and not self.read(1):
            raise EOFError  # The name itself is cut short.
        if stand_in is None:
            raise pickle.UnpicklingError(
                f"it calls {module}.{name}, and only arrays and plain containers are allowed"
            )
        return lambda *arguments: stand_in(*arguments)  # A pickle may alter what it is handed.


def _finish(value: Any) -> Any:
    """`value` with arrays in place of their stand-ins."""
    if isinstance(value, dict):
        return {key: _finish(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(_finish, value))
    return value.array if isinstance(value, _Array) else value
