"""Making readers out of readers."""

import itertools
import random
from collections.abc import Callable, Iterable, Iterator
from typing import Any

__all__ = [
    "ComposeNotAligned",
    "Reader",
    "cache",
    "chain",
    "compose",
    "firstn",
    "map_readers",
    "shuffle",
]

Reader = Callable[[], Iterable[Any]]


class ComposeNotAligned(ValueError):
    """The readers given to `compose` differ in length."""


def cache(reader: Reader) -> Reader:
    """Reads every sample now, and serves them from memory."""
    samples = list(reader())
    return lambda: iter(samples)


def map_readers(func: Callable[..., Any], *readers: Reader) -> Reader:
    """Yields `func` of one sample from each reader."""
    return lambda: map(func, *(reader() for reader in readers))


def chain(*readers: Reader) -> Reader:
    """Yields the samples of one reader after those of another."""
    return lambda: itertools.chain.from_iterable(reader() for reader in readers)


def firstn(reader: Reader, n: int) -> Reader:
    """Yields the first `n` samples, or all of them if `n` is negative."""
    return lambda: itertools.islice(reader(), int(n) if n >= 0 else None)


def shuffle(reader: Reader, buf_size: int) -> Reader:
    """Shuffles each run of `buf_size` samples. `random.seed` makes the order repeatable."""

    def shuffled() -> Iterator[Any]:
        samples = iter(reader())
        while run := list(itertools.islice(samples, max(1, int(buf_size)))):
            random.shuffle(run)
            yield from run

    return shuffled


def compose(*readers: Reader, **kwargs: bool) -> Reader:
    """Joins one sample from each reader into a flat tuple.

    Readers of unequal length raise ComposeNotAligned. With `check_alignment=False` the shortest
    ends the whole.
    """
    check_alignment = kwargs.pop("check_alignment", True)
    if kwargs:
        raise TypeError(f"compose takes only check_alignment by name, but got {sorted(kwargs)}.")
    end = object()

    def composed() -> Iterator[tuple[Any, ...]]:
        rows = itertools.zip_longest(*(reader() for reader in readers), fillvalue=end)
        for count, parts in enumerate(rows):
            if ended := [index for index, part in enumerate(parts) if part is end]:
                if check_alignment:
                    raise ComposeNotAligned(
                        f"Reader {ended[0]} ended after {count} samples, but another has more."
                    )
                return
            yield sum((part if isinstance(part, tuple) else (part,) for part in parts), ())

    return composed
