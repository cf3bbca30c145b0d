"""Readers: functions without arguments that return an iterable of samples."""

from paddle.reader.decorator import (
    ComposeNotAligned,
    cache,
    chain,
    compose,
    firstn,
    map_readers,
    shuffle,
)
from paddle.reader.workers import buffered, multiprocess_reader, xmap_readers

__all__ = [
    "ComposeNotAligned",
    "buffered",
    "cache",
    "chain",
    "compose",
    "firstn",
    "map_readers",
    "multiprocess_reader",
    "shuffle",
    "xmap_readers",
]
