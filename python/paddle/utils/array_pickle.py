"""Pickles of plain containers and numeric arrays: safe to read, and readable by any NumPy."""

import pickle
from collections.abc import Callable
from typing import IO, Any

import numpy as np
import numpy.typing as npt

__all__ = ["dump", "load"]


def dump(value: object, file: IO[bytes]) -> None:
    """Pickles `value`, naming nothing that differs between NumPy 1 and 2."""
    pickler = _Pickler(file, protocol=4)
    pickler.fast = True  # No memo, which would keep a copy of every array until the end.
    pickler.dump(value)


def load(file: IO[bytes]) -> Any:
    """Unpickles containers, text, numbers and arrays. Anything else is an UnpicklingError."""
    try:
        return _finish(_Unpickler(file, encoding="latin1").load())  # Python 2's text is bytes.
    except (pickle.UnpicklingError, OSError):
        raise
    except Exception as error:  # A damaged pickle can raise nearly anything.
        raise pickle.UnpicklingError(f"{type(error).__name__}: {error}") from error


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, np.ndarray):
            return np.ndarray, ((0,),), value.__reduce__()[2]
        return NotImplemented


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
    return elements.astype(elements.dtype.newbyteorder("="))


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


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        stand_in = _STAND_INS.get(f"{module}.{name}".replace("numpy._core", "numpy.core"))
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
