"""Groups sentences of like length into padded batches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from vocabulary import PADDING, START

Ids = list[int]
Pair = tuple[Ids, Ids]
Feed = dict[str, npt.NDArray[Any]]


def pad(sentences: Sequence[Ids]) -> npt.NDArray[np.int64]:
    longest = max(map(len, sentences))
    return np.array([ids + [PADDING] * (longest - len(ids)) for ids in sentences], np.int64)


def feed_for(pairs: Sequence[Pair]) -> Feed:
    """The decoder reads `target`, and at each position predicts `label`, the word after."""
    return {
        "source": pad([source for source, _ in pairs]),
        "target": pad([[START, *target[:-1]] for _, target in pairs]),
        "label": pad([target for _, target in pairs]),
    }


def token_batches(pairs: Sequence[Pair], tokens: int, seed: Sequence[int] = (0,)) -> list[Feed]:
    """Shuffled batches of up to `tokens` on each side, padding included, or of one longer pair.

    The seed changes their order and members, but not their number.
    """
    random = np.random.default_rng(seed)
    shuffled = [pairs[i] for i in random.permutation(len(pairs))]
    groups: list[list[Pair]] = []
    longest = 0
    for pair in sorted(shuffled, key=lambda pair: (len(pair[1]), len(pair[0]))):
        length = max(map(len, pair))
        longest = max(longest, length)
        if not groups or (len(groups[-1]) + 1) * longest > tokens:
            groups.append([])
            longest = length
        groups[-1].append(pair)
    return [feed_for(groups[i]) for i in random.permutation(len(groups))]


def share_of(feed: Feed, index: int, workers: int) -> Feed:
    """One worker's rows, and a weight that makes the workers' mean gradient the whole batch's."""
    tokens = (feed["label"] != PADDING).sum(1)
    rows = slice(index, None, workers)
    weight = np.array([workers * tokens[rows].sum() / tokens.sum()], np.float32)
    if index >= len(tokens):  # It must still take the step, so it runs a row with no weight.
        rows = slice(1)
    return {name: ids[rows] for name, ids in feed.items()} | {"weight": weight}
