"""Grouping a reader's samples into batches."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from paddle.reader.decorator import Reader

__all__ = ["batch"]


def batch(reader: Reader, batch_size: int, drop_last: bool = False) -> Reader:
    """A reader of lists of `batch_size` samples. `drop_last` leaves out a shorter last one."""
    size = int(batch_size)
    if size <= 0:
        raise ValueError(f"batch_size must be at least 1, but it is {batch_size}.")

    def batches() -> Iterator[list[Any]]:
        samples = iter(reader())
        while len(group := list(islice(samples, size))) == size:
            yield group
        if group and not drop_last:
            yield group

    return batches
