"""The array type of a fetched loss."""

from typing import Any

import numpy as np
import numpy.typing as npt

__all__ = ["SingleValue"]


class SingleValue(np.ndarray[Any, np.dtype[Any]]):
    """An array of one element that also converts to a number, as NumPy's did before 1.25.

    Fluid scripts both index a loss and pass it to `float` or `%f`. Arithmetic keeps the type
    while there is one element; printing, pickling and reductions are a plain array's.
    """

    def _plain(self) -> npt.NDArray[Any]:
        return self.view(np.ndarray)

    def _number(self) -> Any:
        return self.item() if self.size == 1 else self._plain()

    def __float__(self) -> float:
        return float(self._number())

    def __int__(self) -> int:
        return int(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def __format__(self, spec: str) -> str:
        return format(self._number(), spec) if spec else str(self)

    def __repr__(self) -> str:
        return repr(self._plain())

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self._plain().__reduce_ex__(protocol)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        if array.ndim == 0:
            return array[()]
        return array.view(SingleValue if array.size == 1 else np.ndarray)
