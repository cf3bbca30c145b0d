"""Ways to choose a server for each block of a variable."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import cycle
from typing import Protocol

__all__ = ["HashName", "PSDispatcher", "RoundRobin"]


class _Named(Protocol):
    @property
    def name(self) -> str: ...


class PSDispatcher(ABC):
    """The base of all placements. Every process of a job must get the same answers from it."""

    def __init__(self, pserver_endpoints: Sequence[str]) -> None:
        self.eps = pserver_endpoints
        self.reset()

    def reset(self) -> None:
        """Starts again from the first server."""
        self._turns = cycle(self.eps)

    @abstractmethod
    def dispatch(self, varlist: Sequence[_Named]) -> list[str]:
        """An endpoint for each block."""


class RoundRobin(PSDispatcher):
    """The servers take turns."""

    def dispatch(self, varlist: Sequence[_Named]) -> list[str]:
        return [next(self._turns) for _ in varlist]


class HashName(PSDispatcher):
    """A hash of the block's name decides."""

    def dispatch(self, varlist: Sequence[_Named]) -> list[str]:
        return [self.eps[zlib.crc32(var.name.encode()) % len(self.eps)] for var in varlist]
