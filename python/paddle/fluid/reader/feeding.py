"""Feeding a program from the loaders that it reads."""

import warnings
from collections.abc import Collection

from paddle.fluid import core
from paddle.fluid.framework import Program


def next_feeds(
    program: Program, count: int, fed: Collection[str] = ()
) -> list[dict[str, core.LoDTensor]]:
    """Takes a feed for each of `count` places from the program's loaders, or raises EOFException.

    The last call of a pass returns fewer if the loaders have `drop_last=False`. `fed` has the
    names in the caller's own feed, which the result overrides.
    """
    started = [reading for reading in program._readings if reading.queue._started]
    loaded = {name for reading in started for name in reading.fields}
    for reading in program._readings:
        if missing := [name for name in reading.fields if name not in loaded and name not in fed]:
            raise core.PreconditionNotMetError(
                f"The program reads {missing} from a loader that is not started. "
                "Call its start() before the first run, and again after each reset()."
            )
    if ignored := loaded.intersection(fed):
        message = f"The feed of {sorted(ignored)} is ignored, since a started loader supplies them."
        warnings.warn(message, stacklevel=3)

    feeds: list[dict[str, core.LoDTensor]] = [{} for _ in range(count)]
    for queue, fields in started:
        batches = queue._take(len(feeds))
        if not batches:
            raise core.EOFException(
                f"There is no next data for {list(fields)}. "
                "Call the loader's reset(), and start() for another pass."
            )
        feeds = [
            {name: batch[index] for name, index in fields.items()} | feed
            for feed, batch in zip(feeds, batches)
        ]
    return feeds
